"""Finds the matches of a segment by evaluating a program on a stack of bitsets.

It has two phases, like Lucene's TwoPhaseIterator. The first reads only postings, and gives the
possible matches and the sure ones. The second checks phrases in the forward index, and wide
ranges in the field table, only for the documents that are possible but not sure.
"""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE
from wenliu.engine.query import program as ops
from wenliu.engine.query.arrays import fill
from wenliu.engine.query.field_matching import push_field_range
from wenliu.engine.query.phrases import has_near, has_phrase, title_of
from wenliu.engine.query.program import Program
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import DENSE, END, START, find_terms
from wenliu.native.intrinsics import popcount, trailing_zeros
from wenliu.native.jit import I64, U16, U64, Records, as_int64, kernel, noalloc
from wenliu.native.overdue import is_overdue

ONE = np.uint64(1)
_NONE, _ALL = np.uint64(0), ~np.uint64(0)
MATCH = np.dtype(
    [("identity", "i8"), ("group", "i8"), ("time", "i8"), ("segment", "i4"), ("document", "i4")]
)


@noalloc
def _add_term(table: I64, segment: int, info: I64, in_title: bool, into: U64) -> None:
    """Set the bits of the documents that have the term, in the title if `in_title`."""
    view = open_view(table, segment)
    if info[DENSE] >= 0 and not in_title:
        dense = view.dense_sets[info[DENSE] * len(into) :]
        for word in range(len(into)):
            into[word] |= dense[word]
        return
    documents = view.postings.documents[info[START] : info[END]]
    payloads = view.postings.payloads[info[START] : info[END]]
    for posting in range(len(documents)):
        document = np.uint64(documents[posting])
        matched = np.uint64(not in_title or payloads[posting] >= IN_TITLE)
        into[document >> np.uint64(6)] |= matched << (document & np.uint64(63))


@noalloc
def push_phrase(
    table: I64,
    segment: int,
    step: Records,
    infos: I64,
    codes: U16,
    sets: U64,
    unverified: U64,
    scratch: I64,
) -> None:
    """Fill the bitsets `sets[0]` and `sets[1]` with a phrase's possible and sure matches.

    Both must start empty. Documents in `unverified` are checked in the forward index.
    """
    possible, sure = sets[0], sets[1]
    in_title, exact = (step["flags"] & ops.TITLE) > 0, (step["flags"] & ops.EXACT) > 0
    for term in range(step["first"], step["last"]):
        if infos[term, START] == infos[term, END]:
            return
    _add_term(table, segment, infos[step["first"]], in_title, possible)
    for term in range(step["first"] + 1, step["last"]):
        _add_term(table, segment, infos[term], in_title, sure)
        for word in range(len(sure)):
            possible[word] &= sure[word]
            sure[word] = 0
    if step["flags"] & ops.WORD_TERM:
        _add_term(table, segment, infos[step["last"]], in_title, sure)
    view, phrase = open_view(table, segment), codes[step["begin"] : step["end"]]
    checked = 0
    for word in range(len(sure)):
        bits = possible[word] & ~sure[word] & unverified[word]
        while bits:
            checked += 1
            if checked % 32 == 0 and is_overdue():
                return
            document, bit = 64 * word + trailing_zeros(bits), bits & (~bits + ONE)
            bits ^= bit
            text = view.forward[view.forward_bounds[document] : view.forward_bounds[document + 1]]
            if in_title:
                text = title_of(text)
            if (
                has_phrase(text, phrase, exact)
                if step["op"] == ops.PHRASE
                else has_near(text, phrase, as_int64(step["slop"]), scratch)
            ):
                sure[word] |= bit
            else:
                possible[word] ^= bit


