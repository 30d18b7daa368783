"""Matches saved queries whose meaning moves: with the clock, or with the words of each batch."""

import time
from collections.abc import Sequence
from dataclasses import replace

from wenliu.core.batch import Batch
from wenliu.engine.expansion.lexicon import Lexicon
from wenliu.engine.expansion.prefixes import with_words
from wenliu.engine.expansion.rewriter import Rewriter, findings_of
from wenliu.engine.index.batch_segment import index_for_matching
from wenliu.engine.query.compiler import Query
from wenliu_services.alerts.percolator import Percolator

# Relative times are resolved again this often.
TICK_SECONDS = 5


class ExpandingPercolator:
    def __init__(self, queries: Sequence[Query]) -> None:
        found = map(findings_of, queries)
        moves = [bool(own.prefixes or own.is_relative) for own in found]
        self._fixed = [number for number, moving in enumerate(moves) if not moving]
        self._moving = [number for number, moving in enumerate(moves) if moving]
        self._percolator = Percolator([queries[number] for number in self._fixed])
        self._at_tick = -1, [queries[number] for number in self._moving]

    def match(self, batch: Batch) -> list[tuple[int, int]]:
        """As `Percolator.match`."""
        pairs = [(self._fixed[query], write) for query, write in self._percolator.match(batch)]
        if not self._moving or not batch.writes:
            return pairs
        queries = self._resolved()
        if any(findings_of(query).prefixes for query in queries):
            lexicon = Lexicon.of_texts(index_for_matching(batch).folded)
            queries = [with_words(query, lexicon) for query in queries]
        pairs += ((self._moving[query], write) for query, write in Percolator(queries).match(batch))
        return pairs

    def _resolved(self) -> list[Query]:
        tick, queries = self._at_tick
        if tick != (now := int(time.time() // TICK_SECONDS) * TICK_SECONDS * 1000):
            queries = [_at(query, now) for query in queries]
            self._at_tick = now, queries
        return queries


def _at(query: Query, now: int) -> Query:
    if isinstance(query.rewrite, Rewriter) and query.rewrite.findings.is_relative:
        return query.rewritten(replace(query.rewrite, now=now))
    return query
