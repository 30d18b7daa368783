"""Follows the links' journal, and publishes the weights that change.

Every replica computes all ranks. The first to reach a point of the journal publishes, by
compare-and-set, how its weights differ from the published ones. So there is no leader to fail.
"""

import numpy as np

from wenliu.native.hash_table import with_capacity
from wenliu.native.jit import F32, F64, I32, kernel
from wenliu.storage.connection import Store
from wenliu.storage.journal import Journal
from wenliu.storage.ranks import TAG, WEIGHT, WeightUpdate, weights_journal
from wenliu.storage.tombstones import Expiry
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.pagerank.changes import Changes
from wenliu_services.pagerank.graph import Graph

# A weight is republished once its error exceeds _DRIFT * tolerance * (weight + _DRIFT_FLOOR). The
# floor saves updates to the many pages of low weight.
_DRIFT = 2.0
_DRIFT_FLOOR = 3.0
_WEIGHTS_PER_ENTRY = 80_000
# What an entry costs besides its rows, in rows, so that many tiny entries get packed together.
_ENTRY_ROWS = 8
# Small journals are not worth compacting.
_SLACK_ROWS = 256


def load_kernels() -> None:
    graph = Graph()
    document = Document(id="a", url="http://a.test/", links=["http://a.test/"])
    graph.apply(Changes.decode(Changes.of([Write(document=document)]).encode()))
    graph.settle()
    graph.sources_of(int(graph.index.find(graph.index.keys)[0]))
    _drifted(graph.weights, np.ones(graph.index.count, np.float32), 1.0)


def links_journal(store: Store) -> Journal:
    return Journal(store, TAG, "links")


class Ranker:
    """Not thread-safe."""

    def __init__(self, store: Store) -> None:
        self._links = links_journal(store)
        self._weights = weights_journal(store)
        self._reset()

    def _reset(self) -> None:
        self.graph = Graph()
        self._links.position = self._weights.position = b""
        self._settled_through = self._published_through = b""
        self._published_last = False
        self._link_rows = self._weight_rows = 0
        # By node, the weight last published.
        self._published: F32 = np.ones(0, np.float32)

    def catch_up(self) -> None:
        """Account for every write in the journal, in memory and in Redis."""
        while not self._read():
            self._reset()
        graph, position = self.graph, self._links.position
        self._published = with_capacity(self._published, graph.index.count, fill=1)
        if self._settled_through != position:
            graph.settle(None if self._settled_through else self._published[: graph.index.count])
            self._settled_through = position
        if self._published_through != position:
            self._publish(_drifted(graph.weights, self._published, _DRIFT * graph.tolerance))

    def expire(self, expiry: Expiry) -> None:
        """Leave expired tombstones out of the next snapshot."""
        nodes = self.graph.nodes
        deleted = np.flatnonzero(nodes["written"] & ~nodes["stored"])
        expired = deleted[expiry.expired(self.graph.index.keys[deleted], nodes["version"][deleted])]
        nodes["written"][expired] = False
        self.graph.live_rows -= len(expired)

    def compact(self) -> None:
        """Rewrite a journal that is largely out of date. Call it right after `catch_up`."""
        # While another replica is ahead, the work is left to it.
        if not self._published_last:
            return
        if self._weight_rows > 4 * self.graph.index.count + _SLACK_ROWS or self._links_are_stale():
            start = self._weights.position
            self._weight_rows = 0
            if not self._publish(np.flatnonzero(self._published != 1).astype(np.int32)):
                return
            self._weights.drop_through(start)
        if self._links_are_stale():
            for changes in self.graph.snapshot():
                self._links.append(changes.encode())
            # Every replica then reloads, which frees its memory too.
            self._links.drop_through(self._links.position)

    def _links_are_stale(self) -> bool:
        return self._link_rows > 1.5 * self.graph.live_rows + _SLACK_ROWS

    def _read(self) -> bool:
        """Read both journals. Returns False if the links' journal must be reloaded from its start.

        Weights are read first, so that they are never ahead of the links.
        """
        for entry in self._weights.poll():
            self._published_last = False
            if entry is None:
                self._published[:] = 1
                self._published_through, self._weight_rows = b"", 0
                continue
            update = WeightUpdate.decode(entry)
            self._note_published(self.graph.number(update.rows["key"]), update)
        for entry in self._links.poll():
            if entry is None:
                return False
            changes = Changes.decode(entry)
            self.graph.apply(changes)
            self._link_rows += 2 * len(changes.writes) + len(changes.links) + _ENTRY_ROWS
            self._link_rows -= int((changes.writes["links"] < 0).sum())
        return True

    def _publish(self, nodes: I32) -> bool:
        rows = np.empty(len(nodes), WEIGHT)
        rows["key"] = self.graph.index.keys.take(nodes)
        rows["weight"] = np.maximum(self.graph.weights.take(nodes), 1)
        for start in range(0, max(len(rows), 1), _WEIGHTS_PER_ENTRY):
            end = start + _WEIGHTS_PER_ENTRY
            through = self._links.position if end >= len(rows) else b""
            update = WeightUpdate(self.graph.total, through, rows[start:end])
            self._published_last = self._weights.append_next(update.encode())
            if not self._published_last:
                return False
            self._note_published(nodes[start:end], update)
        return True

    def _note_published(self, nodes: I32, update: WeightUpdate) -> None:
        self._published = with_capacity(self._published, self.graph.index.count, fill=1)
        self._published[nodes] = update.rows["weight"]
        self._published_through = update.through
        self._weight_rows += len(nodes) + _ENTRY_ROWS


@kernel
def _drifted(weights: F64, published: F32, drift: float) -> I32:
    """The nodes whose weight differs from the published one by more than the allowed error."""
    nodes = np.empty(len(weights) + 1, np.int32)
    count = 0
    for node in range(len(weights)):
        # A node that is not a page has weight 0, and keeps the readers' default of 1.
        weight = max(weights[node], 1.0)
        # Branch-free: always written, and counted only if it has drifted.
        nodes[count] = node
        count += abs(weight - published[node]) > drift * (weight + _DRIFT_FLOOR)
    return nodes[:count]
