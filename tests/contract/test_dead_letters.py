"""A document that fails or crashes its stage."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests import support
from tests.support.clusters import Cluster
from tests.support.servers import Up
from tests.support.waiting import eventually
from wenliu import WenliuError
from wenliu.errors import IngestError
from wenliu.runtime.stream.topology import ESSENTIAL, SERVICES


@contextmanager
def poisoned(runner, folder, request):
    settings = {
        "without": ",".join(set(SERVICES) - ESSENTIAL),
        "antidote": folder / "antidote",
        "partitions": 1,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(support.__path__[0]) / "poison"))
        if runner == "embedded":
            with Up(folder, **settings) as up:
                yield up
            return
        request.getfixturevalue("store")
        kafka, redis = map(request.getfixturevalue, ["kafka", "redis_server"])
        with Cluster(folder, kafka, redis.url, **settings) as cluster:
            cluster.add("segmenter")
            cluster.add("rest", "indexer", "search", "gateway")
            yield cluster.ready()


@pytest.mark.parametrize("runner", ["embedded", "kafka"])
def test_it_is_set_aside_and_the_rest_of_its_batch_goes_on(runner, tmp_path, request):
    with poisoned(runner, tmp_path, request) as wenliu:
        client = wenliu.client
        with pytest.raises(IngestError, match="a poisoned document") as raised:
            client.ingest(
                {"id": title, "title": title, "text": "渡轮"} for title in ["a", "raise", "b"]
            )
        assert (raised.value.ids, raised.value.failures[0].place) == (["a", "b"], 1)

        documents = [{"id": title, "title": title, "text": "渡轮"} for title in ["c", "crash", "d"]]
        client.ingest(documents, wait=False)
        eventually(lambda: client.search("渡轮").total == 4, 400, ignoring=WenliuError)
        letters = json.loads(wenliu.run("dead-letters", "--json").stdout)["dead_letters"]
        assert [(one["id"], one["stage"]) for one in letters] == [
            ("raise", "segmenter"),
            ("crash", "segmenter"),
        ]

        client.ingest({"id": "raise", "title": "a later write"})
        (tmp_path / "antidote").touch()
        assert "0 dead letters remain" in wenliu.run("dead-letters", "retry").stdout
        assert (client.get("crash").text, client.get("raise").title) == ("渡轮", "a later write")
