"""The indexer and search on one Redis, stepped by hand."""

import itertools

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.versions import partition_of
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.indexer.merger import Merger
from wenliu_services.indexer.stage import IndexStage
from wenliu_services.indexer.state import IndexState
from wenliu_services.search.follower import Follower
from wenliu_services.search.routing import SERVICE, Router
from wenliu_services.search.servicer import Index
from wenliu_services.search.shard import Shard


def segmented(writes, partition=0, origin=0):
    batch = Batch(writes, partition, origin)
    batch[WORDS] = Segmenter().words(batch.folded)
    return batch


def search(index, **options):
    return pb.SearchResponse.FromString(index.search(pb.SearchRequest(**options)))


def put(id, version, reprocess=False, **fields):
    return Write(document=Document(id=id, **fields), version=version, reprocess=reprocess)


def removal(id, version):
    return Write(document=Document(id=id), version=version, delete=True)


class Indexer:
    def __init__(self, context):
        self.partitions = context.partitions
        self.state = IndexState(context.store)
        self.merger = Merger(self.state, context.partitions, context.stopping)
        self.stage = IndexStage(self.state, self.merger, context.collections)

    def write(self, *writes, origin=0):
        for partition in range(self.partitions):
            own = [w for w in writes if partition_of(w.document.id, self.partitions) == partition]
            if own or origin:
                self.stage.handle(segmented(own, partition, origin))

    def merge(self, resting=True):
        for partition in range(self.partitions):
            while self.merger.merge_once(partition, resting):
                pass


class Engine(Indexer):
    def __init__(self, context):
        super().__init__(context)
        self.context = context
        self._versions = itertools.count(1)
        self.restart_search()

    def restart_search(self, folder=None):
        context, everything = self.context, range(self.partitions)
        self.follower = Follower(context.store, everything, context.stopping, folder)
        context.peers.local.servicers[SERVICE] = shard = Shard(self.follower, context)
        router = Router(context.peers, self.partitions, everything)
        self.index = Index(context, router, shard, self.follower.ranks)

    def add(self, *documents, **texts):
        """Dictionaries of fields, or id=text."""
        fields = [*documents, *({"id": id, "text": text} for id, text in texts.items())]
        self.write(*(put(version=next(self._versions), **own) for own in fields))

    def delete(self, *ids):
        self.write(*(removal(id, next(self._versions)) for id in ids))

    def search(self, query="", **options):
        self.follower.refresh()
        return search(self.index, query=query, **options)

    def ids(self, query="", **options):
        return [hit.id for hit in self.search(query, **{"limit": 1000, **options}).hits]

    def found(self, query="", **options):
        return set(self.ids(query, **options))

    def export(self, query="", **options):
        self.follower.refresh()
        pages = self.index.export(pb.ExportRequest(query=query, **options))
        return [document for page in pages for document in page.documents]

    def pages(self, query="", between=lambda: None, **options):
        token = ""
        while True:
            response = self.search(query, page_token=token, **options)
            yield [hit.id for hit in response.hits]
            if not (token := response.next_page_token):
                return
            between()
