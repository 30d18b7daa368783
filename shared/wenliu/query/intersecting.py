"""The commonest kind of query, which only asks for all of its parts, starts from its rarest term."""

import numpy as np

from wenliu.index.loops import loop
from wenliu.index.terms import IN_TITLE
from wenliu.kernels import I64, U16, Records, kernel
from wenliu.query import program as ops
from wenliu.query.matching import match_set, members
from wenliu.query.phrases import has_run, title_of
from wenliu.query.scoring import gather_payloads
from wenliu.query.views import DENSE, END, START, is_member, open_view


@kernel
def match_list(table: I64, segment: int, steps: Records, found: I64, units: U16) -> U16:
    """The living documents that match."""
    rarest = _rarest_term(steps, found)
    if rarest < 0 or found[rarest, DENSE] >= 0:
        return members(match_set(table, segment, steps, found, units))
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
    for at in range(len(steps)):
        step = steps[at]
        if step["op"] != ops.RUN or not count:
            continue
        needed = IN_TITLE if step["flags"] & ops.TITLE else 0xFF
        proven = (step["flags"] & ops.PROVEN) > 0
        if proven:
            gather_payloads(table, segment, found[step["last"]], documents[:count], payloads)
        run, size, count = units[step["begin"] : step["end"]], count, np.uint64(0)
        for place in range(size):
            document = documents[count] = documents[place]
            held = proven and payloads[place] & needed != 0
            if not held:
                text = view.units[view.unit_bounds[document] : view.unit_bounds[document + 1]]
                text = title_of(text) if needed == IN_TITLE else text
                held = has_run(text, run, (step["flags"] & ops.EXACT) > 0)
            count += np.uint64(held)
    return documents[:count]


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
