import random
import uuid

from tests.support.waiting import eventually
from wenliu import WenliuError
from wenliu.client.bulk import call_with_retries
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import DeleteRequest, DeleteResponse, IngestRequest, IngestResponse
from wenliu.v1.search_pb2 import SearchRequest, SearchResponse

WORDS = ["地铁", "开通", "酸奶", "涨停", "球队", "获胜", "芯片", "发布", "ferry ", "profit ", "。"]


class Model:
    """Sends seeded writes, and keeps in a plain dictionary what they must leave."""

    def __init__(self, client, seed, ids=600):
        self.client = client
        self.random = random.Random(seed)
        self.ids = [f"doc-{number}" for number in range(ids)]
        self.expected = {}
        self.writes = 0

    def step(self, deletes=0.15):
        """One acknowledged request: of new documents and replacements, or of deletes."""
        ids = self.random.choices(self.ids, k=self.random.randint(1, 80))
        self.writes += len(ids)
        if self.random.random() < deletes:
            self._send(DeleteRequest(ids=ids, batch_id=uuid.uuid4().hex), DeleteResponse)
            for id_ in ids:
                self.expected.pop(id_, None)
            return
        documents = [
            Document(id=id_, title=f"marker {self.writes} {place}", text=self._text())
            for place, id_ in enumerate(ids)
        ]
        self._send(IngestRequest(documents=documents, batch_id=uuid.uuid4().hex), IngestResponse)
        self.expected |= {document.id: (document.title, document.text) for document in documents}

    def check(self):
        """None lost, none twice, no old version back."""

        def drained():
            status = self.client.status()
            return status.ready and not any(service.lag for service in status.services)

        def stored():
            return sorted((one.id, (one.title, one.text)) for one in self.client.export("marker"))

        expected = sorted(self.expected.items())
        eventually(drained, 240, ignoring=WenliuError)
        eventually(lambda: stored() == expected, ignoring=WenliuError)
        for word in ("marker", "酸奶"):
            found = call_with_retries(self.client, SearchRequest(query=word), SearchResponse)
            assert found.total == sum(word in "".join(texts) for texts in self.expected.values())

    def _text(self):
        return "".join(self.random.choices(WORDS, k=30))

    def _send(self, request, response):
        eventually(lambda: self.client.call(request, response) is not None, 240, WenliuError)
