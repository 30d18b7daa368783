import json
from pathlib import Path

import pytest

from tests.search.engine import put, removal, segmented
from wenliu.core.batch import Batch
from wenliu.engine.query.compiler import Query
from wenliu.errors import InvalidInput
from wenliu.v1.document_pb2 import Document
from wenliu_services.alerts.percolator import Percolator

CASES = Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()


def matches(query, text, title="", **fields):
    batch = Batch.of([Document(id="d", title=title, text=text, **fields)])
    return bool(Percolator([Query(query)]).match(batch))


@pytest.mark.parametrize("case", [*map(json.loads, CASES)], ids=lambda case: case["name"])
def test_misses_that_users_of_other_engines_report(engine, case):
    engine.add(*case["docs"])
    hits = {hit.id: hit for hit in engine.search(case["query"]).hits}
    assert hits.keys() == set(case["must"])
    for id, spans in case.get("highlights", {}).items():
        assert [[mark.start, mark.end] for mark in hits[id].highlights] == spans


@pytest.mark.parametrize(
    ("query", "hit", "miss"),
    [
        ("公路", "高速公路", "办公，路上"),
        ("大学", "北京大学生", "大家学习"),
        ("環境", "环境", "环节和境界"),
        ("台湾", "臺灣", "台风海湾"),
        ("𠮷野", "𠮷野家", "吉他田野"),
        ("😀", "好😀的", "好😁的"),
        ("ｉＰｈｏｎｅ１５", "IPHONE 15", "iPhone 150"),
        ("5G", "5 g网络", "15G"),
        ("RTX4090", "rtx-4090", "RTX 4080 和 4090"),
        ("3.5", "约3.5倍", "3, 5"),
        ("2008年", "1.2008年举办", "2008人一年"),
        ("48小时", "48 小时内", "48人等了两小时"),
        ("24口交换机", "交换机有24口", "8口交换机24台"),
        ("50%", "涨50％", "50人"),
        ("1,000", "about 1,000", "1 of 000"),
        ("A股", "沪深A股", "A 公司的股票"),
        ("歼20", "歼-20首飞", "歼灭20人"),
        ("迈克尔乔丹", "迈克尔·乔丹", "迈克尔·杰克逊"),
        ("C#", "会c#的", "C++"),
        ("C", "维生素C", "C++ 和 C#"),
        ("AI", "#AI#话题", "said"),
        ("cafe", "Café", "cafeteria"),
        ("running", "she runs", "runway"),
        ('"running"', "Running late", "she runs"),
        ("company's", "the companies", "comply"),
        ("boundary-layer-flows", "boundary layer flow", "layer boundary flow"),
        ('"new york"', "New\nYork", "York, new"),
        ("apple,banana", "banana and apple", "apple"),
        ("苹果，香蕉", "香蕉和苹果", "苹果"),
        ('"你好，世界"', "你好,世界", "你好世界"),
        ("“首次公开”", "首次公开募股", "首次不公开"),
        ("「首次公开」", "首次公开募股", "首次不公开"),
        ("AI芯片", "芯片用于AI", "AI 软件"),
        ("茶 杯", "杯中有茶", "茶壶"),
        ("酸奶 -广告", "酸奶", "酸奶广告"),
        ("酸奶 NOT (广告 OR 促销)", "酸奶", "酸奶促销"),
        ("酸奶 青禾 OR 白云", "白云酸奶", "白云牛奶"),
        ("酸奶 AND 青禾 OR 白云", "白云牛奶", "酸奶"),
        ("（青禾 OR 白云）酸奶", "酸奶，青禾", "青禾"),
        ("-广告", "酸奶", "广告"),
        ("酸奶 - 青禾", "青禾酸奶", "酸奶"),
        ('"收购 公司"~3', "公司昨天被收购", "收购了一家很大的公司"),
        ('"big dog"~1', "a dog, very big", "big and friendly dog"),
        ('"茶 茶"~0', "喝茶茶", "一杯茶"),
        ('"茶 茶叶"~1', "茶和茶叶", "买茶叶"),
        ('"very very"~1', "very, so very", "very good"),
        ("http://a.test/x", "见 http://a.test/x 页", "a test"),
        ("12:30", "在12:30开始", "30 and 12"),
        ("サッカー", "男子サッカー部", "サカー"),
    ],
)
def test_what_matches_and_what_does_not(query, hit, miss):
    assert matches(query, hit)
    assert not matches(query, miss)


