"""Matches many saved queries against each new batch, with the search engine and no Redis."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.query import program as ops
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.matching import match_set, set_bits
from wenliu.engine.query.program import Program, join_programs
from wenliu.engine.query.snapshot import snapshot_of
from wenliu.engine.query.term_dictionary import END, START, find_terms
from wenliu.native.jit import I64, as_int64, kernel


class Percolator:
    def __init__(self, queries: Sequence[Query]) -> None:
        self._joined = join_programs([query.program for query in queries]) if queries else None

    def match(self, batch: Batch) -> list[tuple[int, int]]:
        """The (query index, write index) of each match. A delete never matches."""
        if not self._joined or not batch.writes:
            return []
        snapshot = snapshot_of(batch)
        return [divmod(pair, 1 << 16) for pair in _match_each(snapshot.table, *self._joined)]


@kernel
def _match_each(table: I64, program: Program, bounds: I64) -> list[int]:
    """Each match as `query << 16 | document`. `table` has one segment.

    Query `q` is the steps `bounds[q]` to `bounds[q + 1]`. Each is first evaluated on booleans, by
    whether its terms occur in the segment at all, which rules out most queries.
    """
    infos = find_terms(table, program.keys)[0]
    may_match = np.empty(len(program.steps), np.bool_)
    pairs = []
    for query in range(len(bounds) - 1):
        steps = program.steps[bounds[query] : bounds[query + 1]]
        top = -1
        for at in range(len(steps)):
            op, first, last = steps[at]["op"], steps[at]["first"], steps[at]["last"]
            top += ops.stack_change(op)
            if op == ops.AND:
                may_match[top] &= may_match[top + 1]
            elif op == ops.OR:
                may_match[top] |= may_match[top + 1]
            elif ops.ANY_TERM <= op <= ops.NEAR:
                present = 0
                for term in range(first, last):
                    present += infos[term, START] < infos[term, END]
                may_match[top] = present > 0 if op == ops.ANY_TERM else present == last - first
            else:
                may_match[top] = True
        if may_match[0]:
            for document in set_bits(match_set(table, as_int64(0), steps, infos, program.codes)):
                pairs.append(query << 16 | document)
    return pairs
