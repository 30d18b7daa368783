"""Whatever is skipped, a short page is the head of the order of all matches."""

import random

import numpy as np
import pytest

from tests.search.engine import put, segmented
from wenliu.engine.index.segment import build_segment
from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.scoring import FIRST_TERM
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader, forward_index
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import InvalidInput

WORDS = ["市场", "酸奶", "价格", "银行", "者", "fox", "利率", "球队", "青禾", "天气", "考试"]
QUERIES = [
    *WORDS,
    *("酸奶 价格", "市场 酸奶", "青禾 天气", "市场者", "市场 酸奶 价格 fox", "title:市场 酸奶"),
    *('"市场酸奶"', '"酸奶价格" 市场', "酸奶 OR 考试", "酸奶 -价格", "考试 OR source:a"),
    " ".join(WORDS[:3] * 4),
]
SIZES = 6000, 700, 40


@pytest.fixture(scope="module")
def segments():
    chance = random.Random(0)

    def text(most):
        words = chance.choices(WORDS, [0.5**n for n in range(11)], k=chance.randrange(most))
        return "".join(word + chance.choice(["", "，", "，", "，", "。的的的，"]) for word in words)

    def segment(size):
        writes = [
            put(
                f"{size}-{n}",
                1,
                title=text(3),
                text=text(chance.choice([5, 20, 80])),
                source=chance.choice("ab"),
                spam=chance.random() < 0.1,
                duplicate_group=f"g{chance.randrange(5)}" if n % 3 == 0 else "",
            )
            for n in range(size)
        ]
        batch = segmented(writes)
        _, tokens, built = build_segment(batch, {})
        forward = forward_index(tokens)
        return SegmentCore(built, forward)

    return [*map(segment, SIZES)]


@pytest.mark.parametrize("live, boosted", [(1, 0), (0.7, 0.01), (0.05, 1)])
@pytest.mark.parametrize("options", [{}, {"cosine": True}, {"collapse": False}])
def test_the_top_is_that_of_all_matches(segments, live, boosted, options):
    chance = np.random.default_rng(0)

    def reader(core):
        lives, links, weights = chance.random((3, core.segment.size), np.float32)
        return SegmentReader(core, lives < live, 1 + weights * (links < boosted) / 4)

    snapshot = Snapshot([*map(reader, segments)])
    for text in QUERIES:
        # A list with room for every document never has a threshold.
        everything, total, _ = snapshot.rank(Query(text), sum(SIZES), **options)
        assert total or live < 0.5, text
        for depth in 1, 11, 150:
            head = everything[: depth * CANDIDATE.itemsize]
            assert snapshot.rank(Query(text), depth, **options)[:2] == (head, total), text
            best, at_least, _ = snapshot.rank(Query(text), depth, total=False, **options)
            assert best == head and at_least <= total, text


@pytest.mark.parametrize("value", [-(1 << 63), -1, 0, 1, (1 << 63) - 1])
def test_statistics_of_a_damaged_page_token_are_refused_or_only_spoil_the_order(segments, value):
    snapshot = Snapshot(
        [SegmentReader(one, np.ones(one.segment.size, np.bool_)) for one in segments]
    )
    for query in map(Query, QUERIES):
        _, total, own = snapshot.rank(query, 0)
        for place in range(len(own) // 8):
            statistics = np.frombuffer(own, np.int64).copy()
            statistics[place] = value
            try:
                assert snapshot.rank(query, 10, statistics=statistics.tobytes())[1] == total
            except InvalidInput:
                assert value not in (0, 1) or place < FIRST_TERM
            else:
                assert value >= 0