@noalloc
def _evaluate(
    table: I64,
    segment: int,
    steps: Records,
    infos: I64,
    codes: U16,
    stack: U64,
    unverified: U64,
    scratch: I64,
) -> None:
    """Evaluate the postfix steps in three-valued logic, and leave the result in `stack[0]`.

    `stack` has the shape (levels, 2, words): each level is the possible and the sure matches.
    """
    view = open_view(table, segment)
    top = -1
    for at in range(len(steps)):
        if at % 8 == 7 and is_overdue():
            fill(stack[0, 0], _NONE)
            fill(stack[0, 1], _NONE)
            return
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
            fill(possible, _ALL if op == ops.MATCH_ALL else _NONE)
            if op == ops.PHRASE or op == ops.NEAR:
                fill(sure, _NONE)
                push_phrase(table, segment, step, infos, codes, stack[top], unverified, scratch)
                continue
            if op == ops.FIELD_RANGE:
                fill(sure, _NONE)
                push_field_range(table, segment, step, stack[top], unverified)
                continue
            if op == ops.ANY_TERM:
                for term in range(step["first"], step["last"]):
                    if infos[term, START] < infos[term, END]:
                        _add_term(
                            table, segment, infos[term], (step["flags"] & ops.TITLE) > 0, possible
                        )
            elif op == ops.TIME_RANGE:
                for word in range(len(possible)):
                    times, bits = view.columns.times[64 * word : 64 * word + 64], _NONE
                    for bit in range(len(times)):
                        within = (times[bit] >= step["first"]) & (times[bit] < step["last"])
                        bits |= np.uint64(within) << np.uint64(bit)
                    possible[word] = bits
            for word in range(len(sure)):
                sure[word] = possible[word]


@kernel
def match_set(table: I64, segment: int, steps: Records, infos: I64, codes: U16) -> U64:
    """The bitset of the live documents that match. `steps` must leave one set on the stack."""
    return match_within(table, segment, steps, infos, codes, open_view(table, segment).live_docs)


@kernel
def match_within(
    table: I64, segment: int, steps: Records, infos: I64, codes: U16, live_docs: U64
) -> U64:
    """The same, of only these documents."""
    height = depth = longest = 0
    for at in range(len(steps)):
        op = steps[at]["op"]
        height += ops.stack_change(op)
        depth = max(depth, height)
        if op == ops.NEAR:
            longest = max(longest, steps[at]["end"] - steps[at]["begin"])
    stack = np.empty((depth + 1, 2, len(live_docs)), np.uint64)
    scratch = np.empty((longest, 4), np.int64)
    possible, sure, unverified = stack[0, 0], stack[0, 1], stack[depth, 0]
    for word in range(len(live_docs)):
        # No other clause can narrow a single step, so it is verified in the first phase.
        unverified[word] = live_docs[word] if len(steps) == 1 else _NONE
    for _ in range(2):
        _evaluate(table, segment, steps, infos, codes, stack, unverified, scratch)
        any_unverified = _NONE
        for word in range(len(live_docs)):
            unverified[word] = possible[word] & ~sure[word] & live_docs[word]
            any_unverified |= unverified[word]
            sure[word] &= live_docs[word]
        if not any_unverified:
            break
    matches: U64 = sure
    return matches


@noalloc
def cardinality(matches: U64) -> int:
    count = 0
    for word in range(len(matches)):
        count += popcount(matches[word])
    return count


@kernel
def set_bits(matches: U64) -> U16:
    """The documents of a bitset, ascending."""
    documents = np.empty(cardinality(matches), np.uint16)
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
    """A MATCH row for each match, by segment and then by document."""
    infos = find_terms(table, program.keys)
    capacity = 0
    for segment in range(len(table)):
        capacity += open_view(table, segment).max_doc
    # The system allocates only the memory pages that are written.
    rows = np.empty(capacity, MATCH)
    count = 0
    for segment in range(len(table)):
        view = open_view(table, segment)
        matches = match_set(table, segment, program.steps, infos[segment], program.codes)
        for document in set_bits(matches):
            row = rows[count]
            row["identity"], row["group"] = (
                view.columns.identities[document],
                view.columns.groups[document],
            )
            row["time"], row["segment"], row["document"] = (
                view.columns.times[document],
                segment,
                document,
            )
            count += 1
    return rows[:count]
