import pytest

from tests.support.clusters import Cluster
from tests.support.redis_servers import RedisServer
from wenliu.runtime.stream.topology import ESSENTIAL, SERVICES


@pytest.fixture(scope="module")
def small(tmp_path_factory, kafka):
    """The fewest services that make a chain, on a Redis of their own."""
    folder = tmp_path_factory.mktemp("small")
    redis = RedisServer(folder / "redis")
    without = ",".join(set(SERVICES) - ESSENTIAL - {"dedup"})
    with Cluster(folder, kafka, redis.url, without=without, kafka_output="json") as cluster:
        cluster.redis = redis
        cluster.add("stages", "segmenter", "dedup", "indexer")
        cluster.add("gateway", "search", "gateway")
        yield cluster.ready()
    redis.kill()
