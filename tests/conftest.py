import os

import pytest

from tests.support.clusters import Cluster
from tests.support.kafka_servers import KafkaServer
from tests.support.kvrocks_servers import KvrocksServer
from tests.support.redis_servers import RedisServer, redis_cluster
from tests.support.servers import Up
from wenliu.runtime.host import open_context
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.embedded import Embedded
from wenliu.storage.connection import open_store

# A new data folder takes the zone of the machine.
os.environ["TZ"] = "UTC"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, one worker takes all that need Kafka, and a file's other tests stay together."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        on_kafka = "kafka" in item.fixturenames or item.path.parent.name == "kafka"
        if on_kafka or any(isinstance(one, str) and one == "kafka" for one in parameters):
            item.add_marker("kafka")
            item.add_marker(pytest.mark.xdist_group("kafka"))
        else:
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = (KvrocksServer if Settings().on_disk else RedisServer)(
        tmp_path_factory.mktemp("redis")
    )
    yield server
    server.kill()


@pytest.fixture
def store(redis_server):
    """An empty real Redis."""
    redis_server.client.flushall()
    with open_store(redis_server.url) as client:
        yield client


@pytest.fixture
def context(store, redis_server):
    """What a service is built with. Nothing reads `documents`, and no peer is running."""
    # Here a first query may have to compile its kernels.
    settings = Settings(redis_url=redis_server.url, query_timeout=600)
    context, _ = open_context(settings, Embedded)
    yield context
    context.stopping.set()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `wenliu up` for all tests, so each uses ids and words of its own."""
    with Up(tmp_path_factory.mktemp("server")) as up:
        yield up


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    broker = KafkaServer(tmp_path_factory.mktemp("kafka"))
    yield broker
    broker.kill()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, kafka):
    """Every service on Kafka, with a Redis Cluster of three nodes and two search shards."""
    folder = tmp_path_factory.mktemp("cluster")
    with (
        redis_cluster(folder) as nodes,
        Cluster(folder, kafka, nodes[0].url, redis_cluster=True, partitions=3) as running,
    ):
        running.add("analysis", "segmenter", "tagger", "dedup", "spam", "classifier")
        running.add("storage", "stories", "indexer", "alerts", "pagerank")
        running.add("shard", "search", "frontier", "insights", shard="0/2")
        running.add("gateway", "search", "gateway", shard="1/2")
        yield running.ready()


@pytest.fixture(params=["embedded", "kafka"])
def deployment(request):
    """The same, on each runner."""
    return request.getfixturevalue({"embedded": "server", "kafka": "cluster"}[request.param])
