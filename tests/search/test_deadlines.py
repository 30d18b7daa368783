import http.client
import threading
import time

import pytest

from tests.search.engine import search
from wenliu.client.connection import Connection, Unreachable
from wenliu.client.methods import all_methods
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_counts import find_matches
from wenliu.errors import InvalidInput, Unavailable
from wenliu.native import deadlines
from wenliu.native.deadlines import Caller, NeedsThread, TimeLimit, check_deadline, needs_thread
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.server import Server
from wenliu.runtime.rpc.web import WebServer
from wenliu.v1 import search_pb2 as pb
from wenliu_services.gateway.http_api import api_routes

# In "哈" * 1,000,000, each of these would take seconds or minutes to find nothing.
NEAR_MISS = f'"{"哈" * 15_000}啊哈"'
COSTLY = [NEAR_MISS, f"{NEAR_MISS} OR 茶", " OR ".join(f'"哈 酒"~{n}' for n in range(1, 100))]


@pytest.mark.parametrize("query", COSTLY, ids=["phrase", "either", "near"])
def test_a_query_stops_inside_its_kernel_at_the_deadline(engine, monkeypatch, query):
    engine.add(long="酒" + "水" * 100 + "啊哈。" + "哈" * 1_000_000 + "啊", short="茶")
    engine.search("茶", facets=["source"]), engine.export("茶")
    monkeypatch.setattr(engine.context.settings, "query_timeout", 0.1)
    for run in engine.search, engine.export:
        with pytest.raises(InvalidInput, match=r"stopped after 0\.1 s"):
            run(query)
    monkeypatch.undo()
    assert engine.found("茶") == {"short"}


def test_kernels_outside_a_time_limit_go_on_when_the_caller_has_left(engine):
    engine.add(one=" ".join(words := [f"w{n}" for n in range(20)]))
    engine.follower.refresh()
    snapshot, query = engine.follower.snapshot(range(engine.partitions)), Query(" ".join(words))
    (caller := Caller()).leave()
    assert len(caller.run(find_matches, snapshot.table, query.packed)[0]) == 1
    with pytest.raises(Unavailable, match="has left"):
        caller.run(engine.index.search, pb.SearchRequest(query="w1"))


def test_the_event_loop_keeps_only_searches_that_neither_wait_nor_run_long(engine, monkeypatch):
    def on_loop(**options):
        return Caller(on_event_loop=True).run(lambda: search(engine.index, **options))

    engine.add(short="绿茶", long="红茶" * 200_000)
    monkeypatch.setattr("wenliu.storage.reloadable.CHECK_SECONDS", 600)
    monkeypatch.setattr(deadlines, "EVENT_LOOP_SECONDS", 600)
    assert engine.search("绿茶") == on_loop(query="绿茶")
    for options in {"query": "红茶"}, {"like": "short"}, {"limit": 1000}, {"query": "story:s"}:
        with pytest.raises(NeedsThread):
            on_loop(**options)
    monkeypatch.setattr(deadlines, "EVENT_LOOP_SECONDS", 0)
    with pytest.raises(NeedsThread):
        on_loop(query="绿茶")


class Endless:
    """An index whose queries run until they are stopped, unless they are empty."""

    def __init__(self):
        self.started, self.stopped = threading.Event(), threading.Event()

    def search(self, request):
        if not request.query:
            return pb.SearchResponse(total=7)
        needs_thread()
        self.started.set()
        try:
            with TimeLimit(600):
                while True:
                    check_deadline()
                    time.sleep(0.01)
        finally:
            self.stopped.set()

    def export(self, request):
        yield self.search(request)


@pytest.fixture
def index(context, tmp_path):
    """Served through gRPC at its `address`, and through a gateway's HTTP at its `port`."""
    credentials, methods = context.peers.credentials, all_methods()
    index = context.peers.local.servicers["Index"] = Endless()
    server = Server([m for m in methods if m.service == "Index"], context.peers, lambda: True)
    index.address = f"127.0.0.1:{server.listen('127.0.0.1:0', credentials)}"
    server.start()
    context.peers.register(index.address)
    routes = api_routes(Peers(context.store, credentials, context.collections))
    web = WebServer(("127.0.0.1", 0), routes, credentials, context.settings)
    threading.Thread(target=web.run, args=[context.stopping], daemon=True).start()
    index.port = web.port
    yield index
    server.stop()


@pytest.mark.parametrize("name", ["search", "export"])
def test_a_closed_http_connection_stops_the_query_in_another_process(index, name):
    costly, cheap = (http.client.HTTPConnection("127.0.0.1", index.port) for _ in range(2))
    costly.request("POST", f"/v1/{name}", '{"query": "a"}')
    assert index.started.wait(60)
    cheap.request("POST", "/v1/search", "{}")
    assert b'"total":7' in cheap.getresponse().read()
    assert not index.stopped.is_set()
    costly.close(), cheap.close()
    assert index.stopped.wait(60)


def test_a_grpc_deadline_stops_the_query(index, context):
    with Connection(index.address, context.peers.credentials) as client:
        assert client.call(pb.SearchRequest(), pb.SearchResponse).total == 7
        with pytest.raises(Unreachable):
            client.call(pb.SearchRequest(query="a"), pb.SearchResponse, timeout=1)
    assert index.stopped.wait(60)
