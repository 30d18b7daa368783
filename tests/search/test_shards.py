from dataclasses import replace

import pytest

from tests.search.engine import Engine, search
from tests.search.test_results import filler
from wenliu.client.credentials import Credentials
from wenliu.client.methods import all_methods
from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.server import Server
from wenliu.v1 import search_pb2 as pb
from wenliu_services.search.service import build


@pytest.fixture
def context(context):
    return replace(context, partitions=5)


@pytest.fixture
def start_shard(context, monkeypatch, tmp_path_factory):
    """Serves a shard over gRPC, as the index stands at the time."""
    servers = []

    def start(shard):
        monkeypatch.setenv("WENLIU_SHARD", shard)
        peers = Peers(context.store, Credentials(), context.collections)
        peers.local.servicers.update(build(replace(context, peers=peers)).servicers)
        server = Server(
            [m for m in all_methods() if m.service == "IndexShard"], peers, lambda: True
        )
        address = f"127.0.0.1:{server.listen('127.0.0.1:0', peers.credentials)}"
        server.start()
        peers.register(address)
        servers.append(server)
        return server, peers.local.servicers["Index"]

    yield start
    for server in servers:
        server.stop()


def test_shards_answer_exactly_as_one(context, start_shard):
    whole = Engine(context)
    for seed in range(3):
        whole.add(
            *(
                row
                | {
                    "duplicate_group": f"g{n % 250}",
                    "source": f"s{n % 17}",
                    "ingested": f"2024-03-{n % 28 + 1:02}T00:00:00Z",
                }
                for n, row in enumerate(filler(700, seed))
            )
        )
    words = ["neck", "necklace", "neckline", "necklet", "necktie"]
    whole.add(**{f"n{n}": f"市场 {words[n % 5]}" + "好" * n for n in range(60)})
    whole.delete("0-1", "1-2")
    *_, (_, index) = [start_shard(f"{number}/3") for number in range(3)]
    counts = {"facets": ["source"], "histogram": "INTERVAL_AUTO", "explain": True}
    for options in [
        {"query": "酸奶 市场", **counts},
        {"query": "青禾酸奶的市场价格和银行利率", "match": "MATCH_ANY"},
        {"query": '"酸奶，市场" -电影', "unfold": True, "scoring": "SCORING_TFIDF"},
        {"query": "source:s3", "sort": "SORT_OLDEST"},
        {"like": "0-5"},
        {"query": "yogurt market prices", "match": "MATCH_MEANING", "passages": 1, **counts},
        {"like": "0-5", "match": "MATCH_MEANING"},
        {"query": "suannai shichang", "prefix": True, "fuzzy": True},
        {"query": "市场 neck", "prefix": True, "explain": True},
        {"query": "necklac* OR nekclet", "fuzzy": True},
        {"query": "nekclet", "fuzzy": True, "facets": ["source"]},
    ]:
        first = whole.search(**options)
        assert len(first.hits) == 10 and search(index, **options) == first
        options["page_token"] = first.next_page_token
        assert search(index, **options) == whole.search(**options)
    assert index.count_documents(pb.CountDocumentsRequest()).documents == 2158
    for sample, expected in (0, 2158), (100, 100):
        pages = index.export(pb.ExportRequest(sample=sample))
        assert len({document.id for page in pages for document in page.documents}) == expected


def test_a_missing_shard_is_an_error_until_another_takes_over(context, start_shard):
    Engine(context).add(*filler(40))
    (_, index), (other, _) = start_shard("0/2"), start_shard("1/2")
    assert search(index).total == 40
    other.stop()
    for call in [
        lambda: search(index),
        lambda: list(index.export(pb.ExportRequest())),
        lambda: index.count_documents(pb.CountDocumentsRequest()),
        lambda: index.await_origins(pb.AwaitOriginsRequest()),
    ]:
        with pytest.raises(Unavailable, match="partitions 1, 3"):
            call()
    start_shard("0/1")
    assert search(index).total == 40


@pytest.mark.parametrize("shard", ["2/2", "0/6", "one"])
def test_a_shard_setting_that_cannot_hold(start_shard, shard):
    with pytest.raises(InvalidInput, match="WENLIU_SHARD"):
        start_shard(shard)
