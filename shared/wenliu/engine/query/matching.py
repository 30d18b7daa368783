"""Which documents of a segment match: a program, run on sets of bits.

A first pass reads only postings, and finds who may match and who surely does. A second reads the
tokens of the documents in between, so a phrase is checked only where the rest leaves it in doubt.
"""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE, KIND_MASK
from wenliu.engine.query import program as ops
from wenliu.engine.query.phrases import has_near, has_run, title_of
from wenliu.engine.query.program import Program
from wenliu.engine.query.views import DENSE, END, START, fill, find_terms, open_view
from wenliu.native.intrinsics import popcount, trailing_zeros
from wenliu.native.jit import I64, U16, U64, Records, as_int64, kernel, loop

ONE = np.uint64(1)
_NONE, _ALL = np.uint64(0), ~np.uint64(0)
MATCH = np.dtype(
    [("identity", "i8"), ("group", "i8"), ("time", "i8"), ("segment", "i4"), ("document", "i4")]
)


@loop
def _add_term(table: I64, segment: int, found: I64, in_title: bool, into: U64) -> None:
    view = open_view(table, segment)
    if found[DENSE] >= 0 and not in_title:
        dense = view.dense_sets[found[DENSE] * len(into) :]
        for word in range(len(into)):
            into[word] |= dense[word]
        return
    documents = view.documents[found[START] : found[END]]
    payloads = view.payloads[found[START] : found[END]]
    for posting in range(len(documents)):
        document = np.uint64(documents[posting])
        held = np.uint64(not in_title or payloads[posting] >= IN_TITLE)
        into[document >> np.uint64(6)] |= held << (document & np.uint64(63))


@loop
def _push_run(
    table: I64,
    segment: int,
    step: Records,
    found: I64,
    units: U16,
    sets: U64,
    doubtful: U64,
    scratch: I64,
) -> None:
    """Fill `sets` with who may hold a run and who surely does, settling those in `doubtful`."""
    possible, sure = sets[0], sets[1]
    in_title, exact = (step["flags"] & ops.TITLE) > 0, (step["flags"] & ops.EXACT) > 0
    for term in range(step["first"], step["last"]):
        if found[term, START] == found[term, END]:
            return
    _add_term(table, segment, found[step["first"]], in_title, possible)
    for term in range(step["first"] + 1, step["last"]):
        _add_term(table, segment, found[term], in_title, sure)
        for word in range(len(sure)):
            possible[word] &= sure[word]
            sure[word] = 0
    if step["flags"] & ops.PROVEN:
        _add_term(table, segment, found[step["last"]], in_title, sure)
    view, run = open_view(table, segment), units[step["begin"] : step["end"]]
    for word in range(len(sure)):
        bits = possible[word] & ~sure[word] & doubtful[word]
        while bits:
            document, bit = 64 * word + trailing_zeros(bits), bits & (~bits + ONE)
            bits ^= bit
            text = view.units[view.unit_bounds[document] : view.unit_bounds[document + 1]]
            if in_title:
                text = title_of(text)
            if (
                has_run(text, run, exact)
                if step["op"] == ops.RUN
                else has_near(text, run, as_int64(step["slop"]), scratch)
            ):
                sure[word] |= bit
            else:
                possible[word] ^= bit


