"""What 1,000 small collections cost, beside the same documents in one.

python -m tests.benchmarks.many_collections DATA
"""

import statistics
import sys
import time
from pathlib import Path

from tests.benchmarks.meters import load, running, settled_cpu
from wenliu.v1.ingest_pb2 import IngestRequest, IngestResponse

COLLECTIONS, EACH = 1000, 10


def median_ms(call):
    times = []
    for number in range(100):
        began = time.perf_counter()
        call(number)
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def measure(articles, name_of):
    with running("embedded") as wenliu:
        client, before = wenliu.client, settled_cpu(wenliu)
        for number in range(COLLECTIONS):
            own = articles[number * EACH : (number + 1) * EACH]
            documents = [{"id": one["id"], "title": one["title"]} for one in own]
            request = IngestRequest(documents=documents, collection=name_of(number), wait=True)
            client.call(request, IngestResponse)
        spent = (settled_cpu(wenliu) - before).total()
        write = median_ms(lambda n: client.ingest({"id": n % 50, "text": f"渡轮 {n}"}))
        search = median_ms(lambda n: client.search("中国", collection=name_of(n)))
        memory = sum(process.memory_full_info().pss for process in wenliu.process.family())
        print(f"  {spent:.1f} CPU s to load, {memory >> 20} MB")
        print(f"  then a write takes {write:.1f} ms, and a search {search:.1f} ms")


if __name__ == "__main__":
    dev = load(Path(sys.argv[1]) / "zh_news_thucnews/dev.jsonl.xz")
    for label, name_of in ("one collection", lambda _: "all"), ("1,000", "c{}".format):
        print(label)
        measure(dev, name_of)
