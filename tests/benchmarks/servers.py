"""Wenliu beside the servers that its users would pick instead, all through HTTP.

    micromamba create -y -p PREFIX -c conda-forge opensearch meilisearch
    python -m tests.benchmarks.servers --wenliu .venv/bin/wenliu --opensearch PREFIX \\
        --meilisearch PREFIX/bin/meilisearch ARTICLES.jsonl.xz...

Each server that is named takes the same articles durably and answers the same queries, four at a
time, with a results page: ten titles, marked snippets and an exact total. OpenSearch has one shard,
a heap of 1 GB, its `cjk` analyzer, offsets in the postings and no request cache; it labels nothing,
and is warmed first. Prints a JSON line a server. Times are CPU time of all the server's processes,
without the client's. `private_mb` is memory that the kernel cannot drop, so it leaves out mapped
files. It needs Linux.
"""

import argparse
import asyncio
import json
import random
import shutil
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path

import rjieba

from tests.benchmarks.indexing import endless, read_jsonl
from tests.benchmarks.search_servers import BATCH, Json, Meilisearch, OpenSearch, Server, Wenliu

CLIENTS, CROWD = 4, 32
# Queries that one server answers before the next has its turn.
TURN = 500
SERVERS = {"wenliu": Wenliu, "opensearch": OpenSearch, "meilisearch": Meilisearch}


def articles(paths: list[str], count: int | None = None) -> list[Json]:
    """With a made-up source and day, for the facets."""
    news = [row for path in paths for row in read_jsonl(path)]
    rng, docs = random.Random(1), []
    for doc in islice(endless(news), count or len(news)):
        day = f"2024-{rng.randint(1, 3):02}-{rng.randint(1, 28):02}T08:00:00Z"
        docs.append(doc | {"source": f"s{rng.randrange(200)}", "published": day})
    return docs


