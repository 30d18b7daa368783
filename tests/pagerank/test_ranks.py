import random

import igraph
import numpy as np
import pytest

from wenliu.core.batch import Batch
from wenliu.core.ids import id_hashes
from wenliu.core.urls import canonical_url
from wenliu.errors import InvalidInput, NotFound
from wenliu.storage import ranks
from wenliu.storage.ranks import Ranks
from wenliu.v1 import pagerank_pb2 as pb
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.pagerank.graph import Graph
from wenliu_services.pagerank.ranker import Ranker
from wenliu_services.pagerank.service import LinkStage, PageRank


class Feed:
    """Writes to the stage, and keeps in a dictionary what should be stored."""

    def __init__(self, store):
        self.stage = LinkStage(store)
        self.documents = {}
        self.writes = []

    def put(self, *documents):
        self.documents |= {document.id: document for document in documents}
        self._send([Write(document=document) for document in documents])

    def delete(self, *ids):
        for name in ids:
            self.documents.pop(name, None)
        self._send([Write(document=Document(id=name), delete=True) for name in ids])

    def _send(self, writes):
        for write in writes:
            self.writes.append(write)
            write.version = len(self.writes)
        self.stage.handle(Batch(writes))

    def expected(self):
        by_url = {
            canonical_url(document.url or name): name
            for name, document in sorted(self.documents.items(), key=lambda d: ~id_hashes(d[:1])[0])
        }

        def page(link):
            if link not in self.documents:
                link = canonical_url(link) or link
            return link if link in self.documents else by_url.get(link, link)

        edges = {(name, page(link)) for name, d in self.documents.items() for link in d.links}
        names = sorted({*self.documents, *(target for _, target in edges)})
        graph = igraph.Graph(directed=True)
        graph.add_vertices(names)
        graph.add_edges([edge for edge in edges if edge[0] != edge[1]])
        return dict(zip(names, graph.pagerank(), strict=True))


@pytest.fixture
def feed(store):
    return Feed(store)


@pytest.fixture(autouse=True)
def readers_follow_at_once(monkeypatch):
    monkeypatch.setattr(ranks, "CHECK_SECONDS", 0)


def distance(reader, expected):
    reader.refresh()
    return np.abs(reader.ranks(id_hashes(expected)) - list(expected.values())).sum()


def top(servicer, **fields):
    return servicer.list_top_pages(pb.ListTopPagesRequest(**fields))


def stored_bytes(store):
    return sum(store.memory_usage(key, samples=0) for key in store.scan_iter())


@pytest.mark.parametrize("seed", range(4))
def test_any_changes_match_igraph_with_replicas_replays_and_restarts(store, feed, seed):
    rng = random.Random(seed)
    ids = [f"d{n}" for n in range(25)] + [f"http://s.test/{n}" for n in range(8)]
    ids += ["http://s.test/9#c1", "http://s.test/9#c2"]
    urls = [f"http://s.test/{n}" for n in range(20)]
    names = ids + urls + [f"{url}?utm_source=x#top" for url in urls]
    replicas, reader = [Ranker(store), Ranker(store)], Ranks(store)
    for _ in range(150):
        for _ in range(rng.randint(1, 3)):
            links = rng.choices(names, k=rng.choice([0, 1, 3, 12]))
            feed.put(Document(id=rng.choice(ids), url=rng.choice([*urls, *[""] * 9]), links=links))
        if rng.random() < 0.4:
            feed.delete(rng.choice(ids))
        if rng.random() < 0.3:
            feed.stage.handle(Batch(rng.choices(feed.writes, k=5)))
        if rng.random() < 0.05:
            replicas[0] = Ranker(store)
        replica = rng.choice(replicas)
        replica.catch_up()
        replica.compact()
        expected = feed.expected()
        assert distance(reader, expected) < 1e-4
    listed = {page.id: page.rank for page in top(PageRank(store), limit=1000).pages}
    assert listed == pytest.approx(expected, abs=1e-5)


