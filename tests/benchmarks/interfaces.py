"""Every feature through every interface, on small and large inputs. Prints two tables.

python -m tests.benchmarks.interfaces DATA [embedded|kafka]
"""

import json
import re
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from google.protobuf.json_format import ParseDict

from tests.benchmarks.meters import load, running, save
from tests.support.http import fetch
from tests.support.waiting import eventually
from wenliu.client.methods import all_methods
from wenliu.core.documents import document_from
from wenliu.v1.ingest_pb2 import IngestRequest, IngestResponse

METHODS = {method.snake_name: method for method in all_methods()}
SENTENCE = "国务院总理今天在北京会见了来访的德国企业家代表团。"
ADDRESS = "杭州西湖区文三路90号"
# Its RPC and request, and its command.
FEATURES = [
    ("status", {}, ["status"]),
    ("search", {"query": "房地产 调控"}, ["search", "房地产 调控"]),
    ("search", {"query": SENTENCE, "match": "MATCH_ANY"}, ["search", "--any", SENTENCE]),
    ("get_document", {"id": "0-0"}, ["get", "0-0"]),
    ("export", {"query": "category:sports"}, ["export", "category:sports"]),
    ("segment", {"texts": [SENTENCE]}, ["segment"]),
    ("tag", {"texts": [SENTENCE]}, ["tag", "--json"]),
    ("parse_address", {"text": ADDRESS}, ["address", ADDRESS]),
    ("find_similar", {"id": "0-0"}, ["similar", "0-0"]),
    ("classify", {"id": "0-0"}, ["explain", "0-0"]),
    ("check_spam", {"id": "0-0"}, ["explain", "0-0"]),
    ("report_spam", {"id": "0-1", "verdict": 1}, ["report", "0-1", "--spam"]),
    ("list_top_pages", {}, ["ranks"]),
    ("list_stories", {}, ["stories"]),
    ("list_trends", {}, ["trends"]),
    ("list_topics", {}, ["topics"]),
    ("complete_query", {"query": "房地"}, ["suggest", "房地"]),
    ("list_alerts", {}, ["alerts"]),
    ("list_sources", {}, ["sources"]),
    ("delete", {"ids": ["0-2"]}, ["delete", "0-2"]),
]


def inputs(data):
    news = load(data / "zh_news_thucnews/train-1.jsonl.xz")[-3000:]
    long = "".join(article["text"] for article in news)[:1_350_000]
    return {
        "3,000 articles": news,
        "10,000 headlines": load(data / "zh_headlines_thucnews/train.jsonl.xz")[:10_000],
        "3,000 in English": load(data / "en_stream_reuters/all.jsonl.xz")[-3000:],
        "10,000 copies": [{"text": news[1]["text"][:1000]}] * 10_000,
        "one article": news[:1],
        "one of 4 MB": [{"text": long}],
        "4 MB, no punctuation": [{"text": re.sub(r"[\W_]", "", long)}],
    }


def in_calls(records, size=300):
    """Each request's records, and whether it is the last."""
    return [
        (records[at : at + size], at + size >= len(records)) for at in range(0, len(records), size)
    ]


def senders(wenliu):
    """Each returns when all is searchable."""

    def command_line(records):
        wenliu.run("ingest", wenliu.scratch / "input.jsonl").check_returncode()

    def grpc(records):
        for some, last in in_calls(records):
            wenliu.client.call(
                IngestRequest(documents=map(document_from, some), wait=last), IngestResponse
            )

    def http(records):
        for some, last in in_calls(records):
            body = json.dumps({"documents": some, "wait": last}, ensure_ascii=False).encode()
            assert fetch(f"{wenliu.http}/v1/ingest", body)[0] == 200

    def kafka(records):
        expected = wenliu.client.search("", limit=0).total + len(records)
        topic = ["-b", wenliu.kafka.address, "-t", f"{wenliu.prefix}.input"]
        lines = ["-X", "message.max.bytes=8000000", "-l", wenliu.scratch / "input.jsonl"]
        subprocess.run(["kcat", "-P", *topic, *lines], check=True)
        eventually(lambda: wenliu.client.search("", limit=0).total == expected)

    ways = {
        "command line": command_line,
        "Python": wenliu.client.ingest,
        "gRPC": grpc,
        "HTTP": http,
    }
    return ways | ({"Kafka": kafka} if hasattr(wenliu, "kafka") else {})


def milliseconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - began)


def row(*cells):
    shown = [cell if isinstance(cell, str) else f"{cell:,.{int(cell < 10)}f}" for cell in cells]
    print("|", " | ".join(shown), "|", flush=True)


def time_ingest(wenliu, data):
    ways, runs = senders(wenliu), count()
    row("ms until searchable", *ways)
    for name, records in inputs(data).items():
        took = []
        for send, run in zip(ways.values(), runs, strict=False):
            fresh = [record | {"id": f"{run}-{number}"} for number, record in enumerate(records)]
            save(wenliu.scratch / "input.jsonl", fresh)
            took.append(milliseconds(send, fresh))
        row(name, *took)


def time_features(wenliu):
    def grpc(method, fields):
        request = ParseDict(fields, method.request())
        if method.streams:
            return sum(1 for _ in wenliu.client.stream(request, method.response))
        return wenliu.client.call(request, method.response)

    def http(method, fields):
        assert fetch(f"{wenliu.http}/v1/{method.snake_name}", fields)[0] == 200

    def command_line(command):
        wenliu.run(*command, input=SENTENCE).check_returncode()

    def median(*call):
        return sorted(milliseconds(*call) for _ in range(3))[1]

    row("ms", "first call", "Python, gRPC", "HTTP", "command line")
    for name, fields, command in FEATURES:
        call = METHODS[name], fields
        first = milliseconds(grpc, *call)
        row(name, first, median(grpc, *call), median(http, *call), median(command_line, command))


def main(data, runner="embedded"):
    with running(runner) as wenliu:
        time_ingest(wenliu, Path(data))
        print(f"\nOn {wenliu.client.status().documents:,} documents:")
        time_features(wenliu)


if __name__ == "__main__":
    main(*sys.argv[1:])
