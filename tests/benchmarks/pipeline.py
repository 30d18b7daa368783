"""The whole pipeline beside the stack of libraries, with the CPU of every process counted.

python -m tests.benchmarks.pipeline DATA [embedded|kafka] [ROUNDS]
"""

import gc
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.meters import cpu, load, running, save, settled_cpu
from wenliu_services.indexer.merger import IDLE_SECONDS


def peer_rate(data):
    command = [sys.executable, "-m", "tests.benchmarks.stack", data]
    return json.loads(subprocess.check_output(command))["docs_per_cpu_s"]


def stage_seconds(wenliu):
    return {one.name: one.seconds for one in wenliu.client.status().services if one.stage}


def spent_resting(wenliu):
    """CPU seconds of a pause that is long enough for the merges that wait for one."""
    before = cpu(wenliu)
    time.sleep(IDLE_SECONDS + 3)
    return cpu(wenliu) - before


def ingest_rates(wenliu, articles):
    """Articles a CPU-second: until all are searchable, and with the merges at rest."""
    # Uncompressed, as the peer starts its clock after decompressing.
    path = save(wenliu.scratch / "articles.jsonl", articles)
    stages, before = stage_seconds(wenliu), settled_cpu(wenliu)
    began = time.perf_counter()
    wenliu.run("ingest", path).check_returncode()
    wall = time.perf_counter() - began
    spent = settled_cpu(wenliu) - before
    merging = spent_resting(wenliu) - spent_resting(wenliu)
    each = 1e6 / len(articles)
    print(f"  {len(articles) / wall:,.0f} a second, on {spent.total() / wall:.1f} cores")
    for label, seconds in ("CPU µs an article", spent), ("then at rest", merging):
        print(f"  {label}:", {name: round(each * s) for name, s in seconds.most_common()})
    in_stages = {
        name: round(each * (s - stages[name])) for name, s in stage_seconds(wenliu).items()
    }
    print("  wall µs in stages:", in_stages)
    return len(articles) / spent.total(), len(articles) / (spent + merging).total()


def latencies(wenliu, articles, per_second, label=""):
    """From when each document is due until it is searchable. A late one delays no other."""

    def send(article, due):
        wenliu.client.ingest([article])
        return 1000 * (time.perf_counter() - due)

    with ThreadPoolExecutor(200) as pool:
        start, waits = time.perf_counter(), []
        for number, article in enumerate(articles):
            due = start + number / per_second
            time.sleep(max(due - time.perf_counter(), 0))
            waits.append(pool.submit(send, article, due))
        cuts = statistics.quantiles([wait.result() for wait in waits], n=100)
    spread = f"median {cuts[49]:.0f} ms, 99th {cuts[98]:.0f} ms"
    print(f"{label}{per_second} single documents a second: {spread}")


def main(data, runner="embedded", rounds=3):
    data = Path(data)
    dev = load(data / "zh_news_thucnews/dev.jsonl.xz")
    others = load(data / "zh_news_thucnews/train-2.jsonl.xz")
    # The collector's walks over these would count as the server's delays.
    gc.freeze()
    if runner == "kafka":
        # A new broker spends its first minutes compiling its Java.
        with running(runner) as wenliu:
            latencies(wenliu, others[:4000], 200, "on a new broker, ")
            latencies(wenliu, others[4000:12000], 200, "after that, ")
            wenliu.client.ingest(others)
    ratios = []
    for round_ in range(int(rounds)):
        peer, began = peer_rate(data), time.perf_counter()
        with running(runner) as wenliu:
            print(f"ready in {time.perf_counter() - began:.1f} s")
            rates = ingest_rates(wenliu, dev)
            ratios.append([rate / peer for rate in rates])
            print("{:,.0f} articles a CPU-second, {:,.0f} with the merges at rest".format(*rates))
            print(f"the peer: {peer:,}")
            if round_ == int(rounds) - 1:
                latencies(wenliu, others[:200], 20)
                latencies(wenliu, others[200:4000], 200)
                time.sleep(8)  # for the merges that are made at rest
                before = settled_cpu(wenliu)
                time.sleep(10)
                print(f"idle: {10 * (cpu(wenliu) - before).total():.1f}% of a core")
    medians = map(statistics.median, zip(*ratios, strict=True))
    print("median: {:.2f} times the peer, {:.2f} with the merges at rest".format(*medians))


if __name__ == "__main__":
    main(*sys.argv[1:])