def test_rpcs_describe_pages_by_id_or_url(store, feed):
    feed.put(
        Document(id="story", url="https://news.test/1?utm_medium=feed"),
        Document(id="a", links=["https://NEWS.test/1#top", "story", "a", "https://far.test"]),
        Document(id="b", links=["story"]),
        Document(id="alone", url="https://news.test/2"),
    )
    servicer = PageRank(store)
    page = servicer.get_rank(pb.GetRankRequest(id="https://news.test/1")).page
    assert (page.id, page.stored, page.inbound_links) == ("story", True, 2)
    assert servicer.get_rank(pb.GetRankRequest(id="a")).page.outbound_links == 2
    assert servicer.get_rank(pb.GetRankRequest(id="https://news.test/2")).page.id == "alone"
    inbound = servicer.list_inbound_links(pb.ListInboundLinksRequest(id="story"))
    assert {page.id for page in inbound.pages} == {"a", "b"}

    first = top(servicer, limit=2)
    assert [(p.id, p.stored) for p in first.pages] == [
        ("story", True),
        ("https://far.test/", False),
    ]
    rest = top(servicer, page_token=first.next_page_token)
    assert ({p.id for p in rest.pages}, rest.next_page_token) == ({"a", "b", "alone"}, "")
    assert top(servicer, stored_only=True).total == 4

    feed.delete("alone")
    with pytest.raises(NotFound):
        servicer.get_rank(pb.GetRankRequest(id="alone"))
    with pytest.raises(InvalidInput):
        top(servicer, page_token="-1")


def test_an_empty_graph_has_no_pages(store):
    assert top(PageRank(store)).total == 0
    assert Ranks(store).ranks(id_hashes(["a"])).tolist() == [0]


def ring(size):
    return [Document(id=f"p{n}", links=[f"p{(n + 1) % size}", f"p{n // 2}"]) for n in range(size)]


def test_a_restart_starts_from_the_stored_weights(store, feed, monkeypatch):
    feed.put(*ring(500))
    Ranker(store).catch_up()
    before, settle, starts = stored_bytes(store), Graph.settle, []
    monkeypatch.setattr(Graph, "settle", lambda g, start: starts.append(start) or settle(g, start))
    restarted = Ranker(store)
    restarted.catch_up()
    assert starts[0] == pytest.approx(restarted.graph.weights, rel=1e-3)
    assert stored_bytes(store) == before


def test_a_small_change_writes_little(store, feed):
    feed.put(*ring(20_000))
    ranker = Ranker(store)
    ranker.catch_up()
    before = stored_bytes(store)
    feed.put(Document(id="p15000", links=["p7"]))
    ranker.catch_up()
    assert stored_bytes(store) - before < before / 20


def test_a_feed_without_links_is_small_and_leaves_readers_alone(store, feed):
    reader = Ranks(store)
    revision = reader.refresh()
    feed.put(*(Document(id=f"n{n}", url=f"https://news.test/2024/{n}.html") for n in range(4000)))
    Ranker(store).catch_up()
    assert (reader.refresh(), reader.flat, reader.total) == (revision, True, 4000)
    assert stored_bytes(store) < 40 * 4000


def test_deleting_leaves_only_tombstones(store, feed):
    feed.put(*ring(2000))
    ranker = Ranker(store)
    ranker.catch_up()
    feed.delete(*feed.documents)
    ranker.catch_up()
    ranker.compact()
    assert stored_bytes(store) < 20 * 2000
    feed.stage.handle(Batch(feed.writes[:2000]))
    assert top(PageRank(store)).total == 0


def test_replicas_and_readers_follow_redis_when_it_rolls_back(store, feed):
    ranker, reader = Ranker(store), Ranks(store)
    feed.put(*ring(50))
    ranker.catch_up()
    saved, expected = {key: store.dump(key) for key in store.scan_iter()}, feed.expected()
    feed.delete("p0", "p1", "p2")
    ranker.catch_up()
    assert distance(reader, feed.expected()) < 1e-4
    for key, content in saved.items():
        store.restore(key, 0, content, replace=True)
    ranker.catch_up()
    assert distance(reader, expected) < 1e-4
    assert ranker.graph.nodes["stored"].sum() == 50
