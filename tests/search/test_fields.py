"""Own fields as users write them."""

import json
import random
from dataclasses import replace
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from tests.search.engine import Engine
from wenliu.engine.index.field_values import NUMBER, read_number, to_major, value_keys
from wenliu.engine.index.metadata import HOLDS_FIELDS, MAX_FIELDS, own_values
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.saved_queries import upgraded_query
from wenliu.engine.query.syntax import own_fields_in
from wenliu.errors import InvalidInput
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.document_pb2 import Document


def add(engine, **records):
    engine.add(
        *(
            {"id": id, "text": record.pop("text", "x"), "metadata": json.dumps(record)}
            for id, record in records.items()
        )
    )


def listed(engine, **options):
    engine.follower.refresh()
    return engine.index.list_fields(pb.ListFieldsRequest(**options))


def test_names_and_values_as_people_write_them(engine):
    add(
        engine,
        a={"地区": "河南", "Unit Price": "1,250.50", "sku": "007", "state": "OR", "n": -5},
        b={"地区": " 臺灣 ", "Unit_Price": 9, "sku": 7, "price (usd)": 3, "n": "－６", "ok": True},
        c={"author": {"name": "Li Ming"}, "category": "shoes", "link": "http://a.b/c:d"},
        d={"author.name": "ＬＩ ming", "ok": "TRUE", "size": "<1kg", "n": [[1, None], "n/a"]},
        e={"post": 1234567890123456789, "hash": "9" * 40, "note": "长" * 300 + "a"},
        f={"post": "1234567890123456788", "hash": "9" * 39 + "8", "note": "长" * 300 + "b"},
    )
    for query, expected in {
        "地区:河南": "a",
        "地区：台湾": "b",
        "地区: 河南": "a",
        "地区:(河南 OR 台湾) -地区:河南": "b",
        "unit_price:>1000": "a",
        '"unit price":9.0': "b",
        'metadata."price (usd)":3': "b",
        'has:"price (usd)"': "b",
        "sku:007": "a",
        "sku:7": "b",
        "sku:7..7": "ab",
        "state:OR x": "a",
        "n:-5": "a",
        "n:(-5 OR -6)": "ab",
        "n:-10..-5.5": "b",
        "n:N/A n:1": "d",
        "OK:true": "bd",
        'author.name:"li ming"': "cd",
        "has:author": "c",
        "metadata.category:shoes": "c",
        "link:http://a.b/c:d": "c",
        'size:"<1kg"': "d",
        "post:1234567890123456789": "e",
        "post:>1234567890123456788": "e",
        f"hash:{'9' * 40}": "e",
        f"note:{'长' * 300}b": "f",
        "metadata.later:1": "",
        "x -metadata.later:1 has:(state OR size)": "ad",
    }.items():
        assert engine.found(query) == set(expected), query
    assert engine.ids("has:post", sort_by="post") == ["f", "e"]
    fields = {field.query_name: (field.type, field.count) for field in listed(engine).fields}
    assert fields["Unit_Price"] == ("number", 2) and fields["ok"] == ("boolean", 2)
    assert fields["metadata.category"] == ("text", 1) and fields["author"] == ("object", 1)
    assert all(engine.search(facets=[name]).total == 6 for name in fields)
    assert "write metadata.category" in engine.search("category:shoes").notices[0]


