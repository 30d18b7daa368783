from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.passages import best_passages, sentences

FILLER = "今天的天气很好，大家都出门散步了。" * 30


def test_sentences_end_where_a_reader_ends_them():
    expected = ["Dr. Li of the U.S. paid $3.50.", "“Why?”", "他说：“好。”", "See a.com now", "End"]
    text = "{} {} {}{}\n\n{}".format(*expected)
    assert [text[start:end] for start, end in sentences(text, 100)] == expected


def test_the_best_passage_has_the_most_of_the_question(engine):
    best, second = "𠮷特斯拉召回了一批汽车。", "特斯拉的股价下跌。"
    text = FILLER + second + FILLER + best + FILLER
    engine.add(long=text)
    for query, match in ("特斯拉 召回", "MATCH_ALL"), ("Tesla recall", "MATCH_MEANING"):
        (hit,) = engine.search(query, match=match, passages=5, passage_length=60).hits
        assert [one.start for one in hit.passages] == [text.index(best), text.index(second)]
        assert all(one.text == text[one.start : one.end] for one in hit.passages)
        assert all(one.text.endswith("。") for one in hit.passages)
    assert engine.search(passages=3).hits[0].passages[0].start == 0


@settings(max_examples=60, deadline=None)
@given(st.text("茶叶水ab 。.，\nA𠮷", max_size=300), st.integers(1, 5), st.integers(20, 60))
def test_passages_are_bounded_and_apart(text, count, length):
    passages = best_passages(text, phrases_of(Query("茶 OR ab")), None, count, length)
    assert bool(passages) == bool(text.strip()) and len(passages) <= count
    assert all(0 < len(p.text) <= length and p.text == text[p.start : p.end] for p in passages)
    assert all(a.end <= b.start for a, b in pairwise(sorted(passages, key=lambda p: p.start)))
    assert ("茶" in text) <= any(passage.score for passage in passages)
