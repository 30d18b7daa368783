import json
from urllib.request import Request, urlopen

import pytest

from tests.support.waiting import eventually
from wenliu import Client
from wenliu.errors import InvalidInput
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1 import collections_pb2 as collections

BOOKS = [
    {"id": "a", "title": "黄金时代", "authors": ["王小波"], "price": "19.50", "press": "花城"},
    {"id": "b", "title": "白银时代", "authors": ["王小波"], "price": 12, "press": "花城"},
    {"id": "c", "title": "小时代", "authors": ["郭敬明"], "press": "长江文艺"},
]


def test_own_fields_through_the_api_and_alerts(deployment):
    client = Client(deployment.address, collection="own-fields")
    client.ingest(BOOKS)
    body = {"collection": "own-fields", "query": "时代 has:press", "sort_by": "-price"}
    body |= {"facets": ["press"], "stats": ["price"], "queries": [{"query": "price:<15"}]}
    headers = {"Content-Type": "application/json"}
    with urlopen(
        Request(f"{deployment.http}/v1/search", json.dumps(body).encode(), headers)
    ) as reply:
        answer = json.load(reply)
    assert [hit["id"] for hit in answer["hits"]] == ["a", "b", "c"]
    assert answer["facets"][0]["values"][0] == {"value": "花城", "count": 2}
    first, second = answer["tables"][0]["rows"]
    assert first["queries"] == [{"value": "price:<15", "count": 1}]
    assert (first["stats"][0]["mean"], second["stats"][0]["mean"]) == (15.75, None)
    assert [document.id for document in client.export("price:10..15")] == ["b"]

    assert client.search("王小波").total == 0
    configure = collections.ConfigureCollectionRequest(searched={"authors": 3})
    client.call(configure, collections.ConfigureCollectionResponse)
    assert client.search("王小波").total == 2
    assert {field.name: field.weight for field in client.fields()}["authors"] == 3

    def add_alert(query):
        client.call(alerts.AddAlertRequest(name=query, query=query), alerts.AddAlertResponse)

    def matches(name):
        request = alerts.ListAlertMatchesRequest(alert=name)
        return [m.hit.id for m in client.call(request, alerts.ListAlertMatchesResponse).matches]

    for mistake in "prise:>5", "外交部：回应":
        with pytest.raises(InvalidInput, match="there is no field"):
            add_alert(mistake)
    queries = ["王小波 price:>20", "metadata.stock:0", "下午3:30"]
    for query in queries:
        add_alert(query)
    client.delete(["a", "b", "c"])
    client.ingest(
        [
            {"id": "d", "title": "青铜时代", "authors": ["王小波"], "price": 25},
            {"id": "e", "title": "下午3:30开售", "price": 30, "stock": 0},
        ]
    )
    eventually(lambda: [*map(matches, queries)] == [["d"], ["e"], ["e"]])


def test_commands(server):
    def run(*arguments):
        return server.run(*arguments, "--collection", "own-commands")

    Client(server.address, collection="own-commands").ingest(BOOKS)
    assert "2  number   price\n" in run("fields").stdout
    options = ["--sort-by", "-price", "--facet", "press", "--stats", "price"]
    shown = run("search", *options, "--compare", "cheap=price:<=12", "--compare", "小时代").stdout
    assert "price 19.50" in shown
    rows = [line.split() for line in shown.splitlines()]
    assert ["花城", "2", "1", "(100%)", "0", "(0%)", "12", "19.5", "15.75", "31.5"] in rows
    failed = server.run("collections", "set", "own-commands", "--search", "autors=3")
    assert failed.returncode and "did you mean authors?" in failed.stderr
