"""CPU time of whole process trees, and servers to measure."""

import atexit
import json
import lzma
import resource
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from tests.support.clusters import Cluster
from tests.support.kafka_servers import KafkaServer
from tests.support.redis_servers import RedisServer
from tests.support.servers import Up


def load(path):
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [json.loads(line) for line in file]


def save(path, records):
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8")
    return path


@cache
def broker():
    """One for the whole run, set up as in docker-compose.yml."""
    folder = tempfile.TemporaryDirectory()
    heap = ["-Xms1g", "-XX:+AlwaysPreTouch", "-XX:G1HeapRegionSize=16m"]
    kafka = KafkaServer(Path(folder.name), java_options=heap)
    atexit.register(lambda: (kafka.kill(), folder.cleanup()))
    return kafka


@contextmanager
def running(runner):
    """A fresh Wenliu with every default service. Its `parts` are its processes, by name."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if runner == "embedded":
            wenliu = stack.enter_context(Up(folder))
            supervisor, *children = wenliu.process.family()
            wenliu.parts = {"supervisor": supervisor} | {_label(child): child for child in children}
        else:
            kafka = broker()
            redis = RedisServer(folder / "redis", "--auto-aof-rewrite-min-size", "1gb")
            stack.callback(redis.kill)
            wenliu = stack.enter_context(
                Cluster(folder, kafka, redis.url, kafka_session_seconds=10)
            )
            for name in wenliu.services:
                wenliu.add(name)
            processes = wenliu.ready().processes | {"kafka": kafka, "redis": redis}
            wenliu.parts = {name: process.family()[0] for name, process in processes.items()}
        wenliu.scratch = folder
        yield wenliu


def _label(child):
    return child.name().removesuffix("-server")


def cpu(wenliu):
    """Seconds so far, by process. The client is this process and the commands that it has run."""
    spent = Counter({name: sum(part.cpu_times()[:4]) for name, part in wenliu.parts.items()})
    spent["client"] = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return spent


def settled_cpu(wenliu):
    """As `cpu`, once merges and other work in the background have died down."""
    before = cpu(wenliu)
    for _ in range(120):
        time.sleep(0.25)
        after = cpu(wenliu)
        if after.total() - before.total() < 0.06:
            break
        before = after
    return after
