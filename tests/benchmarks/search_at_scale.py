"""Search through gRPC on a large index while 500 documents a second come in, and its memory.

python -m tests.benchmarks.search_at_scale DATA_FOLDER [DOCUMENTS]

At the full 500,000 documents it needs about 10 GB of memory and five minutes.
"""

import sys
import threading
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import redis

from tests.benchmarks.indexing import endless, read_news
from tests.benchmarks.meters import running, settled_cpu
from tests.benchmarks.search import sample_queries
from tests.support.waiting import eventually
from wenliu.engine.index.manifest import read_manifest
from wenliu.errors import WenliuError

FIRST = 50_000
INCOMING_A_SECOND, INCOMING_A_CALL = 500, 25
ROUNDS = 500
CONSOLE = {"facets": ["category", "source", "entity", "place"], "histogram": "INTERVAL_AUTO"}


def feed(client, documents, stopping):
    due = time.perf_counter()
    while not stopping.wait(max(due - time.perf_counter(), 0)):
        client.ingest(islice(documents, INCOMING_A_CALL), wait=False)
        due += INCOMING_A_CALL / INCOMING_A_SECOND


def time_searches(client, queries):
    took = defaultdict(list)

    def timed(kind, text, **options):
        time.sleep(0.005)
        start = time.perf_counter()
        client.search(text, **options)
        took[kind].append(1000 * (time.perf_counter() - start))

    for number in range(ROUNDS):
        for kind, texts in queries.items():
            text = f'"{texts[number]}"' if kind == "phrase" else texts[number]
            timed(kind, text, match="MATCH_ANY" if "any" in kind else "MATCH_ALL")
    took["all four"] = [*np.concatenate([*took.values()])]
    for word in queries["one word"][-100:]:
        timed("one word, facets and histogram", word, **CONSOLE)
    for _ in range(5):
        timed("everything, facets and histogram", "", **CONSOLE)
    for kind, times in took.items():
        print(
            "  {}: median {:.1f} ms, 99th {:.1f} ms".format(kind, *np.percentile(times, [50, 99]))
        )


def main(data, count):
    news, size = read_news(data), 0
    queries = sample_queries(news)

    def measured():
        nonlocal size
        for document in endless(news):
            size += len(f"{document['title']}{document['text']}".encode())
            yield document

    documents = measured()
    with running("embedded") as wenliu:
        client, parts, done = wenliu.client, wenliu.parts, 0
        socket = next(iter(parts["redis"].net_connections("unix"))).laddr
        store = redis.Redis(unix_socket_path=socket, protocol=2)
        for goal in sorted({min(FIRST, count), count}):
            before = settled_cpu(wenliu)
            client.ingest(islice(documents, goal - done))
            spent = settled_cpu(wenliu) - before
            del spent["client"]  # It also makes up the articles.
            each = {name: round(1e6 * s / (goal - done)) for name, s in spent.most_common()}
            print(f"up to {goal:,} documents: {sum(each.values())} µs each {each}", flush=True)
            done = goal

        segments = sum(len(read_manifest(store, partition).segments) for partition in range(2))
        used = store.info("memory")["used_memory"]
        print(f"{segments} segments; Redis: {used / 1e9:.2f} GB, {used / size:.2f} times the text")
        stopping = threading.Event()
        feeder = threading.Thread(target=feed, args=[client, documents, stopping])
        feeder.start()
        try:
            time_searches(client, queries)
        finally:
            stopping.set()
            feeder.join()

        settled_cpu(wenliu)
        print(
            f"the search process holds {parts['gateway'].memory_info().rss / 1e9:.2f} GB",
            flush=True,
        )
        parts["gateway"].kill()
        start = time.perf_counter()
        eventually(lambda: client.search("", limit=0).total, 900, ignoring=WenliuError)
        print(f"killed, it answers again after {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 500_000)
