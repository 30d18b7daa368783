"""Collections, partial updates and deletes by query, on both runners."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.http import fetch
from tests.support.waiting import eventually
from wenliu import Client
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1 import collections_pb2 as pb
from wenliu.v1 import insights_pb2 as insights
from wenliu.v1 import pagerank_pb2 as pagerank

REPORT = (
    "鹿屿市缆车二号线今天上午正式开通运营。线路全长八公里，设车站六座，连接老城区与风景区。"
    "运营方表示，工作日高峰时段发车间隔为十分钟，开通首周乘客可享受半价优惠。"
)


@pytest.fixture
def named(deployment, request):
    """Makes clients of collections that are this test's own."""
    return lambda suffix="": Client(
        deployment.address, collection=request.function.__name__[5:40] + suffix
    )


def test_collections_share_nothing(deployment, named):
    left, right = named("-l"), named("-r")
    left.call(alerts.AddAlertRequest(query="缆车"), alerts.AddAlertResponse)
    left.ingest([{"id": "a", "text": REPORT, "links": ["b"]}, {"id": "b", "text": "zephyrine"}])
    score = left.search("缆车").hits[0].score
    right.ingest([{"id": id_, "text": REPORT} for id_ in ("a", "copy")])
    right.call(alerts.AddAlertRequest(query="缆车"), alerts.AddAlertResponse)

    assert [(hit.id, hit.score, hit.duplicates) for hit in left.search("缆车").hits] == [
        ("a", score, 0)
    ]
    assert right.search("缆车").hits[0].duplicates == 1
    assert deployment.client.search("鹿屿市缆车").total == 0
    assert left.get("a").duplicate_group != right.get("a").duplicate_group
    assert left.get("a").story != right.get("a").story == right.get("copy").story

    def suggested(client):
        request = insights.CompleteQueryRequest(query="zephy")
        return [s.query for s in client.call(request, insights.CompleteQueryResponse).suggestions]

    def matches(client):
        listed = client.call(alerts.ListAlertsRequest(), alerts.ListAlertsResponse).alerts
        return [alert.matches for alert in listed]

    def top_pages(client):
        pages = client.call(pagerank.ListTopPagesRequest(), pagerank.ListTopPagesResponse).pages
        return [page.id for page in pages]

    assert (suggested(left), suggested(right)) == (["zephyrine"], [])
    eventually(lambda: (matches(left), matches(right)) == ([1], [0]))
    eventually(lambda: top_pages(left) == ["b", "a"])
    right.delete("a")
    assert left.get("a").text == REPORT


def test_a_collection_is_listed_backed_up_and_dropped(deployment, named, tmp_path):
    shop, copy = named(), named("-copy")
    with pytest.raises(NotFound):
        shop.search("")
    shop.ingest([{"id": "a", "text": REPORT, "collection": "spring"}, {"id": "b", "text": REPORT}])
    assert json.loads(shop.get("a").metadata) == {"collection": "spring"}
    shop.call(alerts.AddAlertRequest(query="缆车"), alerts.AddAlertResponse)
    assert len(shop.search("缆车").hits) == 1

    def run(*arguments):
        done = deployment.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert run("collections", "set", shop.collection, "--without", "dedup")["without"] == ["dedup"]
    assert len(shop.search("缆车").hits) == 2
    saved = run("backup", tmp_path / "file", "--collection", shop.collection)
    assert saved == {"documents": 2, "alerts": 1}
    assert run("restore", tmp_path / "file", "--collection", copy.collection) == saved
    assert run("collections", "drop", shop.collection) == {"documents": 2}
    listed = {one.name: one.documents for one in shop.collections()}
    assert listed[copy.collection] == 2 and shop.collection not in listed
    assert len(run("search", "缆车", "--collection", copy.collection)["hits"]) == 2
    with pytest.raises(NotFound, match=copy.collection):
        shop.search("")

    shop.ingest({"id": "c", "text": REPORT})
    assert [one.id for one in shop.export()] == ["c"]
    assert not shop.call(alerts.ListAlertsRequest(), alerts.ListAlertsResponse).alerts
    with pytest.raises(InvalidInput):
        deployment.client.call(pb.DropCollectionRequest(), pb.DropCollectionResponse)
    with pytest.raises(InvalidInput):
        Client(deployment.address, collection="a b").ingest({"text": "x"})


def test_an_update_keeps_the_other_fields(deployment, named):
    shop = named()
    record = {"id": "a", "title": "kettle", "price": 12, "sku": 2**70, "size": {"w": 1, "h": 2}}
    shop.ingest(record, wait=False)
    body = {"id": "a", "collection": shop.collection, "fields": {"price": 9, "size.w": None}}
    assert fetch(f"{deployment.http}/v1/update", body)[0] == 200
    before = shop.get("a")
    assert json.loads(before.metadata) == {"price": 9, "sku": 2**70, "size": {"h": 2}}
    arguments = "update", "a", "title=1984", "code=007", "price=null", "sold=true"
    assert deployment.run(*arguments, "--collection", shop.collection).returncode == 0
    after = shop.search("1984").hits[0].document
    assert json.loads(after.metadata) == {
        "sku": 2**70,
        "size": {"h": 2},
        "code": "007",
        "sold": True,
    }
    assert after.ingested == before.ingested and shop.search("kettle").total == 0

    for fields in {"title": None}, {"id": "b"}, {"published": "soon"}, {}:
        with pytest.raises(InvalidInput):
            shop.update("a", fields)
    with pytest.raises(NotFound):
        shop.update("nobody", {"price": 1})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: shop.update("a", {f"f{n}": n}), range(8)))
    assert json.loads(shop.get("a").metadata).keys() >= {f"f{n}" for n in range(8)}
    shop.ingest({"id": "a", "title": "replaced"})
    assert not shop.get("a").metadata


def test_a_delete_by_query_counts_first_and_spares_the_whole(deployment, named):
    shop = named()
    shop.ingest({"id": n, "text": "old stock" if n < 3 else "new stock"} for n in range(5))

    def delete(*arguments):
        return deployment.run("delete", *arguments, "--collection", shop.collection)

    for query in "", "stock", "-absent":
        refused = delete(f"--query={query}")
        assert refused.returncode and "all 5 documents" in refused.stderr
    assert "would delete 3" in delete("--query", "old", "--dry-run").stdout
    done = delete("--query", "old")
    assert "Deleting 3" in done.stderr and "Deleted 3" in done.stdout
    assert sorted(one.id for one in shop.export()) == ["3", "4"]
    assert shop.delete_by_query("", all=True) == 2 and shop.search("").total == 0
