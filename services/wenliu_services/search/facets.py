"""Chooses each facet's most frequent values from the shards' counts, and names them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.field_values import MAJOR
from wenliu.engine.index.labels import FACETS, SHORT_PLACES
from wenliu.engine.query.field_counts import COUNT
from wenliu.native.jit import I64
from wenliu.native.rows import sum_rows
from wenliu.storage.connection import Store
from wenliu.storage.outages import OUTAGES
from wenliu.storage.story_aliases import current_stories
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.field_requests import PLACES, counted_names, field_named
from wenliu_services.search.requests import unpacked

# A merged story is counted from its parts that are among this many of the most frequent.
MAX_STORIES = 1000


class Value(NamedTuple):
    text: str
    total: int
    keys: list[list[int]]  # several only for a merged story


class Facets:
    """The facets and the breakdown of one request."""

    def __init__(
        self, request: pb.SearchRequest, ranked: Sequence[shard.RankMatchesResponse], limit: int
    ) -> None:
        self._limit = limit
        self._chosen: dict[str, list[list[int]]] = {}
        self.values: dict[str, list[Value]] = {}

        def counts(at: int) -> I64:
            rows = unpacked(b"".join(answer.counts[at] for answer in ranked)).reshape(-1, COUNT + 1)
            return sum_rows(rows) if len(ranked) > 1 else rows

        for at, name in enumerate(counted_names(request)):
            rows = counts(at)
            if field_named(name) == PLACES:
                rows = _without_short_forms(rows, counts(-1))
            self._chosen[name] = _most_frequent(rows, MAX_STORIES if _is_story(name) else limit)

    def keys(self) -> bytes:
        """Of the values that need their text."""
        keys = [row[:COUNT] for rows in self._chosen.values() for row in rows]
        return np.array(keys, np.int64).tobytes() if keys else b""

    def name(self, described: Sequence[shard.DescribeHitsResponse], store: Store) -> None:
        """Fill `values`. A value has no text only if it was merged away since it was counted."""
        if not self._chosen:
            return
        found = map(max, zip(*(answer.values for answer in described), strict=True))
        for name, rows in self._chosen.items():
            texts = [next(found) for _ in rows]
            if _is_story(name):
                with suppress(*OUTAGES):
                    texts = current_stories(store, texts)
            pairs = zip(texts, rows, strict=True)
            values = [Value(text, row[COUNT], [row[:COUNT]]) for text, row in pairs if text]
            if _is_story(name):
                values = _merged(values)
            self.values[name] = sorted(values, key=lambda v: (-v.total, v.text))[: self._limit]


def _merged(values: list[Value]) -> list[Value]:
    """One for each text."""
    merged: dict[str, Value] = {}
    for text, total, keys in values:
        _, earlier, others = merged.get(text, (text, 0, []))
        merged[text] = Value(text, earlier + total, others + keys)
    return [*merged.values()]


def _is_story(name: str) -> bool:
    return name.lower() == "story"


def _most_frequent(rows: I64, limit: int) -> list[list[int]]:
    """Ties go by key, so that the choice does not depend on segments or shards."""
    if len(rows) > limit:
        counts = rows[:, COUNT]
        rows = rows.compress(counts >= np.partition(counts, -limit)[-limit], axis=0)
        rows = rows.take(np.lexsort((*rows.T[COUNT - 1 :: -1], -rows[:, COUNT]))[:limit], axis=0)
    chosen: list[list[int]] = rows.tolist()
    return chosen


def _without_short_forms(places: I64, short: I64) -> I64:
    """Leave out a name that is mostly a longer one without its suffix, as 浙江 is of 浙江省."""
    # The keys of one name under two kinds of label differ by the difference of the kinds.
    shift = SHORT_PLACES - FACETS["place"]
    shared = np.intersect1d(places[:, MAJOR], short[:, MAJOR] - shift, True, return_indices=True)
    _, own, other = shared
    return np.delete(places, own[2 * short[other, COUNT] > places[own, COUNT]], axis=0)
