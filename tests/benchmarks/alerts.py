"""What saved queries cost an ingest, and how soon a match reaches a watcher.

python -m tests.benchmarks.alerts DATA_FOLDER [QUERIES]
python -m tests.benchmarks.alerts --idle          what idle watchers cost
"""

import json
import random
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tests.benchmarks.meters import cpu, load, running
from wenliu import Segmenter
from wenliu.errors import WenliuError
from wenliu.v1 import alerts_pb2 as pb
from wenliu_services.alerts.watching import HEARTBEAT_SECONDS

ROUNDS = 4
PROBES = 200
IDLE_WATCHERS = 500


def saved_queries(articles, count):
    """As a monitoring desk writes them, from the headlines of articles that are not ingested.

    A subject is a word of under 0.2% of the articles, such as a name. Other words may be common.
    """
    chance, cut = random.Random(1), Segmenter().cut_batch
    articles = chance.sample(articles, 12_000)
    uses = Counter(word for words in cut([row["text"] for row in articles]) for word in set(words))
    titles = cut([row["title"] for row in articles])
    queries = set()
    while len(queries) < count:
        title = chance.choice(titles)
        words = [word for word in title if len(word) > 1 and word.isalpha()]
        subjects = [word for word in words if uses[word] < 0.002 * len(articles)]
        if len(words) < 3 or not subjects:
            continue
        subject, (a, b) = chance.choice(subjects), chance.sample(words, 2)
        at = title.index(subject)
        shapes = [
            subject,
            f"{subject} {a}",
            f"{a} {b} {subject}",
            f'"{"".join(title[at : at + 2])}"'.replace("“", "").replace("”", ""),
            f"{subject} ({a} OR {b}) -广告",
            f"title:{subject}",
            f"entity:{subject} -is:spam",
            f'"{subject} {a}"~10',
        ]
        if (query := chance.choice(shapes)).count('"') % 2 == 0:
            queries.add(query)
    return sorted(queries)


def timed_ingest(up, documents):
    before, began = cpu(up).total(), time.perf_counter()
    up.client.ingest(documents)
    while any(service.lag for service in up.client.status().services):
        time.sleep(0.01)
    return Counter(cpu=cpu(up).total() - before, wall=time.perf_counter() - began)


def count_matches(client):
    total, request = 0, pb.ListAlertsRequest(limit=1000)
    while True:
        page = client.call(request, pb.ListAlertsResponse)
        total += sum(alert.matches for alert in page.alerts)
        if not page.next_page_token:
            return total
        request.page_token = page.next_page_token


def watch_delays(client, articles):
    stream = client.stream(pb.WatchRequest(query="source:probe"), pb.WatchResponse)
    next(stream)
    for article in articles:
        began = time.perf_counter()
        client.ingest(article | {"source": "probe"}, wait=False)
        # A copy of an earlier probe would not alert.
        if next(stream).matches:
            yield 1000 * (time.perf_counter() - began)


def idle_cost(up):
    """In cores, over one heartbeat of each watcher."""
    before, began = cpu(up), time.perf_counter()
    time.sleep(HEARTBEAT_SECONDS)
    spent = cpu(up) - before
    return (spent.total() - spent["client"]) / (time.perf_counter() - began)


def idle_watchers():
    def by_grpc(query):
        return up.client.stream(pb.WatchRequest(query=query), pb.WatchResponse)

    def by_http(query):
        return urlopen(f"{up.http}/v1/watch", json.dumps({"query": query}).encode())

    def listen(stream):
        with suppress(WenliuError, OSError, HTTPException):
            for _ in stream:
                pass

    for name, watch in (("gRPC", by_grpc), ("HTTP", by_http)):
        with running("embedded") as up:
            for number in range(IDLE_WATCHERS):
                next(stream := watch(f"word{number}"))
                threading.Thread(target=listen, args=[stream], daemon=True).start()
            print(f"{name}: the whole server takes {idle_cost(up):.3f} of a core")


def main(data, count):
    others = load(data / "zh_news_thucnews/train-1.jsonl.xz")
    articles = load(data / "zh_news_thucnews/dev.jsonl.xz")
    random.Random(1).shuffle(articles)
    queries = saved_queries(others, count)
    with (
        running("embedded") as bare,
        running("embedded") as loaded,
        ThreadPoolExecutor(4) as pool,
    ):
        requests = [pb.AddAlertRequest(query=query) for query in queries]
        list(pool.map(lambda one: loaded.client.call(one, pb.AddAlertResponse), requests))
        spent = {bare: Counter(), loaded: Counter()}
        for up in spent:
            timed_ingest(up, others[:200])
        before = count_matches(loaded.client)
        # In turns, so that other load on the machine falls on both alike.
        for part in range(ROUNDS):
            for up in spent:
                spent[up] += timed_ingest(up, articles[part::ROUNDS])
        matches = count_matches(loaded.client) - before
        delays = sorted(watch_delays(loaded.client, random.Random(2).sample(others, PROBES)))

    print(f"{len(articles):,} articles, {count:,} saved queries, {matches:,} matches")
    for clock, unit in (("cpu", "CPU-second"), ("wall", "second")):
        without, with_them = (len(articles) / spent[up][clock] for up in (bare, loaded))
        print(f"articles a {unit}: {without:,.0f} bare, {with_them:,.0f} with them", end=" ")
        print(f"({with_them / without:.0%})")
    print(f"from Ingest to a watcher: median {statistics.median(delays):.1f} ms", end=", ")
    print(f"99th percentile {delays[len(delays) * 99 // 100]:.1f} ms")


if __name__ == "__main__":
    if sys.argv[1] == "--idle":
        idle_watchers()
    else:
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10_000)