@pytest.mark.parametrize("name", ["星澜湾", "翟昕", "邝珺玥", "淼焱垚", "禾澜"])
def test_an_unknown_name_never_matches_as_scattered_characters(name):
    assert matches(name, f"据{name}介绍")
    assert not matches(name, "和".join(name))


@pytest.mark.parametrize("query", ["title:青禾", "title：（青禾）", 'title:"青禾酸奶"', "TITLE:禾"])
def test_title_only(query):
    assert matches(query, "", title="青禾酸奶")
    assert not matches(query, "青禾酸奶", title="新品")


def test_nothing_runs_from_the_title_into_the_text():
    for query in "青禾", '"新青禾酸"', '"青 禾"~9':
        assert not matches(query, "禾酸奶", title="新青")


LABELS = {
    "category": "sports",
    "source": "Daily Star",
    "language": "zh",
    "spam": True,
    "story": "s1",
    "duplicate_group": "g1",
    "published": "2024-03-01T07:00:00+08:00",
    "entities": [{"text": "姚明", "type": "PER"}, {"text": "London", "type": "LOC"}],
    "places": ["浙江省", "杭州市", "西湖区", "广西壮族自治区", "恩施土家族苗族自治州"],
}


@pytest.mark.parametrize(
    "query",
    [
        "category:sports",
        "category：SPORTS",
        "category:(tech|OR|sports)",
        'source:"daily|star"',
        "lang:zh",
        "is:spam",
        "story:s1",
        "group:g1",
        "id:d",
        "entity:姚明",
        "place:浙江",
        "place:浙江省",
        "place:杭州",
        "place:西湖",
        "place:廣西",
        "place:恩施",
        "place:london",
        "after:2024-02-29",
        "before:2024-03-01",
        "after:2024",
        "after:2024-02-29T23:00:00Z",
        "-category:tech",
    ],
)
def test_filters_find_their_labels(query):
    assert matches(query.replace("|", " "), "x", **LABELS)
    assert not matches(f"-({query.replace('|', ' ')})", "x", **LABELS)


@pytest.mark.parametrize(
    "query", ["entity:姚", "place:姚明", "source:sports", "story:S1", "after:2024-03"]
)
def test_filters_take_whole_values_of_their_own_field(query):
    assert not matches(query, "x", **LABELS)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('青禾 "酸奶', 'quote is never closed, at character 4 of the query: 青禾 ▶"酸奶'),
        ("a (b", "bracket is never closed, at character 3"),
        ("a b)", "closes nothing, at character 4"),
        ("a OR", "OR needs something on its right, at character 3"),
        ("OR a", "OR needs something on its left, at character 1"),
        ("a ()", "needs something on its right, at character 3"),
        ("title:", "title: needs something"),
        ('"a b"~', "needs a distance"),
        ("x after:03/01/2024", "cannot read '03/01/2024' as a time.*at character 9"),
        ("is:ham", "only value"),
        ("(" * 33 + "a" + ")" * 33, "32 levels"),
        ("NOT " * 4000 + "a", "32 levels"),
        (" OR ".join(f"w{n}" for n in range(1025)), "1,024 clauses"),
        ("长" * 20_000, "16,384 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_query_is_pointed_at(query, message):
    with pytest.raises(InvalidInput, match=message):
        Query(query)


def test_queries_at_the_limits_work():
    assert matches("(" * 32 + "a" + ")" * 32, "a")
    assert matches(" OR ".join(f"w{n}" for n in range(1024)), "w1023")


def test_a_set_of_queries_reports_each_pair_and_no_delete():
    texts = ["酸奶", "-酸奶", '"青禾酸奶" OR after:2030', "面包", "source:a 青禾"]
    batch = Batch(
        [put("a", 1, text="青禾酸奶", source="a"), removal("b", 2), put("c", 3, text="茶")]
    )
    assert Percolator([*map(Query, texts)]).match(batch) == [(0, 0), (1, 2), (2, 0), (4, 0)]
    assert Percolator([]).match(batch) == Percolator([Query("")]).match(Batch([])) == []


def test_a_batch_that_the_indexer_has_seen_matches_the_same(engine):
    batch = segmented([put("a", 2, text="面包"), put("a", 1, text="青禾酸奶"), removal("b", 3)])
    queries = Percolator([*map(Query, ['"青禾酸"', "面包", ""])])
    before = queries.match(batch)
    engine.stage.handle(batch)
    assert queries.match(batch) == before == [(0, 1), (1, 0), (2, 0), (2, 1)]
