"""Tokens that are limited to collections, and pages of other origins."""

import urllib.request

import pytest

from tests.support.http import fetch
from tests.support.servers import Up
from wenliu import Client
from wenliu.client.credentials import Credentials
from wenliu.errors import Forbidden
from wenliu.runtime.stream.topology import ESSENTIAL, SERVICES
from wenliu.v1 import shard_pb2 as shard

SHOP = "https://shop.example"


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    with Up(
        tmp_path_factory.mktemp("access"),
        token="writer",
        read_token="reader",
        collection_tokens="shop,blog:page",
        allowed_origins=SHOP,
        without=",".join(set(SERVICES) - ESSENTIAL),
    ) as up:
        for collection in "shop", "":
            Client(up.address, Credentials("writer"), collection).ingest({"id": "a", "text": "tea"})
        yield up


def post(up, method, token, body, **headers):
    return fetch(f"{up.http}/v1/{method}", body, {"Authorization": f"Bearer {token}", **headers})[0]


def test_a_collection_token_reads_only_its_collections(up):
    assert Client(up.address, Credentials("page"), "shop").search("tea").total == 1
    for collection in "", "default", "absent":
        client = Client(up.address, Credentials("page"), collection)
        for call in client.search, client.get, lambda query, own=client: list(own.export(query)):
            with pytest.raises(Forbidden):
                call("a")
        for method in "search", "export":
            assert post(up, method, "page", {"collection": collection}) == 403
    assert post(up, "search", "page", {"collection": "shop"}) == 200
    for method in "ingest", "delete", "list_alerts", "list_collections", "status", "backup":
        assert post(up, method, "page", {"collection": "shop"}) == 403
    assert fetch(f"{up.http}/metrics", headers={"Authorization": "Bearer page"})[0] == 403


def test_internal_calls_need_the_full_token(up):
    with pytest.raises(Forbidden):
        Client(up.address, Credentials("reader")).call(
            shard.DescribeHitsRequest(), shard.DescribeHitsResponse
        )


def test_an_allowed_origin_may_search_and_no_more(up):
    headers = {"Origin": SHOP, "Access-Control-Request-Method": "POST"}
    preflight = urllib.request.Request(f"{up.http}/v1/search", headers=headers, method="OPTIONS")
    with urllib.request.urlopen(preflight) as answer:
        assert answer.headers["Access-Control-Allow-Origin"] == SHOP
        assert "Authorization" in answer.headers["Access-Control-Allow-Headers"]
    headers = {"Origin": SHOP, "Authorization": "Bearer page"}
    search = urllib.request.Request(f"{up.http}/v1/search", b'{"collection": "shop"}', headers)
    with urllib.request.urlopen(search) as answer:
        assert answer.headers["Access-Control-Allow-Origin"] == SHOP
    assert post(up, "delete", "writer", {"ids": ["a"]}, Origin=SHOP) == 403
    assert post(up, "search", "writer", {}, Origin="https://other.example") == 403
