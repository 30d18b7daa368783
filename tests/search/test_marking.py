import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.query import marking
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.marking import MAX_HIGHLIGHTS, find_marks
from wenliu.native.deadlines import TimeLimit


def spans(query, text, **options):
    marks, _ = find_marks(phrases_of(Query(query, **options)), Unfolded.of(["", text]), join=True)
    return [(start, end) for start, end, _ in marks.tolist()]


@settings(deadline=None)
@given(st.lists(st.text("哈啊", min_size=1, max_size=6), min_size=1, max_size=3), st.text("哈啊"))
def test_marks_cover_every_occurrence_and_nothing_else(phrases, text):
    covered = {
        at
        for phrase in phrases
        for start in range(len(text))
        if text.startswith(phrase, start)
        for at in range(start, start + len(phrase))
    }
    marks = spans(" ".join(f'"{phrase}"' for phrase in phrases), text)
    assert [at for mark in marks for at in range(*mark)] == sorted(covered)


@settings(deadline=None)
@given(
    st.lists(
        st.sampled_from(["北京", "大学", "京", "。", " runs ", "overrun ", "ﬁ "]), max_size=80
    ),
    st.sampled_from(["北京大学", "running", '"runs overrun"', "京大 fi"]),
    st.booleans(),
)
def test_a_text_in_pieces_gets_the_marks_of_the_whole(words, query, match_any):
    whole = spans(query, "".join(words), match_any=match_any)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marking, "PIECE", 16)
        assert spans(query, "".join(words), match_any=match_any) == whole


@settings(deadline=None, max_examples=300)
@given(
    st.lists(st.text("北京東东大学。 -%.+#3cﬁかｶﾞが😀\u200b\u0301", max_size=40), max_size=4),
    st.sampled_from(["北京", "东京 大", '"京 大"', "が", "か京", "😀", "%", "+ 学", "title:京"]),
    st.booleans(),
)
def test_excerpts_get_the_marks_of_the_whole(texts, query, match_any):
    phrases, texts = phrases_of(Query(query, match_any=match_any)), Unfolded.of(texts)
    found = [part.tolist() for part in find_marks(phrases, texts, join=True)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marking, "_FEW_CHARACTERS", 0)
        assert [part.tolist() for part in find_marks(phrases, texts, join=True)] == found


def test_a_stem_that_is_known_is_the_one_that_was_computed(monkeypatch):
    monkeypatch.setattr(marking, "_known_stems", np.zeros((2, 2), np.int64))
    for _ in range(2):
        assert spans("running", "run ran runs cats running") == [(0, 3), (8, 12), (18, 25)]


@pytest.mark.parametrize(("ending", "marks"), [("哈", [(0, 1_300_000)]), ("啊", [])])
def test_a_long_phrase_in_a_long_repetition(ending, marks):
    """Comparing it at each place would take 20 billion steps."""
    spans("哈", "哈")
    with TimeLimit(20):
        assert spans(f'"{"哈" * 15_999}{ending}"', "哈" * 1_300_000) == marks


def test_a_long_text_has_its_first_marks_and_takes_little_memory():
    text = "茶叶 green tea。" * 10 + "其他的话 other words。" * 200_000 + "茶叶。" * 500
    spans("tea", "tea")
    texts = Unfolded.of(["", text])
    tracemalloc.start()
    try:
        marks, _ = find_marks(phrases_of(Query("茶叶 tea")), texts, join=True)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
    assert len(marks) == MAX_HIGHLIGHTS
    assert {text[start:end] for start, end, _ in marks} == {"茶叶", "tea"}
