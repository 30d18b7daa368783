"""Many queries against each fresh batch, by the same engine as a search and with no Redis."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.query import program as ops
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.matching import match_set, members
from wenliu.engine.query.program import Program, join_programs
from wenliu.engine.query.snapshot import snapshot_of
from wenliu.engine.query.views import END, START, find_terms
from wenliu.native.jit import I64, as_int64, kernel


class QuerySet:
    def __init__(self, queries: Sequence[Query]) -> None:
        self._joined = join_programs([query.program for query in queries]) if queries else None

    def match(self, batch: Batch) -> list[tuple[int, int]]:
        """Each (number of a query, place of a write in the batch) that match. No delete does."""
        if not self._joined or not batch.writes:
            return []
        snapshot = snapshot_of(batch)
        return [divmod(pair, 1 << 16) for pair in _match_each(snapshot.table, *self._joined)]


@kernel
def _match_each(table: I64, program: Program, bounds: I64) -> list[int]:
    found = find_terms(table, program.keys)[0]
    hopeful = np.empty(len(program.steps), np.bool_)
    pairs = []
    for query in range(len(bounds) - 1):
        steps = program.steps[bounds[query] : bounds[query + 1]]
        # Most queries need a term that no document of the batch has.
        top = -1
        for at in range(len(steps)):
            op, first, last = steps[at]["op"], steps[at]["first"], steps[at]["last"]
            top += ops.stack_change(op)
            if op == ops.AND:
                hopeful[top] &= hopeful[top + 1]
            elif op == ops.OR:
                hopeful[top] |= hopeful[top + 1]
            elif ops.SOME <= op <= ops.NEAR:
                held = 0
                for term in range(first, last):
                    held += found[term, START] < found[term, END]
                hopeful[top] = held > 0 if op == ops.SOME else held == last - first
            else:
                hopeful[top] = True
        if hopeful[0]:
            for document in members(match_set(table, as_int64(0), steps, found, program.units)):
                pairs.append(query << 16 | document)
    return pairs
