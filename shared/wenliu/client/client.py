"""The Python client."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Self

from google.protobuf.message import Message

from wenliu.client.bulk import call_with_retries, new_batch_id, send
from wenliu.client.connection import Connection, Response
from wenliu.client.credentials import Credentials
from wenliu.client.json_format import encode_json
from wenliu.errors import Failure, IngestError, InvalidInput
from wenliu.v1 import collections_pb2, ingest_pb2, search_pb2, status_pb2, synonyms_pb2
from wenliu.v1.document_pb2 import Document

DEFAULT_ADDRESS = "127.0.0.1:7700"
_IDS_PER_CALL = 4096

Documents = Iterable[Mapping[str, Any] | Document]


class Client(Connection):
    """Safe to share between threads. `call` and `stream` reach every RPC that has no method here.

    Defaults come from WENLIU_ADDRESS, WENLIU_COLLECTION, WENLIU_TOKEN and WENLIU_TLS*.
    """

    def __init__(
        self,
        address: str | None = None,
        credentials: Credentials | None = None,
        collection: str | None = None,
    ) -> None:
        super().__init__(
            address or os.environ.get("WENLIU_ADDRESS") or DEFAULT_ADDRESS,
            credentials or Credentials.from_environment(),
            os.environ.get("WENLIU_COLLECTION", "") if collection is None else collection,
        )

    def ingest(self, documents: Documents, *, wait: bool = True) -> list[str]:
        """Returns their ids once they are searchable; with `wait=False`, once durable."""
        if isinstance(documents, Mapping | Document):
            documents = [documents]
        ids: list[str] = []
        failures: list[Failure[int]] = []
        for outcome in send(self, enumerate(documents), wait):
            ids += outcome.ids
            failures += outcome.failures
        if failures:
            raise IngestError(sorted(failures), ids)
        return ids

    def search(self, query: str, **options: Any) -> search_pb2.SearchResponse:
        """The options are the fields of `SearchRequest`, such as `limit` or `match="MATCH_ANY"`."""
        request = search_pb2.SearchRequest(query=query, **options)
        return self.call(request, search_pb2.SearchResponse)

    def get(self, id: str) -> Document:
        """Raises `NotFound`."""
        request = search_pb2.GetDocumentRequest(id=id)
        return self.call(request, search_pb2.GetDocumentResponse).document

    def delete(self, ids: str | Iterable[str]) -> None:
        remaining = iter([ids] if isinstance(ids, str) else ids)
        while some := list(islice(remaining, _IDS_PER_CALL)):
            request = ingest_pb2.DeleteRequest(ids=some, batch_id=new_batch_id())
            call_with_retries(self, request, ingest_pb2.DeleteResponse)

    def delete_by_query(self, query: str, *, all: bool = False, dry_run: bool = False) -> int:
        """Returns how many. A query that matches every document needs `all`."""
        request = ingest_pb2.DeleteByQueryRequest(query=query, all=all, dry_run=dry_run)
        return self.call(request, ingest_pb2.DeleteByQueryResponse).documents

    def update(self, id: str, fields: Mapping[str, Any]) -> Document:
        """Change these fields and keep the rest. None removes one. Raises `NotFound`."""
        request = ingest_pb2.UpdateRequest(id=id, fields=encode_json(dict(fields)))
        return call_with_retries(self, request, ingest_pb2.UpdateResponse).document

    def fields(self) -> list[search_pb2.FieldSummary]:
        """Your own fields, the most frequent first."""
        return list(self.call(search_pb2.ListFieldsRequest(), search_pb2.ListFieldsResponse).fields)

    def collections(self) -> list[collections_pb2.Collection]:
        request = collections_pb2.ListCollectionsRequest()
        return list(self.call(request, collections_pb2.ListCollectionsResponse).collections)

    def export(self, query: str = "") -> Iterator[Document]:
        for page in self.stream(search_pb2.ExportRequest(query=query), search_pb2.ExportResponse):
            yield from page.documents

    def reprocess(self, ids: str | Iterable[str] | None = None) -> int:
        """Label these documents afresh, or all of them. Returns how many there were."""
        ids = [ids] if isinstance(ids, str) else ids
        request = ingest_pb2.ReprocessRequest(ids=ids, all=ids is None)
        return self.call(request, ingest_pb2.ReprocessResponse).documents

    def add_synonyms(self, words: Iterable[str], replacements: Iterable[str] = ()) -> int:
        """Each word finds all of them, or only the replacements. Returns 1 if the rule is new."""
        if isinstance(words, str) or isinstance(replacements, str):
            raise InvalidInput("give lists of words, not one string")
        rule = synonyms_pb2.SynonymRule(words=words, replacements=replacements)
        request = synonyms_pb2.AddSynonymsRequest(rules=[rule])
        return self.call(request, synonyms_pb2.AddSynonymsResponse).added

    def remove_synonyms(self, *words: str) -> list[synonyms_pb2.SynonymRule]:
        """Remove and return the rules that have all these words."""
        request = synonyms_pb2.RemoveSynonymsRequest(words=words)
        return list(self.call(request, synonyms_pb2.RemoveSynonymsResponse).removed)

    def synonyms(self) -> list[synonyms_pb2.SynonymRule]:
        request = synonyms_pb2.ListSynonymsRequest()
        return list(self.call(request, synonyms_pb2.ListSynonymsResponse).rules)

    def propose_aliases(self, name: str) -> list[search_pb2.Alias]:
        """Other names for it in both languages, to pass to `add_synonyms`."""
        request = search_pb2.ProposeAliasesRequest(name=name)
        return list(self.call(request, search_pb2.ProposeAliasesResponse).aliases)

    def status(self) -> status_pb2.StatusResponse:
        return self.call(status_pb2.StatusRequest(), status_pb2.StatusResponse)


class AsyncClient:
    """`Client` for asyncio. Each call waits in a thread, and never blocks the loop."""

    def __init__(
        self,
        address: str | None = None,
        credentials: Credentials | None = None,
        collection: str | None = None,
    ) -> None:
        self._client = Client(address, credentials, collection)

    async def ingest(self, documents: Documents, *, wait: bool = True) -> list[str]:
        return await asyncio.to_thread(self._client.ingest, documents, wait=wait)

    async def search(self, query: str, **options: Any) -> search_pb2.SearchResponse:
        return await asyncio.to_thread(self._client.search, query, **options)

    async def get(self, id: str) -> Document:
        return await asyncio.to_thread(self._client.get, id)

    async def delete(self, ids: str | Iterable[str]) -> None:
        await asyncio.to_thread(self._client.delete, ids)

    async def delete_by_query(self, query: str, *, all: bool = False, dry_run: bool = False) -> int:
        return await asyncio.to_thread(
            self._client.delete_by_query, query, all=all, dry_run=dry_run
        )

    async def update(self, id: str, fields: Mapping[str, Any]) -> Document:
        return await asyncio.to_thread(self._client.update, id, fields)

    async def fields(self) -> list[search_pb2.FieldSummary]:
        return await asyncio.to_thread(self._client.fields)

    async def collections(self) -> list[collections_pb2.Collection]:
        return await asyncio.to_thread(self._client.collections)

    async def export(self, query: str = "") -> AsyncIterator[Document]:
        request = search_pb2.ExportRequest(query=query)
        async for page in self.stream(request, search_pb2.ExportResponse):
            for document in page.documents:
                yield document

    async def reprocess(self, ids: str | Iterable[str] | None = None) -> int:
        return await asyncio.to_thread(self._client.reprocess, ids)

    async def add_synonyms(self, words: Iterable[str], replacements: Iterable[str] = ()) -> int:
        return await asyncio.to_thread(self._client.add_synonyms, words, replacements)

    async def remove_synonyms(self, *words: str) -> list[synonyms_pb2.SynonymRule]:
        return await asyncio.to_thread(self._client.remove_synonyms, *words)

    async def synonyms(self) -> list[synonyms_pb2.SynonymRule]:
        return await asyncio.to_thread(self._client.synonyms)

    async def propose_aliases(self, name: str) -> list[search_pb2.Alias]:
        return await asyncio.to_thread(self._client.propose_aliases, name)

    async def status(self) -> status_pb2.StatusResponse:
        return await asyncio.to_thread(self._client.status)

    async def call(self, request: Message, response: type[Response]) -> Response:
        return await asyncio.to_thread(self._client.call, request, response)

    async def stream(self, request: Message, response: type[Response]) -> AsyncIterator[Response]:
        answers = self._client.stream(request, response)
        while (answer := await asyncio.to_thread(lambda: next(answers, None))) is not None:
            yield answer

    async def close(self) -> None:
        self._client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
