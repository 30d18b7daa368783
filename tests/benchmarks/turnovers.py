"""Memory and disk of `wenliu up` while retention replaces all its documents, again and again.

python -m tests.benchmarks.turnovers [TURNOVERS] [DOCUMENTS]
"""

import random
import sys
import tempfile
from pathlib import Path

from tests.support.servers import Up
from tests.support.waiting import eventually

# A turnover takes seconds here and days in use, so the purge is as much quicker.
SETTINGS = {"retention_days": 30, "retention_check_seconds": 2, "purge_seconds": 4}


def main(turnovers=20, documents=50_000):
    words, rng = [f"w{number}x" for number in range(5000)], random.Random(1)
    with tempfile.TemporaryDirectory() as folder, Up(Path(folder), **SETTINGS) as up:
        for turnover in range(turnovers):
            up.client.ingest(
                {
                    "id": f"{turnover}.{number}",
                    "text": " ".join(rng.choices(words, k=8)),
                    "published": "2020-01-01",
                    "links": [f"{turnover}.{number // 2}"],
                }
                for number in range(documents)
            )
            eventually(lambda: up.client.status().documents == 0, seconds=600)
            private = {one.name(): one.memory_full_info().uss >> 20 for one in up.process.family()}
            disk = sum(file.stat().st_size for file in up.data.rglob("*.aof")) >> 20
            redis = up.client.status().redis_megabytes
            print(f"{turnover + 1:2}: disk {disk} MB, Redis {redis} MB, {private}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
