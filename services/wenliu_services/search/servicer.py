"""The Index service. Any search process answers for the whole index."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import id_hashes, qualified_id
from wenliu.engine.index.field_values import field_of
from wenliu.engine.index.labels import batch_labels
from wenliu.engine.index.stored import read_stored
from wenliu.errors import InvalidInput, NotFound
from wenliu.native.deadlines import TimeLimit, needs_thread
from wenliu.native.jit import U64
from wenliu.runtime.service import Context
from wenliu.storage.ranks import Ranks
from wenliu.storage.story_aliases import resolve_stories
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu.v1.document_pb2 import Document
from wenliu_services.search.aliases import propose_aliases
from wenliu_services.search.checks import check_request
from wenliu_services.search.coordinator import Coordinator
from wenliu_services.search.expanding import expand, while_typing
from wenliu_services.search.field_names import FieldNames, check_names, list_fields
from wenliu_services.search.requests import query_of, rewriter_of
from wenliu_services.search.routing import Route, Router
from wenliu_services.search.shard import Shard
from wenliu_services.search.tables import wants_tables

# A search with more hits, facet values or characters than these is not tried on the event loop.
LIGHT_LIMIT, LIGHT_CHARACTERS = 50, 300
# A more-like-this query uses this much of the start of its document.
LIKE_CHARACTERS = 2000


class Index:
    def __init__(self, context: Context, router: Router, own: Shard, ranks: Ranks) -> None:
        self._own = own
        self._context = context
        self._router = router
        self._ranks = ranks

    def search(self, request: pb.SearchRequest) -> bytes:
        """A serialized SearchResponse, since most callers only send it on."""
        check_request(request)
        if not _is_light(request):
            needs_thread()
        request, excluded = self._like(request) if request.like else (while_typing(request), b"")

        def answer(route: Route) -> bytes:
            names = FieldNames(self._router, route, self._context)
            return names.resolved(
                request,
                lambda own: Coordinator(
                    self._own, self._router, route, own, excluded, self._context
                ).answer(),
            )

        with TimeLimit(self._context.settings.query_timeout):
            return self._router.routed(answer)

    def propose_aliases(self, request: pb.ProposeAliasesRequest) -> pb.ProposeAliasesResponse:
        aliases = propose_aliases(
            request, lambda own: pb.SearchResponse.FromString(self.search(own))
        )
        return pb.ProposeAliasesResponse(aliases=aliases)

    def list_fields(self, request: pb.ListFieldsRequest) -> pb.ListFieldsResponse:
        response = self._router.routed(lambda route: list_fields(self._router, route, request))
        searched = self._context.collections.get(request.collection).searched
        weights = {field_of(name): weight for name, weight in searched.items()}
        for field in response.fields:
            field.weight = weights.get(field_of(field.name), 0)
        return response

    def get_document(self, request: pb.GetDocumentRequest) -> pb.GetDocumentResponse:
        document = self._stored(request.collection, request.id)
        document.rank = self._ranks.ranks(_identity(document))[0]
        resolve_stories(self._context.store, [document])
        return pb.GetDocumentResponse(document=document)

    def export(self, request: pb.ExportRequest) -> Iterator[pb.ExportResponse]:
        counting = pb.SearchRequest(
            query=request.query,
            match=request.match,
            filter=request.filter,
            time_zone=request.time_zone,
            collection=request.collection,
        )

        expansion = shard.Expansion()

        def count(route: Route) -> tuple[Route, list[int]]:
            totals: list[int] = []

            def ask(own: pb.SearchRequest) -> bytes:
                expansion.CopyFrom(
                    expand(own, self._context, self._router, route) or shard.Expansion()
                )
                call = shard.RankMatchesRequest(
                    query=shard.ShardQuery(request=own, expansion=expansion)
                )
                ranked = self._router.ask(route, call, shard.RankMatchesResponse)
                query = query_of(own, self._context, rewriter_of(own, self._context, expansion))
                check_names(own, query, ranked, self._context)
                request.query, request.filter = own.query, own.filter
                totals[:] = (answer.total for answer in ranked)
                return b""

            FieldNames(self._router, route, self._context).resolved(counting, ask)
            return route, totals

        with TimeLimit(self._context.settings.query_timeout):
            route, totals = self._router.routed(count)
        # Each shard gives its share of a sample.
        shares = np.diff(np.cumsum([0, *totals]) * request.sample // max(sum(totals), 1)).tolist()
        for (replica, partitions), share in zip(route.items(), shares, strict=True):
            if share or not request.sample:
                part = shard.ExportShardRequest(
                    partitions=partitions, request=request, expansion=expansion
                )
                part.request.sample = share
                for answer in replica.stream(part, shard.ExportShardResponse):
                    resolve_stories(self._context.store, answer.page.documents)
                    yield answer.page

    def count_documents(self, request: pb.CountDocumentsRequest) -> pb.CountDocumentsResponse:
        answers = self._router.survey({}, request.by_collection).values()
        # By partition first, since replicas report the same ones.
        counts = {partition: n for answer in answers for partition, n in answer.documents.items()}
        collections = Counter[str]()
        for sizes in {
            p: own for answer in answers for p, own in answer.collections.items()
        }.values():
            collections.update(dict(sizes.documents))
        return pb.CountDocumentsResponse(documents=sum(counts.values()), collections=collections)

    def await_origins(self, request: pb.AwaitOriginsRequest) -> pb.AwaitOriginsResponse:
        lowest: dict[int, int] = {}
        for answer in self._router.survey(request.origins).values():
            for partition, origin in answer.origins.items():
                lowest[partition] = min(origin, lowest.get(partition, origin))
        reached = all(lowest.get(partition, at) >= at for partition, at in request.origins.items())
        return pb.AwaitOriginsResponse(reached=reached, origins=lowest)

    def _stored(self, collection: str, document_id: str) -> Document:
        for write in read_stored(
            self._context.store, self._context.partitions, [document_id], collection
        ):
            return write.document
        raise NotFound(f"no document has the id {document_id[:200]!r}")

    def _like(self, request: pb.SearchRequest) -> tuple[pb.SearchRequest, bytes]:
        """A more-like-this question from the document, and the group to exclude from its hits."""
        if request.query.strip():
            raise InvalidInput("give either a query or like; filter narrows both")
        document = self._stored(request.collection, request.like)
        question = pb.SearchRequest()
        question.CopyFrom(request)
        # With the full stop, even a document with no text is a question.
        question.query = f"{document.title}。{document.text}"[:LIKE_CHARACTERS]
        if request.match != pb.MATCH_MEANING:
            question.match, question.scoring = pb.MATCH_ANY, pb.SCORING_TFIDF
        own = _identity(document) if request.unfold else batch_labels(Batch.of([document])).groups
        return question, own.tobytes()


def _is_light(request: pb.SearchRequest) -> bool:
    """Whether its Python is brief. Kernels watch the time themselves."""
    return not (
        max(request.limit, request.facet_limit * len(request.facets)) > LIGHT_LIMIT
        or len(request.query) + len(request.filter) > LIGHT_CHARACTERS
        or request.match == pb.MATCH_MEANING
        or request.passages
        or request.explain
        or wants_tables(request)
    )


def _identity(document: Document) -> U64:
    return id_hashes([qualified_id(document.collection, document.id)])
