"""The CPU and memory that the index costs for each article: indexer, merges, Redis and loading.

python -m tests.benchmarks.indexing DATA_FOLDER [DOCUMENTS]
"""

import json
import lzma
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from itertools import count, islice
from pathlib import Path

from tests.search.engine import Engine, put
from tests.support.redis_servers import RedisServer
from wenliu.core.batch import Batch
from wenliu.core.versions import partition_of
from wenliu.runtime.host import open_context
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.embedded import Embedded
from wenliu.runtime.stream.log import BATCH_BYTES

ARTICLES = 56_870


def read_jsonl(path):
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [json.loads(line) for line in file]


def read_news(data):
    names = ("dev", "train-1", "train-2")
    return [row for name in names for row in read_jsonl(data / f"zh_news_thucnews/{name}.jsonl.xz")]


def endless(news):
    """The articles, and then new ones, each of runs of sentences from three others."""
    for number, row in enumerate(news):
        yield {"id": f"n{number}", "title": row["title"], "text": row["text"]}
    chance = random.Random(1)
    for number in count(len(news)):
        rows, text = chance.sample(news, 3), ""
        for third, row in enumerate(rows):
            sentences = re.split("(?<=。)", row["text"])
            text += "".join(
                sentences[third * len(sentences) // 3 : (third + 1) * len(sentences) // 3]
            )
        yield {"id": f"n{number}", "title": rows[0]["title"], "text": text}


@contextmanager
def fresh_engine():
    with tempfile.TemporaryDirectory() as folder:
        options = ("--rdbcompression", "no", "--auto-aof-rewrite-min-size", "256mb")
        redis = RedisServer(Path(folder), *options, "--unixsocket", f"{folder}/socket")
        try:
            settings = Settings(redis_url=f"unix://{folder}/socket", query_timeout=600)
            yield Engine(open_context(settings, Embedded)[0])
        finally:
            redis.kill()


def batches(documents, partitions, batch_bytes):
    pending, sizes = [[] for _ in range(partitions)], [0] * partitions
    for version, document in enumerate(documents, 1):
        partition = partition_of(document["id"], partitions)
        pending[partition].append(put(version=version, ingested="2024-03-01T00:00:00Z", **document))
        sizes[partition] += pending[partition][-1].ByteSize()
        if sizes[partition] >= batch_bytes:
            yield Batch(pending[partition], partition)
            pending[partition], sizes[partition] = [], 0
    yield from (Batch(writes, partition) for partition, writes in enumerate(pending))


def index(engine, documents, labelled_by=("segmenter",), batch_bytes=BATCH_BYTES):
    """Returns the CPU seconds of each step."""
    services = (import_module(f"wenliu_services.{name}.service") for name in labelled_by)
    stages = [service.build(engine.context).stage for service in services]
    spent = Counter()

    def timed(step, work, *arguments):
        start = time.process_time()
        result = work(*arguments)
        spent[step] += time.process_time() - start
        return result

    def redis_cpu():
        info = engine.context.store.info("cpu")
        return sum(
            info[f"used_cpu_{mode}{who}"] for mode in ("sys", "user") for who in ("", "_children")
        )

    before = redis_cpu()
    for batch in batches(documents, engine.partitions, batch_bytes):
        for stage in stages:
            stage.handle(batch)
        timed("indexer", engine.stage.handle, batch)
        timed("loading", engine.follower.refresh, [batch.partition])
        timed("merges", engine.merger.work)
        timed("loading", engine.follower.refresh, [batch.partition])
    spent["Redis"] = redis_cpu() - before
    return spent


def measure(name, documents, batch_bytes=BATCH_BYTES):
    size = sum(len(f"{d['title']}{d['text']}".encode()) for d in documents)
    with fresh_engine() as engine:
        for _ in range(2):
            engine.add(warm="warm up 预热")
        engine.merge()
        engine.search("warm")
        empty = engine.context.store.info("memory")["used_memory"]
        spent = index(engine, documents, ("segmenter", "tagger", "classifier"), batch_bytes)
        each = {step: round(1e6 * seconds / len(documents)) for step, seconds in spent.items()}
        print(f"{len(documents):,} {name}: {sum(each.values()):,} µs each {each}")
        for state in "streaming", "at rest":
            segments = len(engine.follower.snapshot(range(engine.partitions)).readers)
            used = engine.context.store.info("memory")["used_memory"] - empty
            print(f"  {state}: {segments} segments, Redis holds {used / size:.2f} times the text")
            engine.merge()
            engine.follower.refresh()


def main(data, count):
    news = [*islice(endless(read_news(data)), count)]
    measure("Chinese articles", news)
    english = read_jsonl(data / "en_news_bbc/train.jsonl.xz")
    measure("English articles", [{name: row[name] for name in news[0]} for row in english])
    measure("headlines", [row | {"text": ""} for row in news[:10_000]])
    measure("copies of one article", [news[0] | {"id": str(n)} for n in range(min(count, 10_000))])
    measure("articles, one a batch", news[:500], batch_bytes=0)
    text = re.sub(r"\W", "", "".join(row["text"] for row in news[:2000]))[:1_300_000]
    measure("document of 4 MB with no punctuation", [news[0] | {"text": text}])


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else ARTICLES)
