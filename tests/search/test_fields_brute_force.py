"""Own fields against plain Python, over merges, deletes and shards."""

import json
import random
from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from tests.search.engine import Engine, search
from tests.search.test_shards import start_shard  # noqa: F401
from wenliu.v1 import search_pb2 as pb

NUMBERS = [-7, -0.5, 0, 3, 3.0, "3", "3.50", 12, 250, 2**53 + 1, 2**53 + 2, str(2**64 + 1)]
TEXTS = ["red", "RED", "blue", "河南", "a b", "a", "x/" * 20 + "1", "x/" * 20 + "2", True, False]
DAYS = ["2023-12-31", "2024-02-29", "2024-03-01", "2024/3/1", "2024-03-31", "2024-04-01"]
NAMES = ["n", "t", "day", "mixed", "o.k"]


@pytest.fixture
def context(context):
    return replace(context, partitions=3)


def random_record(rng):
    def some(values):
        return rng.choice(
            [None, "", rng.choices(values, k=rng.randrange(4)), *rng.sample(values, 5)]
        )

    record = {"n": some(NUMBERS), "t": some(TEXTS), "day": some(DAYS)}
    record |= {"mixed": some(NUMBERS + TEXTS), "o": rng.choice([[{"k": some(NUMBERS)}], {}])}
    return dict(rng.sample(sorted(record.items()), rng.randrange(2, 6)))


def meaning(value):
    """A pair that is equal for equal values, and sorts as they should."""
    if value in DAYS:
        return 0, Decimal(date(*map(int, value.replace("/", "-").split("-"))).toordinal())
    try:
        return 0, Decimal(str(value))
    except ArithmeticError:
        return 1, str(value).lower()


def values_of(record, name):
    value = (record.get("o") or [{}])[0].get("k") if name == "o.k" else record.get(name)
    return [meaning(v) for v in (value if type(value) is list else [value]) if v not in (None, "")]


def random_query(rng, depth=2):
    """Its text, and a test of a document."""
    if depth and rng.random() < 0.6:
        (a, left), (b, right) = random_query(rng, depth - 1), random_query(rng, depth - 1)
        return rng.choice(
            [
                (f"({a} {b})", lambda d: left(d) and right(d)),
                (f"({a} OR {b})", lambda d: left(d) or right(d)),
                (f"({a} -{b})", lambda d: left(d) and not right(d)),
            ]
        )
    name, word = rng.choice(NAMES), rng.choice(["茶", "龙井绿茶", "酒"])
    pool = DAYS if name == "day" else NUMBERS
    low, high = sorted(rng.choices(pool, k=2), key=meaning)
    value = rng.choice(pool + TEXTS)

    def having(test):
        return lambda d: any(v[0] == 0 and test(v) for v in values_of(d["record"], name))

    return rng.choice(
        [
            (f'"{word}"', lambda d: word in d["text"]),
            (f"has:{name}", lambda d: bool(values_of(d["record"], name))),
            (f'{name}:"{value}"', lambda d: meaning(value) in values_of(d["record"], name)),
            (f"{name}:{low}", having(lambda v: v == meaning(low))),
            (f"{name}:{low}..{high}", having(lambda v: meaning(low) <= v <= meaning(high))),
            (f"{name}:..{high}", having(lambda v: v <= meaning(high))),
            (f"{name}:>{low}", having(lambda v: v > meaning(low))),
            (f"{name}:>={low}", having(lambda v: v >= meaning(low))),
            (f"{name}:<{high}", having(lambda v: v < meaning(high))),
        ]
    )


def sort_value(document, name, descending):
    values = values_of(document["record"], name)
    kind = min((kind for kind, _ in values), default=2)
    return kind, (max if descending else min)((v for k, v in values if k == kind), default=0)