def test_dates_are_periods_in_the_servers_zone_and_sort_among_years(context):
    settings = context.settings.model_copy(update={"timezone": ZoneInfo("Asia/Shanghai")})
    engine = Engine(replace(context, settings=settings))
    dates = [-720, "1900", "2024-2", "2024年2月29日", "2024-02-29T16:30:00Z", "2024/3/1 8:00"]
    dates += ["2024-03-31 23:59:59.5", "2025", "9999-12-31", "unknown", None]
    add(engine, **{id: {"date": date} for id, date in zip("abcdefghijk", dates, strict=True)})
    for query, expected in {
        "..1900": "ab",
        ">=2024-03": "efghi",
        ">2024-03": "hi",
        "<2024-03-01": "abcd",
        "2024-03-01": "ef",
        "2024-02": "cd",
        '"2024-02"': "c",
        "2024-02-01": "",
        "2024": "cdefg",
        "2024-03-01T00:30..2024-03-01T00:00:00Z": "ef",
        "2025..9999-12-31": "hi",
    }.items():
        assert engine.found(f"date:{query}") == set(expected), query
    assert "".join(engine.ids(sort_by="date")) == "abcdefghijk"
    assert "".join(engine.ids(sort_by="-date")) == "ihgfedcbajk"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "a brnad:x"}, r"did you mean brand\? .*brnad\\:x\. .*metadata\.brnad"),
        ({"query": "Brands: x"}, "did you mean brand"),
        ({"query": "品排:小米"}, "did you mean 品牌"),
        ({"query": "小米 -渠道：微博"}, "no field 渠道"),
        ({"query": "价格：>5"}, "no field 价格"),
        ({"query": "name:x"}, "did you mean maker.name"),
        ({"query": "published:>2024"}, "use after:"),
        ({"filter": "has:colour"}, "no field colour; there are"),
        ({"facets": ["brnad"]}, "did you mean brand"),
        ({"sort_by": "-prize"}, "did you mean price"),
        ({"sort_by": "title"}, "title cannot be counted or sorted by"),
        ({"stats": ["prize"]}, "did you mean price"),
        ({"breakdown": "prize"}, "did you mean price"),
        ({"queries": [{"query": "prize:1"}]}, "did you mean price"),
        ({"query": "price:>cheap"}, "needs numbers or dates"),
        ({"query": "price:9..1"}, "ends before"),
        ({"query": "brand:x*"}, "matched whole"),
        ({"query": "sentiment:bad"}, "negative, neutral or positive"),
        ({"sort_by": "price", "sort": "SORT_NEWEST"}, "either"),
    ],
)
def test_a_mistake_is_an_error_that_helps(engine, options, message):
    add(engine, a={"brand": "x", "品牌": "小米", "price": 1, "maker": {"name": "x"}})
    with pytest.raises(InvalidInput, match=message):
        engine.search(**options)
    if options.keys() <= {"query", "filter"}:
        with pytest.raises(InvalidInput, match=message):
            engine.export(**options)


def test_times_addresses_and_headlines_stay_text(engine):
    texts = ["12:30", "下午3:30", "https://a.cn/b:c", "a.com:8080/x", "std::vector", "mailto:a@b.c"]
    texts += [
        "外交部：坚决反对",
        "专家：“油价”：将下降",
        "Star Wars: A New Hope",
        "注意：",
        "re\\:x",
    ]
    add(engine, **{str(n): {"text": text, "q1": n} for n, text in enumerate(texts)})
    for n, text in enumerate(texts):
        assert engine.ids(text) == [d.id for d in engine.export(text)] == [str(n)], text
    assert engine.search("外交部：反对").notices == [
        "外交部 is no field, so it was searched as text"
    ]
    assert engine.ids("q1:3") == ["3"]
    assert sorted(engine.pages("专家：油价 OR 注意：", limit=1)) == [["7"], ["9"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("brand:x -外交部：回应", "brand\\:x -外交部\\：回应"),
        (
            '(has:a OR sentiment:b) "c d":e f:"g h"',
            '(has\\:a OR sentiment\\:b) "c d"\\:e f\\:"g h"',
        ),
        ("id:urn:a:b source:(a:b OR (c:d)) e:f", "id:urn:a:b source:(a:b OR (c:d)) e\\:f"),
        ("source:sentiment:x title:sentiment:x", 'source:"sentiment:x" title:sentiment\\:x'),
        ('neckl* source:a* "b:c*" 12:30 http://a.b', 'neckl*\\ source:a* "b:c*" 12:30 http://a.b'),
    ],
)
def test_a_query_of_format_1_keeps_its_meaning(old, new):
    assert upgraded_query(old) == upgraded_query(new) == new
    assert own_fields_in(new, UTC) == ([], set())


def test_an_escaped_colon_is_the_same_text():
    for text in "brand:x1 y", "外交部：坚决反对", "下午3:30":
        escaped = Query(text.replace(":", "\\:").replace("：", "\\："))
        plain = Query(f"title:({text})")
        assert escaped.program.keys.tolist() == plain.program.keys.tolist()


