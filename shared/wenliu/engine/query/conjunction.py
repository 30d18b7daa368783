"""The commonest kind of query, which asks for all of its parts, starts from its rarest term."""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE
from wenliu.engine.query import program as ops
from wenliu.engine.query.phrases import has_run, title_of
from wenliu.engine.query.scoring import Known, gather_payloads
from wenliu.engine.query.selecting import SPARE, list_reaching
from wenliu.engine.query.views import END, START, is_member, open_view
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I64, U16, Records, as_int64, kernel, loop
from wenliu.native.memory import reused_scratch

# Of the next document to check, this many cache lines are fetched while one is read.
_LINES_AHEAD = 12


@kernel
def intersect(
    table: I64, segment: int, steps: Records, found: I64, lead: int, into: U16, known: Known
) -> tuple[int, int]:
    """Write the living holders of `lead` that have every term. They have yet to pass `keep_runs`.

    Returns how many they are, and of how many terms their payloads are known.
    """
    view, start, end = open_view(table, segment), found[lead, START], found[lead, END]
    documents, own = view.documents[start:end], view.payloads[start:end]
    for at in range(len(documents)):
        into[at], known.payloads[at] = documents[at], own[at]
    known.starts[0], terms, count = start, 1, len(documents)
    payloads, places = reused_scratch(count, np.uint8), reused_scratch(count + SPARE, np.uint16)
    for at in range(len(steps)):
        step = steps[at]
        least = np.uint8(IN_TITLE if step["flags"] & ops.TITLE else 1)
        for term in range(step["first"], step["last"] if step["op"] != ops.AND else 0):
            if count and (term != lead or least == IN_TITLE):
                gather_payloads(table, segment, found[term], into[:count], payloads)
                shift = np.uint64(0)
                if terms < len(known.starts):
                    known.starts[terms], shift = found[term, START], np.uint64(1 << 8 * terms)
                    terms += 1
                count = list_reaching(payloads[:count], least, places)
                for kept in range(count):
                    place = places[kept]
                    into[kept] = into[place]
                    known.payloads[kept] = known.payloads[place] + payloads[place] * shift
    if view.living < len(view.stamps):
        size, count = count, 0
        for at in range(size):
            into[count], known.payloads[count] = into[at], known.payloads[at]
            count += is_member(view.alive, into[at])
    return count, terms


@kernel
def keep_runs(
    table: I64, segment: int, steps: Records, found: I64, units: U16, documents: U16, scores: F32
) -> int:
    """Move those that hold every run to the front, with their scores, and count them."""
    view, count = open_view(table, segment), np.uint64(len(documents))
    payloads = reused_scratch(len(documents), np.uint8)
    for at in range(len(steps)):
        step = steps[at]
        if step["op"] != ops.RUN or not count:
            continue
        needed = IN_TITLE if step["flags"] & ops.TITLE else 0xFF
        proven = (step["flags"] & ops.PROVEN) > 0
        if proven:
            gather_payloads(table, segment, found[step["last"]], documents[:count], payloads)
        for document in documents[:count]:
            prefetch(view.unit_bounds, document)
        run, size, count = units[step["begin"] : step["end"]], as_int64(count), np.uint64(0)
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
    return as_int64(count)


@loop
def rarest_term(steps: Records, found: I64) -> int:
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