def queries(docs: list[Json], count: int, seed: int) -> dict[str, list[str]]:
    rng, kinds = random.Random(seed), {"word": [], "two words": [], "phrase": [], "question": []}
    while len(kinds["word"]) < count:
        title = rng.choice(docs)["title"]
        words = [
            word if len(word) > 1 and word.isalpha() and not word.isascii() else ""
            for word in rjieba.cut(title)
        ]
        if pairs := [pair for pair in pairwise(words) if all(pair)]:
            first, second = rng.choice(pairs)
            texts = (
                first,
                " ".join(rng.sample([word for word in words if word], 2)),
                first + second,
                title,
            )
            for own, text in zip(kinds.values(), texts, strict=True):
                own.append(text)
    return kinds | {"facets": kinds["word"][: count // 4], "overview": [""] * (count // 20)}


def http_client(server: Server, kind: str, texts: list[str]) -> None:
    connection = server.connect()
    for text in texts:
        server.call(*server.request(kind, text), over=connection)


def grpc_client(server: Wenliu, kind: str, texts: list[str]) -> None:
    from wenliu import Client
    from wenliu.v1.search_pb2 import SearchRequest, SearchResponse

    with Client(f"127.0.0.1:{server.grpc_port}") as client:
        for text in texts:
            client.call(SearchRequest(**server.request(kind, text)[1]), SearchResponse)


def query_costs(server: Server, client: Callable[..., None], asked: dict[str, list[str]]) -> Json:
    costs = {}
    for kind, texts in asked.items():
        before = server.cpu()
        with ThreadPoolExecutor(CLIENTS) as pool:
            shares = (texts[n::CLIENTS] for n in range(CLIENTS))
            list(pool.map(partial(client, server, kind), shares))
        costs[kind] = round(1e6 * (server.cpu() - before) / max(len(texts), 1))
    return costs


async def crowd(server: Server, asked: dict[str, list[str]], seconds: float) -> Json:
    """32 clients that never pause, with all kinds of query mixed. They share its cores."""
    requests = []
    for path, body in (server.request(kind, text) for kind in asked for text in asked[kind]):
        content = json.dumps(body, ensure_ascii=False).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        requests.append(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
    random.Random(3).shuffle(requests)
    waiting, latencies = cycle(requests), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        while (sent := time.perf_counter()) < began + seconds:
            writer.write(next(waiting))
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert head.startswith(b"http/1.1 200"), head
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            latencies.append(time.perf_counter() - sent)
        writer.close()

    began, before = time.perf_counter(), server.cpu()
    await asyncio.gather(*(client() for _ in range(CROWD)))
    elapsed, percentiles = time.perf_counter() - began, statistics.quantiles(latencies, n=100)
    return {
        "a_second": round(len(latencies) / elapsed),
        "median_ms": round(1e3 * percentiles[49], 1),
        "p99_ms": round(1e3 * percentiles[98], 1),
        "cores": round((server.cpu() - before) / elapsed, 2),
    }


def crowd_during_load(
    server: Server, docs: list[Json], asked: dict[str, list[str]], seconds: float
) -> Json:
    """Meanwhile one client adds articles, 2,000 at a time, as fast as they become searchable."""
    end = time.monotonic() + seconds

    def load() -> int:
        began, source, count = time.monotonic(), cycle(docs), 0
        while time.monotonic() < end:
            server.ingest([next(source) | {"id": f"new{count + n}"} for n in range(4 * BATCH)])
            count += 4 * BATCH
        return round(count / (time.monotonic() - began))

    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load)
        return asyncio.run(crowd(server, asked, seconds)) | {"articles_a_second": loading.result()}


def load(server: Server, docs: list[Json]) -> Json:
    server.start()
    server.prepare(docs)
    server.stop()  # so that a first start's compiling does not count as memory
    server.start()
    server.prepare(docs)
    server.settle()
    empty, before = server.private_mb(), server.cpu()
    server.ingest(docs)
    server.settle()
    report: Json = {"server": type(server).__name__, "articles": len(docs)}
    report["ingest_us"] = round(1e6 * (server.cpu() - before) / len(docs))
    return report | {"empty_private_mb": empty}


def query_in_turns(reports: dict[Server, Json], asked: dict[str, list[str]], grpc: bool) -> None:
    """The servers take turns, since a shared machine's speed changes from minute to minute."""
    turns = [(server, "query_us", http_client) for server in reports]
    turns += [(one, "grpc_us", grpc_client) for one in reports if grpc and isinstance(one, Wenliu)]
    faults = {server: server.major_faults() for server in reports}
    for kind, texts in asked.items():
        for first in range(0, len(texts), TURN):
            # A query costs less the second time, so HTTP and gRPC alternate in going first.
            turns.reverse()
            some = texts[first : first + TURN]
            for server, name, client in turns:
                cost = query_costs(server, client, {kind: some})[kind] * len(some) / len(texts)
                costs = reports[server].setdefault(name, {})
                costs[kind] = round(costs.get(kind, 0) + cost)
    for server, report in reports.items():
        report["major_faults"] = server.major_faults() - faults[server]


def finish(server: Server, docs: list[Json], asked: dict[str, list[str]], seconds: float) -> Json:
    report: Json = {"private_mb": server.private_mb(), "disk_mb": server.disk_mb()}
    if seconds:
        report["crowd"] = asyncio.run(crowd(server, asked, seconds))
        report["crowd_during_load"] = crowd_during_load(server, docs, asked, seconds)
        server.settle()
    server.stop()
    began = time.time()
    server.start()
    http_client(server, "word", ["中国"])
    report["restart_s"] = round(time.time() - began, 1)
    server.stop()
    return report


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("files", nargs="+", help="JSON Lines in xz, with title and text")
    add("--wenliu", type=Path, help="its command")
    add("--opensearch", type=Path, help="its conda prefix")
    add("--meilisearch", type=Path, help="its command")
    add("--articles", type=int, help="so many; further ones are mixed from their sentences")
    add("--queries", type=int, default=2000, help="of each kind")
    add("--warming", type=int, default=6000, help="queries of each kind before those")
    add("--seed", type=int, default=2, help="chooses the queries")
    add("--grpc", action="store_true", help="also ask Wenliu through gRPC")
    add("--crowd", type=float, metavar="SECONDS", help="also 32 clients, at rest and in a load")
    options = parser.parse_args()
    docs = articles(options.files, options.articles)
    asked, reports = queries(docs, options.queries, options.seed), {}
    with ExitStack() as stack:
        for name, kind in SERVERS.items():
            if program := getattr(options, name):
                server = kind(program.absolute())
                stack.callback(shutil.rmtree, server.folder)
                stack.callback(server.stop)
                reports[server] = load(server, docs)
        for server in reports:
            # Java needs thousands of queries to compile itself.
            count = options.warming if isinstance(server, OpenSearch) else options.warming // 10
            query_costs(server, http_client, queries(docs, count, 1))
        # One server's files may have left memory during another's load.
        for server in reports:
            server.read_files()
        query_in_turns(reports, asked, options.grpc)
        for server, report in reports.items():
            print(json.dumps(report | finish(server, docs, asked, options.crowd)), flush=True)


if __name__ == "__main__":
    main()
