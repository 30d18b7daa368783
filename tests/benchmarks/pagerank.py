"""Incremental PageRank beside igraph: python -m tests.benchmarks.pagerank DATA_FOLDER"""

import itertools
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import igraph
import numpy as np

from tests.support.redis_servers import RedisServer
from wenliu.core.batch import Batch
from wenliu.core.files import read_lines
from wenliu.core.ids import id_hashes
from wenliu.storage.ranks import Ranks
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.pagerank import ranker
from wenliu_services.pagerank.graph import Graph
from wenliu_services.pagerank.ranker import Ranker
from wenliu_services.pagerank.service import LinkStage

ROUNDS = 20
PAGES_A_ROUND = 100


def read_links(path):
    links = defaultdict(list)
    for _, line in read_lines(path):
        source, target = line.split("\t")[:2]
        links[source].append(sys.intern(target))
    return dict(links)


def stored_bytes(store):
    return sum(store.memory_usage(key, samples=0) for key in store.scan_iter())


class TimedGraph(Graph):
    seconds = 0.0

    def settle(self, initial=None):
        started = time.process_time()
        super().settle(initial)
        TimedGraph.seconds += time.process_time() - started


class Trial:
    def __init__(self, store):
        store.flushall()
        self.store, self.stage, self.ranker = store, LinkStage(store), Ranker(store)
        self.links = {}
        self.versions = itertools.count(1)

    def absorb(self, changes):
        """CPU seconds with Redis's, bytes sent to it, and seconds of ranking. None is a delete."""
        writes = []
        for name, links in changes.items():
            document = Document(id=name, links=links)
            writes.append(
                Write(document=document, version=next(self.versions), delete=links is None)
            )
            self.links[name] = links
        batches = [Batch(writes[at : at + 1000]) for at in range(0, len(writes), 1000)]
        before = self.spent()
        for batch in batches:
            self.stage.handle(batch)
        self.ranker.catch_up()
        self.ranker.compact()
        return self.spent() - before

    def spent(self):
        info = self.store.info("cpu", "stats")
        seconds = time.process_time() + info["used_cpu_sys"] + info["used_cpu_user"]
        return np.array([seconds, info["total_net_input_bytes"], TimedGraph.seconds])

    def check(self):
        """The L1 distance of the published ranks from igraph's, and igraph's CPU seconds."""
        stored = {name: links for name, links in self.links.items() if links is not None}
        names = {*stored, *itertools.chain.from_iterable(stored.values())}
        numbers = {name: at for at, name in enumerate(sorted(names, key=int))}
        edges = [(numbers[s], numbers[t]) for s in stored for t in set(stored[s]) if s != t]
        graph = igraph.Graph(len(numbers), edges[:-1000], directed=True)
        started = time.process_time()
        graph.add_edges(edges[-1000:])
        linked = time.process_time()
        expected = graph.pagerank()
        seconds = time.process_time() - np.array([started, linked])
        return np.abs(Ranks(self.store).ranks(id_hashes(numbers)) - expected).sum(), seconds


def web_graph(store, folder):
    links = read_links(folder / "graph_cnr2000/edges.tsv.xz")
    rng = random.Random(1)
    names = list(links)
    scattered = np.reshape(rng.sample(names, ROUNDS * PAGES_A_ROUND), (ROUNDS, -1)).tolist()
    # The graph's pages are numbered in the order of their URLs.
    starts = rng.sample(range(len(names) - PAGES_A_ROUND), ROUNDS)
    adjacent = [names[start : start + PAGES_A_ROUND] for start in starts]
    held = set(itertools.chain(*scattered, *adjacent))
    trial = Trial(store)
    seconds, *_ = trial.absorb({name: links[name] for name in links if name not in held})
    print(f"cnr2000: loaded in {seconds:.1f} s, {stored_bytes(store) / 1e6:.1f} MB in Redis")
    for kind, rounds, change in [
        ("of one site added", adjacent, links.get),
        ("scattered, added", scattered, links.get),
        ("scattered, given other links", scattered, lambda _: links[rng.choice(names)]),
        ("scattered, deleted", scattered, lambda _: None),
    ]:
        costs = np.array([trial.absorb({name: change(name) for name in part}) for part in rounds])
        (seconds, written, ranking), (distance, (peer, peer_ranking)) = costs.mean(0), trial.check()
        print(
            f"  {PAGES_A_ROUND} pages {kind}: L1 {distance:.1e}, {written / 1e3:.0f} KB written\n"
            f"    in all {seconds * 1e3:.1f} ms, 1/{peer / seconds:.0f} of {peer:.2f} s\n"
            f"    ranking {ranking * 1e3:.1f} ms, 1/{peer_ranking / ranking:.0f}"
        )
    seconds, written, _ = np.mean([trial.absorb({one: links[one]}) for one in scattered[0]], 0)
    print(f"  1 page added: {seconds * 1e3:.1f} ms, {written / 1e3:.0f} KB written")
    for _ in range(100):
        changed = rng.sample(names, 1000)
        trial.absorb({name: rng.choice([None, links[name][::2]]) for name in changed})
    print(f"  after 100 rounds of 1,000 pages cut or deleted: L1 {trial.check()[0]:.1e}")
    before = trial.spent()
    Ranker(store).catch_up()
    print(f"  restart: {(trial.spent() - before)[0]:.2f} s")


def ldbc(store, folder):
    for path in sorted((folder / "graph_ldbc_pagerank").glob("*.edges.tsv")):
        trial = Trial(store)
        for name, links in read_links(path).items():
            trial.absorb({name: links})
        lines = read_lines(path.with_name(path.name.replace("edges", "expected")))
        given = {line.split()[0]: float(line.split()[1]) for _, line in lines}
        distance = np.abs(Ranks(store).ranks(id_hashes(given)) - list(given.values())).sum()
        print(f"LDBC {path.name}: L1 {trial.check()[0]:.1e} to igraph, {distance:.1e} to LDBC's")


def feed_without_links(store, count=100_000, batch_size=200):
    trial = Trial(store)
    documents = (Document(id=f"n{n}", url=f"https://news.test/a/{n}.html") for n in range(count))
    writes = [Write(document=document, version=n + 1) for n, document in enumerate(documents)]
    batches = [Batch(writes[at : at + batch_size]) for at in range(0, count, batch_size)]
    before = trial.spent()
    for batch in batches:
        trial.stage.handle(batch)
    trial.ranker.catch_up()
    seconds, memory = (trial.spent() - before)[0], stored_bytes(store)
    print(f"no links: {seconds / count * 1e6:.1f} µs and {memory / count:.0f} bytes a document")


if __name__ == "__main__":
    ranker.Graph = TimedGraph
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        redis = RedisServer(Path(scratch))
        stack.callback(redis.kill)
        for part in (ldbc, web_graph):
            part(redis.client, Path(sys.argv[1]))
        feed_without_links(redis.client)