def check_order(search, query, matches, name, descending, unfold):
    hits, token, options = [], "", {"sort_by": "-" * descending + name, "unfold": unfold}
    while True:
        page = search(query=query, limit=37, page_token=token, **options)
        hits += [matches[hit.id] for hit in page.hits]
        if not (token := page.next_page_token):
            break
    ordered = sorted(matches.values(), key=lambda d: sort_value(d, name, descending)[0])
    ordered = [
        document
        for kind in range(3)
        for document in sorted(
            (d for d in ordered if sort_value(d, name, descending)[0] == kind),
            key=lambda d: sort_value(d, name, descending),
            reverse=descending,
        )
    ]
    best, group = {}, "id" if unfold else "duplicate_group"
    for document in ordered:
        best.setdefault(document[group], sort_value(document, name, descending))
    shown = [(d[group], sort_value(d, name, descending)) for d in hits]
    assert dict(shown) == best and [value for _, value in shown] == [*best.values()]


def check_row(row, documents, column, columns, named):
    numbers = [
        float(v) for d in documents for kind, v in values_of(d["record"], "mixed") if not kind
    ]
    stats = row.stats[0]
    assert (stats.count, stats.sum) == (len(numbers), pytest.approx(sum(numbers)))
    assert (stats.min, stats.max) == (min(numbers, default=0), max(numbers, default=0))
    assert row.queries[0].count == sum(map(named, documents))
    counts = Counter(v for d in documents for v in set(values_of(d["record"], column)))
    assert {meaning(v.value): v.count for v in row.breakdown} == {v: counts[v] for v in columns}


def check(search, living, rng):
    (query, test), (other, named) = random_query(rng), random_query(rng, 1)
    matches = {id: document for id, document in living.items() if test(document)}
    name, column = rng.choices(NAMES, k=2)
    response = search(
        query=query,
        limit=1000,
        unfold=True,
        facets=[name],
        facet_limit=50,
        histogram="INTERVAL_DAY",
        breakdown=column,
        stats=["mixed"],
        queries=[{"query": other}],
    )
    assert {hit.id for hit in response.hits} == matches.keys(), query
    documents = [*matches.values()]
    counts = Counter(v for d in documents for v in set(values_of(d["record"], name)))
    assert {meaning(v.value): v.count for v in response.facets[0].values} == counts
    columns = {v for d in documents for v in values_of(d["record"], column)}
    check_row(response, documents, column, columns, named)
    by_value, by_time = response.tables
    assert [row.count for row in by_time.rows] == [bucket.count for bucket in response.histogram]
    for row in by_value.rows:
        own = [d for d in documents if meaning(row.value) in values_of(d["record"], name)]
        check_row(row, own, column, columns, named)
    for row in by_time.rows:
        own = [d for d in documents if d["published"][:10] == row.value[:10]]
        check_row(row, own, column, columns, named)
    check_order(search, query, matches, name, rng.random() < 0.5, rng.random() < 0.5)


@pytest.mark.parametrize("seed", range(2))
def test_filters_counts_and_sorts_equal_plain_python(context, start_shard, seed):  # noqa: F811
    rng, engine, living = random.Random(seed), Engine(context), {}
    for step in range(6):
        documents = [
            {
                "id": str(number),
                "text": rng.choice(["茶", "龙井绿茶", "酒", "绿茶和龙井", "酒"]),
                "duplicate_group": f"g{rng.randrange(200)}",
                "published": f"2024-05-0{rng.choice([1, 2, 4])}T06:00:00Z",
                "metadata": json.dumps(random_record(rng)),
            }
            for number in rng.sample(range(300), rng.choice([60, 120]))
        ]
        engine.add(*documents)
        living |= {d["id"]: d | {"record": json.loads(d["metadata"])} for d in documents}
        engine.delete(*(gone := rng.sample(sorted(living), 15)))
        living = {id: document for id, document in living.items() if id not in gone}
        if step % 3 == 1:
            engine.merge()
        for _ in range(10):
            check(engine.search, living, rng)
    *_, (_, index) = [start_shard(f"{number}/3") for number in range(3)]
    for _ in range(20):
        check(lambda **options: search(index, **options), living, rng)
    listed = {field.name: field.count for field in index.list_fields(pb.ListFieldsRequest()).fields}
    counts = {n: sum(bool(values_of(d["record"], n)) for d in living.values()) for n in NAMES}
    assert listed == counts | {"o": counts["o.k"]}
