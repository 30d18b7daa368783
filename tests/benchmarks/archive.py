"""How memory, disk, word queries and restarts grow with an archive under `wenliu up --on-disk`.

python -m tests.benchmarks.archive DATA_FOLDER [DOCUMENTS] [STEPS]

At the full 2,000,000 documents it needs about 40 GB of disk and a quarter of an hour. Linux only.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from tests.benchmarks.indexing import endless, read_news
from tests.benchmarks.meters import settled_cpu
from tests.benchmarks.search import sample_queries
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu.errors import WenliuError

# For the last merges, and for freed memory to go back.
REST_SECONDS = 15
QUERIES = 400


def private_mb(process):
    """Memory that the kernel cannot drop, so without mapped files."""
    rows = map(str.split, Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines())
    return sum(int(row[1]) for row in rows if row[0] in ("Pss_Anon:", "Pss_Shmem:")) >> 10


def disk_mb(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) >> 20


def report(up, words):
    """The first words after a load read the index from disk. No word is asked twice."""
    for label, some in ("first", words[:QUERIES]), ("next", words[QUERIES : 2 * QUERIES]):
        took = []
        for word in some:
            start = time.perf_counter()
            up.client.search(word)
            took.append(1000 * (time.perf_counter() - start))
        median, slow = np.percentile(took, [50, 99])
        print(f"  the {label} words: median {median:.1f} ms, 99th {slow:.1f} ms")
    time.sleep(5)
    memory = {name: private_mb(part) for name, part in up.parts.items()}
    disk = {name: disk_mb(up.data / name) for name in ("kvrocks", "cache")}
    print(f"  private MB: {sum(memory.values())} {memory}; MB on disk: {disk}", flush=True)


def restart(up):
    up.parts["gateway"].kill()
    start = time.perf_counter()
    eventually(lambda: up.client.search("", limit=0), 900, ignoring=WenliuError)
    seconds = time.perf_counter() - start
    up.parts = {process.name(): process for process in up.process.family()}
    spent = sum(up.parts["gateway"].cpu_times()[:2])
    print(f"  killed, search answers after {seconds:.1f} s, and {spent:.1f} s of CPU", flush=True)


def main(data, count=2_000_000, steps=4):
    news = read_news(data)
    documents, words = endless(news), [*dict.fromkeys(sample_queries(news)["one word"])]
    with tempfile.TemporaryDirectory() as folder, Up(Path(folder), "--on-disk") as up:
        up.parts = {process.name(): process for process in up.process.family()}
        print("empty")
        report(up, words)
        restart(up)
        for step in range(1, steps + 1):
            before = settled_cpu(up)
            up.client.ingest(islice(documents, count // steps))
            time.sleep(REST_SECONDS)
            spent = settled_cpu(up) - before
            del spent["client"]
            each = {name: round(1e6 * seconds * steps / count) for name, seconds in spent.items()}
            print(f"{step * (count // steps):,} documents: {sum(each.values())} µs each {each}")
            report(up, words)
        restart(up)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
