import pytest

from tests.support.redis_servers import RedisServer
from tests.support.servers import Up
from wenliu.hosting.host import open_context
from wenliu.settings import Settings
from wenliu.store.connection import connect
from wenliu.stream.embedded import Embedded


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server
    server.kill()


@pytest.fixture
def store(redis_server):
    """An empty real Redis."""
    redis_server.client.flushall()
    with connect(redis_server.url) as client:
        yield client


@pytest.fixture
def context(store, redis_server):
    """What a service is built with. Nothing reads `documents`, and no peer is running."""
    context, _ = open_context(Settings(redis_url=redis_server.url), Embedded)
    yield context
    context.stopping.set()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `wenliu up` for all tests, so each uses ids and words of its own."""
    with Up(tmp_path_factory.mktemp("server")) as up:
        yield up


@pytest.fixture(params=["embedded"])
def deployment(request):
    """The same, on each runner."""
    return request.getfixturevalue({"embedded": "server", "kafka": "cluster"}[request.param])
