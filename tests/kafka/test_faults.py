"""Seeded writes while services, the broker and Redis are killed.

WENLIU_FAULT_ROUNDS and WENLIU_FAULT_SEED make it longer, or different.
"""

import os
import random
import threading
import time

from tests.support.clusters import Cluster
from tests.support.model import Model
from tests.support.redis_servers import redis_cluster
from tests.support.waiting import eventually

SEED = int(os.environ.get("WENLIU_FAULT_SEED", "1"))
ROUNDS = int(os.environ.get("WENLIU_FAULT_ROUNDS", "0"))
WRITES = 20_000
# The short form puts several services in a process, so that fewer kills reach them all.
SHARED = [
    ("segmenter", "tagger", "pagerank", "frontier"),
    ("dedup", "spam", "classifier", "stories", "insights"),
    ("indexer", "alerts"),
    ("search", "gateway"),
]


def test_none_lost_none_twice_no_old_version_back(tmp_path, kafka):
    chance = random.Random(SEED)
    with (
        redis_cluster(tmp_path) as nodes,
        Cluster(tmp_path, kafka, nodes[0].url, redis_cluster=True, partitions=3) as cluster,
    ):
        groups = [(name,) for name in cluster.services] if ROUNDS else SHARED
        for group in groups:
            cluster.add(group[0], *group)
        model, done = Model(cluster.ready().client, SEED), threading.Event()

        def write():
            while not done.is_set() or model.writes < WRITES:
                model.step()
                done.wait(0.1)

        def restart(server):
            server.kill()
            time.sleep(chance.random())
            server.start()

        def come_and_go(names):
            cluster.add("replica", *names)
            eventually(lambda: "is ready" in cluster.processes["replica"].output())
            time.sleep(2 + chance.random())
            cluster.remove("replica", gracefully=chance.random() < 0.5)

        faults = [
            *[lambda group=group: cluster.processes[group[0]].popen.kill() for group in groups],
            lambda: restart(kafka),
            *[lambda node=node: restart(node) for node in nodes],
            lambda: come_and_go(["segmenter", "dedup", "indexer", "search"]),
        ]
        writer = threading.Thread(target=write, daemon=True)
        writer.start()
        for _ in range(ROUNDS or 1):
            for fault in chance.sample(faults, len(faults)):
                before = model.writes
                eventually(lambda before=before: model.writes > before + 1200, 300)
                fault()
        done.set()
        writer.join()
        model.check()
        assert model.writes >= WRITES
        assert cluster.client.status().dead_letters == 0
