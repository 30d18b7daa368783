from contextlib import contextmanager

import redis

from tests.support.processes import Process, free_port
from tests.support.waiting import eventually
from wenliu.storage.durability import REQUIRED
from wenliu_services.cli.embedded.redis_server import find_redis


class RedisServer(Process):
    def __init__(self, folder, *options):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        durable = [word for name, value in REQUIRED.items() for word in (f"--{name}", value)]
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", folder, "--save", ""]
        super().__init__([find_redis(), *place, *durable, *options], folder / "redis.log")
        eventually(lambda: self.has_said("Ready to accept"))
        self.client = redis.Redis.from_url(self.url, protocol=2)


@contextmanager
def redis_cluster(folder, size=3):
    buses = [free_port() for _ in range(size)]
    nodes = [
        RedisServer(folder / f"redis{number}", "--cluster-enabled", "yes", "--cluster-port", bus)
        for number, bus in enumerate(buses)
    ]
    for number, node in enumerate(nodes):
        slots = (16384 * number // size, 16384 * (number + 1) // size - 1)
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
    for node in nodes:
        eventually(lambda node=node: node.client.cluster("info")["cluster_state"] == "ok")
    try:
        yield nodes
    finally:
        for node in nodes:
            node.kill()
