"""Checks on one document's spelled-out tokens, for what postings cannot settle."""

import numpy as np

from wenliu.engine.index.tokens import BREAK, END_OF_TEXT, FORM_BITS, HEAD, TAIL
from wenliu.native.jit import I64, U16, as_bool, as_int64, inline, loop

_BREAK_UNIT = BREAK >> FORM_BITS
# Of the unit after a HEAD, the bits that belong to the stem. The unit after that is all form.
_STEM_BITS = 0xFFF0
# Units are first compared a block at a time, in vector instructions.
_BLOCK = 128


@inline
def title_of(units: U16) -> U16:
    end = 0
    while end < len(units) and units[end] != END_OF_TEXT:
        end += 1
    return units[:end]


@loop
def _stands_at(units: U16, at: int, run: U16, begin: int, end: int, exact: bool) -> bool:
    if at + end - begin > len(units):
        return False
    shift = at - begin
    while begin < end:
        if units[shift + begin] != run[begin]:
            return False
        if run[begin] >= HEAD and not exact:
            if (units[shift + begin + 1] ^ run[begin + 1]) & _STEM_BITS:
                return False
            begin += 2
        begin += 1
    return True


@loop
def has_run(units: U16, run: U16, exact: bool) -> bool:
    """`run` has two units or more."""
    first = run[0]
    mask = np.uint16(_STEM_BITS if first >= HEAD else 0xFFFF)
    second = np.uint16(run[1] & mask)
    places = len(units) - len(run) + 1
    for block in range(0, places, _BLOCK):
        size = min(_BLOCK, places - block)
        these, following = units[block : block + size], units[block + 1 : block + size + 1]
        begun = False
        for at in range(size):
            begun |= (these[at] == first) & (np.uint16(following[at] & mask) == second)
        if begun:
            for at in range(size):
                if these[at] == first and _stands_at(
                    units, block + at, run, as_int64(0), len(run), exact
                ):
                    return True
    return False


@loop
def has_near(units: U16, runs: U16, slop: int, table: I64) -> bool:
    """Whether one field holds each run, in any order, with at most `slop` other tokens among them.

    END_OF_TEXT separates the runs. A BREAK does not count as a token.
    """
    # For each run: its bounds in `runs`, its tokens, and the token at which it was last seen.
    for run in range(len(runs)):
        table[run, 0] = table[run, 2] = table[run, 3] = 0
    count = 0
    for at in range(len(runs)):
        if runs[at] == END_OF_TEXT:
            count += 1
            table[count, 0] = at + 1
        else:
            table[count, 1] = at + 1
            table[count, 2] += runs[at] < TAIL and runs[at] != _BREAK_UNIT
    count += 1
    allowed = slop
    for run in range(count):
        allowed += table[run, 2]
    # Beyond any window: no run has been seen yet, nor is one seen across the end of a field.
    token = allowed + 1
    for at in range(len(units)):
        if units[at] == END_OF_TEXT:
            token += allowed + 1
        elif units[at] < TAIL and units[at] != _BREAK_UNIT:
            seen = False
            for run in range(count):
                begin, end = table[run, 0], table[run, 1]
                if units[at] == runs[begin] and _stands_at(
                    units, at, runs, begin, end, as_bool(True)
                ):
                    table[run, 3], seen = token, True
            if seen:
                first, last = token, token
                for run in range(count):
                    first = min(first, table[run, 3])
                    last = max(last, table[run, 3] + table[run, 2])
                if last - first <= allowed:
                    return True
            token += 1
    return False