def test_ever_new_keys_cost_only_their_values(engine):
    add(engine, **{str(n): {"seen": {f"u{n}-{k}": k for k in range(20)}} for n in range(300)})
    add(engine, wide={f"k{n}": n for n in range(MAX_FIELDS + 1)} | {"x" * 201: 1})
    engine.merge()
    assert engine.ids("seen.u299-19:19") == ["299"] and engine.ids("k999:999") == ["wide"]
    assert not engine.ids("has:metadata.k1000")
    response = listed(engine, names=["seen.u7-7", "none"])
    assert response.more and response.fields[0].name == "seen"
    assert "seen.u7-7" in [field.name for field in response.fields] and len(response.fields) < 1002
    cores = [reader.core for reader in engine.follower.snapshot(range(engine.partitions)).readers]
    assert sum(array.nbytes for core in cores for array in core.segment.fields) < 100 * 7300


def leaves(name, value):
    if isinstance(value, list):
        return [leaf for item in value for leaf in leaves(name, item)]
    if isinstance(value, dict):
        inner = [leaf for key, item in value.items() for leaf in leaves(f"{name}.{key}", item)]
        return inner + [(name, HOLDS_FIELDS)] * bool(inner)
    text = value.strip() if isinstance(value, str) else json.dumps(value)
    return [(name, text)] if text and value is not None else []


def test_the_scanner_reads_what_a_json_parser_does_and_survives_anything_else():
    rng = random.Random(1)
    words = ["a", "b", "null", "", "河南", '"{[', "\\", "x\n, y: ", "𠮷", " é"]

    def value(depth):
        if not depth or rng.random() < 0.4:
            return rng.choice([*words, None, True, False, -1.5e-30, 0, 2**70])
        items = {rng.choice(words): value(depth - 1) for _ in range(rng.randrange(4))}
        return items if rng.random() < 0.6 else [*items.values()]

    records = [{word: value(3) for word in rng.sample(words, 3)} for _ in range(300)]
    texts = [json.dumps(r, ensure_ascii=n % 2, indent=n % 3 or None) for n, r in enumerate(records)]
    own = own_values([Document(metadata=text) for text in texts])
    found = [(d, own.names[n], own.texts[t]) for d, n, t in zip(*own[:3], strict=True)]
    assert found == [
        (d, *leaf) for d, r in enumerate(records) for key in r for leaf in leaves(key, r[key])
    ]
    broken = ["".join(rng.choices('{}[]",:a1 ', k=rng.randrange(30))) for _ in range(500)]
    assert own_values([Document(metadata=text) for text in broken]).owners.max() < 500


def test_the_quick_path_for_numbers_agrees_with_the_full_one():
    rng = random.Random(1)
    texts = ["".join(rng.choices("-.00123456789", k=rng.randint(1, 17))) for _ in range(3000)]
    for text, key in zip(texts, value_keys(texts).tolist(), strict=True):
        if number := read_number(text):
            assert key == [number.type, to_major(number.position), number.minor], text
        else:
            assert key[0] != NUMBER, text


def test_sentiment_is_a_label(engine):
    moods = {"a": "negative", "b": "negative", "c": "positive", "d": ""}
    engine.add(*({"id": id, "sentiment": mood, "source": "s"} for id, mood in moods.items()))
    assert engine.found("sentiment:Negative") == {"a", "b"} and engine.ids("-has:sentiment") == [
        "d"
    ]
    (row,) = engine.search(facets=["source"], breakdown="sentiment").tables[0].rows
    assert [(v.value, v.count) for v in row.breakdown] == [("negative", 2), ("positive", 1)]


def test_searched_fields_find_and_weigh_and_survive_a_restart(engine):
    def configure(settings):
        settings.searched.update({"Authors": 5, "tags": 1})

    engine.context.collections.change("", configure)
    add(
        engine,
        by={"text": "黄金时代", "authors": ["王小波", "Mary Ann"], "publisher": "花城"},
        tagged={"text": "白银时代", "tags": ["王小波", "Ann", "Lee"]},
        neither={"text": "青铜时代", "publisher": "王小波"},
    )
    for _ in range(2):
        assert engine.ids("王小波") == ["by", "tagged"]
        assert engine.ids('黄金 "mary ann"') == ["by"]
        assert not engine.ids('"ann lee" OR "时代王小波" OR title:王小波 OR 花城')
        engine.merge()
        engine.restart_search()
    assert "needs the whole value" in engine.search("authors:mary").notices[0]
    assert engine.search("王小波", with_text=True).hits[0].document.text == "黄金时代"
    assert {f.name: f.weight for f in listed(engine).fields} == {
        "authors": 5,
        "tags": 1,
        "publisher": 0,
    }