@loop
def _run_steps(
    table: I64,
    segment: int,
    steps: Records,
    found: I64,
    units: U16,
    stack: U64,
    doubtful: U64,
    scratch: I64,
) -> None:
    """Each level of the stack is two sets: who may match, and who surely does."""
    view = open_view(table, segment)
    top = -1
    for at in range(len(steps)):
        step = steps[at]
        op = step["op"]
        top += ops.stack_change(op)
        possible, sure = stack[top, 0], stack[top, 1]
        if op == ops.NOT:
            for word in range(len(sure)):
                possible[word], sure[word] = ~sure[word], ~possible[word]
        elif op >= ops.AND:
            for side in range(2):
                left, right = stack[top, side], stack[top + 1, side]
                for word in range(len(left)):
                    left[word] = (
                        left[word] & right[word] if op == ops.AND else left[word] | right[word]
                    )
        else:
            fill(possible, _ALL if op == ops.EVERYTHING else _NONE)
            if op == ops.RUN or op == ops.NEAR:
                fill(sure, _NONE)
                _push_run(table, segment, step, found, units, stack[top], doubtful, scratch)
                continue
            for term in range(step["first"], step["last"] if op == ops.SOME else step["first"]):
                if found[term, START] < found[term, END]:
                    _add_term(
                        table, segment, found[term], (step["flags"] & ops.TITLE) > 0, possible
                    )
            for word in range(len(possible) if op == ops.PERIOD else 0):
                times, bits = view.times[64 * word : 64 * word + 64], _NONE
                for bit in range(len(times)):
                    within = (times[bit] >= step["first"]) & (times[bit] < step["last"])
                    bits |= np.uint64(within) << np.uint64(bit)
                possible[word] = bits
            for word in range(len(sure)):
                sure[word] = possible[word]


@kernel
def match_set(table: I64, segment: int, steps: Records, found: I64, units: U16) -> U64:
    """The living documents that match."""
    alive = open_view(table, segment).alive
    height = depth = longest = 0
    for at in range(len(steps)):
        op = steps[at]["op"]
        height += ops.stack_change(op)
        depth = max(depth, height)
        if op == ops.NEAR:
            longest = max(longest, steps[at]["end"] - steps[at]["begin"])
    stack = np.empty((depth + 1, 2, len(alive)), np.uint64)
    scratch = np.empty((longest, 4), np.int64)
    possible, sure, doubtful = stack[0, 0], stack[0, 1], stack[depth, 0]
    for word in range(len(alive)):
        # A single step has nothing else to narrow it.
        doubtful[word] = alive[word] if len(steps) == 1 else _NONE
    for _ in range(2):
        _run_steps(table, segment, steps, found, units, stack, doubtful, scratch)
        doubt = _NONE
        for word in range(len(alive)):
            doubtful[word] = possible[word] & ~sure[word] & alive[word]
            doubt |= doubtful[word]
            sure[word] &= alive[word]
        if not doubt:
            break
    matches: U64 = sure
    return matches


@loop
def count_members(matches: U64) -> int:
    count = 0
    for word in range(len(matches)):
        count += popcount(matches[word])
    return count


@kernel
def members(matches: U64) -> U16:
    documents = np.empty(count_members(matches), np.uint16)
    count = 0
    for word in range(len(matches)):
        bits = matches[word]
        while bits:
            documents[count] = 64 * word + trailing_zeros(bits)
            bits &= bits - ONE
            count += 1
    return documents


@kernel
def list_matches(table: I64, program: Program) -> Records:
    found = find_terms(table, program.keys)
    capacity = 0
    for segment in range(len(table)):
        capacity += len(open_view(table, segment).stamps)
    # Pages that are never written cost nothing.
    rows = np.empty(capacity, MATCH)
    count = 0
    for segment in range(len(table)):
        view = open_view(table, segment)
        matches = match_set(table, segment, program.steps, found[segment], program.units)
        for document in members(matches):
            row = rows[count]
            row["identity"], row["group"] = view.identities[document], view.groups[document]
            row["time"], row["segment"], row["document"] = view.times[document], segment, document
            count += 1
    return rows[:count]


@kernel
def list_labels(table: I64, matches: Records, kinds: int) -> I64:
    """The facet keys of these matches, of the kinds that have their bit set in `kinds`."""
    capacity = 0
    for segment in range(len(table)):
        capacity += len(open_view(table, segment).facets)
    keys = np.empty(capacity + 1, np.int64)
    count = at = 0
    for segment in range(len(table)):
        view = open_view(table, segment)
        while at < len(matches) and matches[at]["segment"] == segment:
            document = matches[at]["document"]
            for key in view.facets[view.facet_bounds[document] : view.facet_bounds[document + 1]]:
                keys[count] = key
                count += kinds >> (key & KIND_MASK) & 1
            at += 1
    return keys[:count]
