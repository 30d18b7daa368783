"""Any writes, merges and restarts, and any query: the matches are those of a plain scan."""

import itertools
import random
import re

import pytest
import Stemmer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.search.engine import Engine, put, removal
from wenliu.core.batch import Batch
from wenliu.core.text.folding import fold_text
from wenliu.engine.query.compiler import Query
from wenliu.errors import InvalidInput
from wenliu_services.alerts.percolator import Percolator
from wenliu_services.indexer import state

stem = Stemmer.Stemmer("english").stemWord
WORDS = ["北", "京", "大学", "學", "北京大学", "𠮷", "😀", "run", "runs", " Running ", "7", " c++ "]
GAPS = [" ", "，", "-", "\n", "\u200b"]
_WORD = r"[a-z]+(?:\+\+)?|\d+"


def tokens(text):
    found, broken = [], False
    for token in re.findall(rf"{_WORD}|[^\s-]", fold_text(text)):
        if token == ",":
            broken = True
            continue
        if broken and found and not (re.match(_WORD, token) and re.match(_WORD, found[-1])):
            found.append(",")
        found.append(token)
        broken = False
    return found


def places(run, field):
    return [at for at in range(len(field)) if field[at : at + len(run)] == run]


def near(runs, field, slop):
    def size(part):
        return sum(token != "," for token in part)

    for starts in itertools.product(*(places(run, field) for run in runs)):
        end = max(start + len(run) for start, run in zip(starts, runs, strict=True))
        used = [at + n for at, run in zip(starts, runs, strict=True) for n in range(len(run))]
        apart = len(set(used)) == len(used)
        if apart and size(field[min(starts) : end]) - sum(map(size, runs)) <= slop:
            return True
    return False


def text_leaf(text, form, in_title):
    written = "title:" * in_title + form.format(text)
    query = Query(written)
    # How unquoted text is split is the model's choice. What follows from the split is checked.
    runs = [tokens(query.text_of(run)) for _, run in query.scoring_phrases()]
    assert [t for run in runs for t in run if t != ","] == [t for t in tokens(text) if t != ","]

    def holds(document):
        fields = [tokens(document.title), *([] if in_title else [tokens(document.text)])]
        if "~" in form:
            return any(near(runs, field, int(form[-1])) for field in fields)
        if '"' in form:
            return any(places(tokens(text), field) for field in fields)
        stemmed = [[*map(stem, field)] for field in fields]
        return all(any(places([*map(stem, run)], field) for field in stemmed) for run in runs)

    return written, holds


def joined(children, operator):
    texts, checks = zip(*children, strict=True)
    rule = any if operator == " OR " else all
    return f"({operator.join(texts)})", lambda d: rule(check(d) for check in checks)


texts = st.lists(st.sampled_from(WORDS + GAPS), max_size=14).map("".join)
phrases = st.builds(
    lambda first, rest: first + "".join(rest),
    st.sampled_from(WORDS),
    st.lists(st.sampled_from([*WORDS, " ", "，"]), max_size=3),
)
leaves = st.one_of(
    st.builds(
        text_leaf, phrases, st.sampled_from(["({})", '"{}"', '"{}"~0', '"{}"~3']), st.booleans()
    ),
    st.sampled_from("ab").map(lambda name: (f"source:{name}", lambda d: d.source == name)),
    st.just(("after:2021", lambda d: d.published > "2021")),
)
queries = st.recursive(
    leaves,
    lambda inner: st.one_of(
        inner.map(lambda child: (f"NOT {child[0]}", lambda d: not child[1](d))),
        st.builds(
            joined, st.lists(inner, min_size=2, max_size=3), st.sampled_from([" ", " OR ", " AND "])
        ),
    ),
    max_leaves=5,
)
ids = st.sampled_from("abcdefghijkl")
# Versions come in any order, and come again.
versions = st.integers(1, 30)
writes = st.one_of(
    st.builds(
        put,
        ids,
        versions,
        st.booleans(),
        title=texts,
        text=texts,
        source=st.sampled_from("ab"),
        published=st.sampled_from(["2020-06-01T00:00:00Z", "2022-06-01T00:00:00Z"]),
    ),
    st.builds(removal, ids, versions),
)
batches = st.lists(writes, min_size=1, max_size=6)
steps = st.one_of(batches, batches, st.sampled_from(["merge", "look", "restart"]))


def remember(model, write):
    old = model.get(write.document.id)
    relabels = old and old.version == write.version and write.reprocess and not old.delete
    if not old or write.version > old.version or relabels:
        model[write.document.id] = write


def check(engine, model, queries):
    living = [write.document for write in model.values() if not write.delete]
    percolated = Percolator([Query(text) for text, _ in queries]).match(Batch.of(living))
    for number, (text, holds) in enumerate(queries):
        expected = {document.id for document in living if holds(document)}
        assert engine.search(text, limit=0).total == len(expected), text
        assert {document.id for document in engine.export(text)} == expected, text
        assert {living[place].id for query, place in percolated if query == number} == expected
        assert len(expected) > 1000 or engine.found(text) == expected
    assert {d.id: d for d in engine.export()} == {d.id: d for d in living}


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(steps, min_size=4, max_size=12), st.lists(queries, min_size=3, max_size=6))
def test_any_history(context, history, asked):
    context.store.flushall()
    engine, model = Engine(context), {}
    for step in history:
        if step == "merge":
            engine.merge()
        elif step == "look":
            engine.search()
        elif step == "restart":
            engine.restart_search()
        else:
            # The same version is never both a delete and a document.
            step = [w for w in step if w.delete == (w.version % 4 == 0)]
            engine.write(*step)
            for write in step:
                remember(model, write)
    check(engine, model, asked)


@pytest.mark.parametrize("compress_from", [0, 1 << 40])
def test_segments_large_enough_for_dense_rows(engine, monkeypatch, compress_from):
    monkeypatch.setattr(state, "COMPRESS_POSTINGS", compress_from)
    chance, model = random.Random(compress_from), {}

    def text(most):
        return "".join(chance.choices(WORDS + GAPS, k=chance.randrange(most)))

    for first in range(1, 2400, 200):
        batch = [
            put(
                str(chance.randrange(4000)),
                version,
                title=text(5),
                text=text(200 if version % 50 == 0 else 20),
            )
            for version in range(first, first + 200)
        ]
        engine.write(*batch)
        engine.merge()
        engine.search()
        for write in batch:
            remember(model, write)
    assert any(
        len(reader.core.derived.dense_terms) for reader in engine.follower.snapshot([0]).readers
    )
    leaves = [
        text_leaf("".join(chance.choices(WORDS, k=size)), form, in_title)
        for size, form, in_title in [
            (1, "({})", True),
            (2, '"{}"', False),
            (3, "({})", False),
            (2, '"{}"~3', False),
        ]
    ]
    check(engine, model, [*leaves, joined(leaves[:2], " "), joined(leaves[1:], " OR ")])


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            [*'"()（）-~:：“”「」 ,.#+5', "OR", "NOT", "title:", "after:", "is:", *WORDS]
        )
        | st.text(max_size=2),
        max_size=12,
    ).map("".join),
    st.booleans(),
)
def test_any_text_is_a_query_or_a_clear_error(text, match_any):
    try:
        query = Query(text, match_any=match_any)
    except InvalidInput as error:
        assert "at character" in str(error) and not match_any
    else:
        batch = Batch([put("a", 1, text=text), put("b", 1)])
        assert set(Percolator([query]).match(batch)) <= {(0, 0), (0, 1)}
        assert isinstance(query.understood(), str)
