"""Searches that queue go to a worker. Here that is a thread with a context of its own."""

import asyncio
import tempfile
import threading
from pathlib import Path

import pytest

from tests.search.test_cache import cached  # noqa: F401
from tests.support.waiting import eventually
from wenliu.client.methods import method_of
from wenliu.errors import InvalidInput
from wenliu.runtime.host import open_context
from wenliu.runtime.rpc.dispatch import Dispatcher
from wenliu.runtime.rpc.workers import SHORT_QUEUE, Worker, serve_calls
from wenliu.runtime.stream.embedded import Embedded
from wenliu.storage.synonyms import StoredSynonyms
from wenliu.v1.search_pb2 import SearchRequest, SearchResponse
from wenliu.v1.synonyms_pb2 import SynonymRule
from wenliu_services.search import mirror
from wenliu_services.search.worker import SearchWorker

SEARCH = method_of(SearchRequest.DESCRIPTOR)


def answer(peers, method, payload, _):
    """The first byte tells whether a worker answered."""
    content = peers.call_serialized(method.request.FromString(payload), method)
    return bytes([not peers.workers]) + content


class Served:
    def __init__(self, engine, path):
        context, self.engine, self.runner = engine.context, engine, asyncio.Runner()
        self.worker = SearchWorker(open_context(context.settings, Embedded)[0])
        self.updater = mirror.MirrorUpdater(engine.follower, path, context.stopping)
        threading.Thread(target=serve_calls, args=[path, lambda: self.worker], daemon=True).start()
        threading.Thread(target=self.updater.run, daemon=True).start()
        context.peers.local.servicers["Index"] = engine.index
        context.peers.workers.append(Worker(path, self.updater.version))
        self.dispatcher = Dispatcher(context.peers)

    def ask(self, clients=16, **options):
        payload = SearchRequest(**options).SerializeToString()

        async def together():
            calls = [self.dispatcher.call(SEARCH, answer, payload, None) for _ in range(clients)]
            return await asyncio.gather(*calls, return_exceptions=True)

        return self.runner.run(together())

    def offloads(self, **options):
        """Whether the worker gave any of the answers, which must all be right."""
        expected, answers = self.engine.search(**options), self.ask(**options)
        assert all(SearchResponse.FromString(own[1:]) == expected for own in answers)
        return any(own[0] for own in answers)


@pytest.fixture
def served(cached, monkeypatch):  # noqa: F811
    monkeypatch.setattr("wenliu.native.deadlines.EVENT_LOOP_SECONDS", 600)
    monkeypatch.setattr("wenliu.runtime.rpc.workers.PATIENCE_SECONDS", 600)
    with tempfile.TemporaryDirectory() as folder:
        served = Served(cached, Path(folder) / "socket")
        with served.runner:
            eventually(lambda: served.offloads(query="渡轮"))
            yield served


def test_a_worker_gives_the_same_answers_as_the_index_changes(served):
    def check():
        for options in {"query": "ferry"}, {"query": "渡轮", "facets": ["source"]}, {"limit": 0}:
            eventually(lambda: served.offloads(**options))  # noqa: B023

    check()
    served.engine.add(new="ferry ferry 渡轮")
    check()
    served.engine.delete("new", "1")
    check()
    served.engine.merge()
    served.engine.follower.poll()
    check()
    rule = SynonymRule(words=["ferry", "秘密"])
    StoredSynonyms(served.engine.context.store).change("", [], [rule])
    assert served.engine.found("ferry") >= {"secret"}
    check()


def test_a_short_queue_and_heavy_searches_stay_with_the_server(served):
    assert not any(own[0] for own in served.ask(SHORT_QUEUE, query="渡轮"))
    assert not served.offloads(query="渡轮", limit=500)
    assert all(isinstance(own, InvalidInput) for own in served.ask(query="(渡轮"))


def test_a_worker_that_has_lost_its_copy_declines_until_it_has_another(served):
    served.worker.on_disconnect()
    eventually(lambda: served.offloads(query="渡轮"))


def test_an_idle_worker_drops_its_copy(served):
    eventually(lambda: not any(served.worker._mirror.held.values()))
    assert not served.offloads(query="渡轮")


def test_much_that_has_no_file_is_not_copied(served, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_COPIED_POSTINGS", 0)
    served.engine.add(new="渡轮")
    assert not served.offloads(query="渡轮")
    eventually(lambda: not any(served.worker._mirror.held.values()))
