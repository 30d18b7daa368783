"""The commonest kind of query, which asks for all of its parts, starts from its rarest term."""

import numpy as np

from wenliu.index.loops import loop, wide
from wenliu.index.terms import IN_TITLE
from wenliu.kernels import F32, I64, U16, Records, kernel
from wenliu.query import program as ops
from wenliu.query.machine import prefetch
from wenliu.query.matching import match_set, members
from wenliu.query.phrases import has_run, title_of
from wenliu.query.scoring import gather_payloads
from wenliu.query.views import DENSE, END, START, is_member, open_view

# Of the next document to check, this many cache lines are fetched while one is read.
_LINES_AHEAD = 12


@kernel
def list_candidates(
    table: I64, segment: int, steps: Records, found: I64, units: U16
) -> tuple[U16, bool]:
    """Living documents that may match, and whether they have yet to pass `keep_runs`."""
    rarest = _rarest_term(steps, found)
    if rarest < 0 or (found[rarest, DENSE] >= 0 and len(steps) > 1):
        return members(match_set(table, segment, steps, found, units)), False
    view = open_view(table, segment)
    holders = view.documents[found[rarest, START] : found[rarest, END]]
    documents, payloads = np.empty(len(holders), np.uint16), np.empty(len(holders), np.uint8)
    count = np.uint64(0)
    for document in holders:
        documents[count] = document
        count += np.uint64(is_member(view.alive, document))
    for at in range(len(steps)):
        step = steps[at]
        needed = IN_TITLE if step["flags"] & ops.TITLE else 0xFF
        for term in range(step["first"], step["last"] if step["op"] != ops.AND else 0):
            if count and (term != rarest or needed == IN_TITLE):
                gather_payloads(table, segment, found[term], documents[:count], payloads)
                size, count = count, np.uint64(0)
                for place in range(size):
                    documents[count] = documents[place]
                    count += np.uint64(payloads[place] & needed != 0)
    return documents[:count], True


@kernel
def keep_runs(
    table: I64, segment: int, steps: Records, found: I64, units: U16, documents: U16, scores: F32
) -> int:
    """Move those that hold every run to the front, with their scores, and count them."""
    view, count = open_view(table, segment), np.uint64(len(documents))
    payloads = np.empty(len(documents), np.uint8)
    for at in range(len(steps)):
        step = steps[at]
        if step["op"] != ops.RUN or not count:
            continue
        needed = IN_TITLE if step["flags"] & ops.TITLE else 0xFF
        proven = (step["flags"] & ops.PROVEN) > 0
        if proven:
            gather_payloads(table, segment, found[step["last"]], documents[:count], payloads)
        run, size, count = units[step["begin"] : step["end"]], wide(count), np.uint64(0)
        for place in range(size):
            document = documents[count] = documents[place]
            scores[count] = scores[place]
            if place + 1 < size and not (proven and payloads[place + 1] & needed):
                following = view.unit_bounds[documents[place + 1]]
                for line in range(_LINES_AHEAD):
                    prefetch(view.units, following + 32 * line)
            held = proven and payloads[place] & needed != 0
            if not held:
                text = view.units[view.unit_bounds[document] : view.unit_bounds[document + 1]]
                text = title_of(text) if needed == IN_TITLE else text
                held = has_run(text, run, (step["flags"] & ops.EXACT) > 0)
            count += np.uint64(held)
    return wide(count)


@loop
def _rarest_term(steps: Records, found: I64) -> int:
    """-1 unless every term of every step is needed."""
    rarest, fewest = -1, 1 << 32
    for at in range(len(steps)):
        op, first, last = steps[at]["op"], steps[at]["first"], steps[at]["last"]
        if op == ops.RUN or (op == ops.SOME and last - first == 1):
            for term in range(first, last):
                if found[term, END] - found[term, START] < fewest:
                    rarest, fewest = term, found[term, END] - found[term, START]
        elif op != ops.AND:
            return -1
    return rarest
