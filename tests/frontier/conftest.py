import dataclasses
import threading
from contextlib import ExitStack

import pytest

from tests.support.site import Site
from tests.support.waiting import eventually
from wenliu.core.writes import whole_document
from wenliu.errors import NotFound
from wenliu.storage.connection import key, partition_tag
from wenliu.v1 import batch_pb2
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.search_pb2 import GetDocumentResponse
from wenliu_services.frontier import crawler, service, status_updater


class Crawl:
    """Replicas of the frontier in this process, and what they put into `documents`."""

    def __init__(self, context):
        self.context = context
        self.rpc = service.build(context).servicers["Frontier"]
        self.replicas = []
        context.peers.local.servicers["Index"] = self

    def get_document(self, request):
        """In place of search, which does not run here."""
        for document in self.documents.values():
            if document.id == request.id:
                return GetDocumentResponse(document=document)
        raise NotFound(request.id)

    def start_replica(self):
        context = dataclasses.replace(self.context, stopping=threading.Event())
        thread = threading.Thread(target=service.build(context).workers[0])
        thread.start()
        self.replicas.append((context.stopping, thread))

    def stop(self):
        for stopping, _ in self.replicas:
            stopping.set()
        for _, thread in self.replicas:
            thread.join()
        self.replicas = []

    def add(self, url, resend=False, **settings):
        settings = pb.SourceSettings(url=url, **{"delay_seconds": 0} | settings)
        self.rpc.add_source(pb.AddSourceRequest(settings=settings, resend=resend))
        if not self.replicas:
            self.start_replica()

    def source(self, url):
        assert all(thread.is_alive() for _, thread in self.replicas)
        return self.rpc.get_source(pb.GetSourceRequest(id=url)).source

    def finish(self, url):
        eventually(lambda: self.source(url).state != pb.Source.CRAWLING)
        return self.source(url)

    def __call__(self, url, **settings):
        self.add(url, **settings)
        return self.finish(url)

    def urls(self, url):
        found = self.rpc.list_source_urls(pb.ListSourceUrlsRequest(id=url)).urls
        return {"/" + one.url.split("/", 3)[3]: one for one in found}

    @property
    def writes(self):
        return [
            write
            for partition in range(self.context.partitions)
            for _, fields in self.context.store.xrange(key(partition_tag(partition), "documents"))
            for write in batch_pb2.Batch.FromString(*fields.values()).writes
        ]

    @property
    def documents(self):
        """The latest of each, by the path of its id."""
        latest = {"/" + write.document.id.split("/", 3)[3]: write for write in self.writes}
        return {path: whole_document(write) for path, write in latest.items() if not write.delete}


@pytest.fixture
def crawl(context, monkeypatch):
    monkeypatch.setattr(status_updater, "MAX_BACKOFF_SECONDS", 0.02)
    monkeypatch.setattr(crawler, "CHECK_SECONDS", 0.02)
    running = Crawl(context)
    yield running
    running.stop()


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *pages, **options: stack.enter_context(Site(*pages, **options))
