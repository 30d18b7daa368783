"""A segment with as many documents as 16-bit document ids allow."""

import json

from tests.search.engine import put, segmented
from wenliu.engine.index.postings import MAX_DOCUMENTS
from wenliu.v1 import search_pb2 as pb

LAST = MAX_DOCUMENTS - 1
# Each word is in the documents whose distance from the last is a multiple of its period.
PERIODS = {"市场": 1, "酸奶": 2, "价格": 5, "fox": 7, "银行": 64, "青禾": 1000, "考试": LAST}
QUERIES = {
    **{word: lambda has, word=word: word in has for word in PERIODS},
    "": lambda has: True,
    "title:市场": lambda has: "fox" in has,
    "酸奶 价格": lambda has: has >= {"酸奶", "价格"},
    "青禾 fox 市场": lambda has: has >= {"青禾", "fox"},
    "银行 OR fox OR 考试": lambda has: has & {"银行", "fox", "考试"},
    "市场 -酸奶": lambda has: "酸奶" not in has,
    '"市场酸奶"': lambda has: "酸奶" in has,
    '"市场 价格"~2': lambda has: "价格" in has,
    "价格 source:even": lambda has: has >= {"价格", "酸奶"},
}


def test_every_kind_of_query_reaches_the_last_document(engine):
    words = [
        [word for word, period in PERIODS.items() if (LAST - number) % period == 0]
        for number in range(MAX_DOCUMENTS)
    ]
    writes = [
        put(
            str(number),
            1,
            title="市场" * ("fox" in own),
            text="".join(own),
            source="odd" if number % 2 else "even",
        )
        for number, own in enumerate(words)
    ]
    engine.stage.handle(segmented(writes))
    for query, holds in QUERIES.items():
        expected = {str(number) for number, own in enumerate(words) if holds(set(own))}
        for options in {}, {"scoring": pb.SCORING_TFIDF}, {"sort": pb.SORT_NEWEST}:
            response = engine.search(query, facets=["source"], **options)
            assert response.total == len(expected), query
            assert sum(value.count for value in response.facets[0].values) == len(expected), query
            found = {hit.id for hit in response.hits}
            assert found <= expected and len(found) == min(10, len(expected)), query
        assert engine.ids(query, limit=10, skip_total=True) == engine.ids(query)[:10], query
    assert engine.found("考试") == {"0", str(LAST)}


def test_a_field_may_differ_in_every_document(engine):
    """`serial` has one value in each document, and `pair` has more values than 16 bits count."""
    fields = ({"serial": n, "pair": [n, -min(n, LAST - 1) - 1]} for n in range(MAX_DOCUMENTS))
    writes = [put(str(n), 1, text="市场", metadata=json.dumps(own)) for n, own in enumerate(fields)]
    engine.stage.handle(segmented(writes))
    last = [str(LAST), str(LAST - 1)]
    for name in "serial", "pair":
        assert engine.ids("市场", sort_by=f"-{name}", limit=2) == last
        assert engine.search(f"市场 {name}:>=2", limit=0).total == MAX_DOCUMENTS - 2
    serials, pairs = engine.search(f"serial:>={LAST - 1}", facets=["serial", "pair"]).facets
    assert {one.value: one.count for one in serials.values} == dict.fromkeys(last, 1)
    assert {one.value: one.count for one in pairs.values} == {
        **dict.fromkeys(last, 1),
        f"-{LAST}": 2,
    }
