"""Insights through a running server: python -m tests.benchmarks.insights DATA_FOLDER"""

import random
import re
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean
from string import ascii_lowercase

import psutil

from recipes.genres import read_set
from tests.support.servers import Up
from wenliu import Segmenter
from wenliu.nlp.spelling.pinyin import pinyin
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1 import stories_pb2

QUERIES = 200


def cpu_seconds():
    """Of all the server's processes."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def timed(client, request, response):
    start = cpu_seconds()
    return client.call(request, response), cpu_seconds() - start


def show_trends(client):
    for after, before in (("1987-03-05", "1987-03-14"), ("1987-10-19", ""), ("", "")):
        found, _ = timed(
            client, pb.ListTrendsRequest(after=after, before=before), pb.ListTrendsResponse
        )
        print(f"trends from {found.after}:", ", ".join(term.term for term in found.terms))


def time_calls(client):
    calls = [
        (stories_pb2.ListStoriesRequest(), stories_pb2.ListStoriesResponse),
        (pb.ListTrendsRequest(after="1987-04-01", before="1987-05-01"), pb.ListTrendsResponse),
        (pb.CompareQueriesRequest(first="oil", second="wheat"), pb.CompareQueriesResponse),
        (pb.ListTopicsRequest(), pb.ListTopicsResponse),
        (pb.ProposeWordsRequest(query="lang:zh"), pb.ProposeWordsResponse),
        (pb.CompleteQueryRequest(query="crude o"), pb.CompleteQueryResponse),
        (pb.ListRelatedWordsRequest(word="wheat"), pb.ListRelatedWordsResponse),
    ]
    for request, response in calls:
        answer, first = timed(client, request, response)
        again = mean(timed(client, request, response)[1] for _ in range(20))
        print(f"{request.DESCRIPTOR.name}: {first:.2f} s of CPU, then {1000 * again:.0f} ms")
    print("related to wheat:", *(word.word for word in answer.words))


def mistyped(chance, query):
    at = chance.choice([at for at in range(len(query) - 1) if " " not in query[at : at + 2]])
    one, two, stray = query[at], query[at + 1], chance.choice(ascii_lowercase)
    slip = chance.choice([one, one + stray, one + stray + two, two + one])
    return query[:at] + slip + query[at + 2 :]


def slips(english, chinese):
    """Two neighbouring words of a headline, with a slip made by rule."""
    chance = random.Random(0)
    titles = (record.get("title", "").lower() for record in english)
    pairs = [pair for title in titles for pair in re.findall(r"\b[a-z]{5,} [a-z]{5,}\b", title)]
    cut = Segmenter().cut_batch([record["title"] for record in chinese])
    runs = [a + b for w in cut for a, b in pairwise(w) if len(a) == len(b) == 2]
    runs = chance.sample([run for run in runs if pinyin(run)], QUERIES)
    alike = defaultdict(list)
    for char in "".join(record["title"] for record in chinese):
        alike[pinyin(char)].append(char)

    def homophone(run):
        at = chance.randrange(len(run))
        others = [char for char in alike[pinyin(run[at])] if char != run[at]]
        return run[:at] + chance.choice(others or run[at]) + run[at + 1 :]

    pairs = chance.sample(pairs, QUERIES)
    yield "English typos", [(mistyped(chance, pair), pair) for pair in pairs]
    yield "homophones", [(homophone(run), run) for run in runs]
    yield "pinyin", [(pinyin(run), run) for run in runs]


def score_corrections(client, english, chinese):
    def meant(query):
        found = client.call(pb.CorrectQueryRequest(query=query), pb.CorrectQueryResponse)
        return [suggestion.query for suggestion in found.suggestions[:1]]

    for name, cases in slips(english, chinese):
        start = cpu_seconds()
        right = mean(meant(typed) == [query] for typed, query in cases if typed != query)
        needless = mean(bool(meant(query)) for _, query in cases)
        print(f"{name}: {right:.1%} put right, {needless:.1%} of the right queries", end="")
        print(f" corrected, {1000 * (cpu_seconds() - start) / (2 * QUERIES):.0f} ms of CPU each")


def main(data):
    english = [r for r in read_set(data, "en_stream_reuters", "all") if "time" in r]
    chinese = read_set(data, "zh_news_thucnews", "dev")
    with tempfile.TemporaryDirectory() as folder, Up(Path(folder)) as server:
        server.client.ingest({**record, "published": record["time"]} for record in english)
        show_trends(server.client)
        server.client.ingest(chinese)
        time_calls(server.client)
        score_corrections(server.client, english, chinese)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
