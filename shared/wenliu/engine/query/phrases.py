"""Phrase and proximity checks on one document's forward index. There are no position lists."""

import numpy as np

from wenliu.engine.index.tokens import BREAK, END_OF_TEXT, FORM_BITS, HEAD, TAIL
from wenliu.native.jit import I64, U16, as_bool, as_int64, inline, noalloc
from wenliu.native.overdue import is_overdue

_BREAK_CODE = BREAK >> FORM_BITS
# The bits of the code after a HEAD that belong to the stem. The next code is all form.
_STEM_BITS = 0xFFF0
# Codes are first compared a block at a time, in vector instructions.
_BLOCK = 128
# The deadline is checked once in this many codes, and in each block for a longer phrase than this.
_CHECK_CODES, _LONG_PHRASE = 4096, 64


@inline
def title_of(codes: U16) -> U16:
    end = 0
    while end < len(codes) and codes[end] != END_OF_TEXT:
        end += 1
    return codes[:end]


@noalloc
def _occurs_at(codes: U16, at: int, phrase: U16, begin: int, end: int, exact: bool) -> bool:
    """Whether `phrase[begin:end]` occurs at `codes[at]`. Unless `exact`, words match by stem."""
    if at + end - begin > len(codes):
        return False
    shift = at - begin
    while begin < end:
        if codes[shift + begin] != phrase[begin]:
            return False
        if phrase[begin] >= HEAD and not exact:
            if (codes[shift + begin + 1] ^ phrase[begin + 1]) & _STEM_BITS:
                return False
            begin += 2
        begin += 1
    return True


@noalloc
def has_phrase(codes: U16, phrase: U16, exact: bool) -> bool:
    """Substring search, with a vectorised filter on the first two codes of the phrase.

    `phrase` must have two codes or more.
    """
    first = phrase[0]
    mask = np.uint16(_STEM_BITS if first >= HEAD else 0xFFFF)
    second = np.uint16(phrase[1] & mask)
    places = len(codes) - len(phrase) + 1
    for block in range(0, places, _BLOCK):
        size = min(_BLOCK, places - block)
        these, following = codes[block : block + size], codes[block + 1 : block + size + 1]
        begun = False
        for at in range(size):
            begun |= (these[at] == first) & (np.uint16(following[at] & mask) == second)
        is_due = block % _CHECK_CODES == _CHECK_CODES - _BLOCK
        if (is_due or (begun and len(phrase) > _LONG_PHRASE)) and is_overdue():
            break
        if begun:
            for at in range(size):
                if these[at] == first and _occurs_at(
                    codes, block + at, phrase, as_int64(0), len(phrase), exact
                ):
                    return True
    return False


@noalloc
def has_near(codes: U16, phrases: U16, slop: int, state: I64) -> bool:
    """Whether one field has every phrase, in any order, with at most `slop` tokens among them.

    One scan, which keeps each phrase's last position and tests the window that they span. Phrases
    that could share a token are then checked again, since each needs an occurrence of its own.
    END_OF_TEXT separates the phrases, and a BREAK does not count as a token. `state` is scratch
    memory of the shape (len(phrases), 4).
    """
    # A row for each phrase: its start and end in `phrases`, its tokens, and its last position.
    for phrase in range(len(phrases)):
        state[phrase, 0] = state[phrase, 2] = state[phrase, 3] = 0
    count = 0
    for at in range(len(phrases)):
        if phrases[at] == END_OF_TEXT:
            count += 1
            state[count, 0] = at + 1
        else:
            state[count, 1] = at + 1
            state[count, 2] += phrases[at] < TAIL and phrases[at] != _BREAK_CODE
    count += 1
    allowed = slop
    for phrase in range(count):
        allowed += state[phrase, 2]
    # Start more than a window past 0, which stands for unseen. A field's end skips as far.
    token = allowed + 1
    for at in range(len(codes)):
        if at % _BLOCK == _BLOCK - 1 and is_overdue():
            break
        if codes[at] == END_OF_TEXT:
            token += allowed + 1
        elif codes[at] < TAIL and codes[at] != _BREAK_CODE:
            seen = False
            for phrase in range(count):
                begin, end = state[phrase, 0], state[phrase, 1]
                if codes[at] == phrases[begin] and _occurs_at(
                    codes, at, phrases, begin, end, as_bool(True)
                ):
                    state[phrase, 3], seen = token, True
            if seen:
                first, last = token, token
                for phrase in range(count):
                    first = min(first, state[phrase, 3])
                    last = max(last, state[phrase, 3] + state[phrase, 2])
                if last - first <= allowed:
                    rows = state[:count]
                    return not _may_overlap(phrases, rows) or _has_apart(codes, phrases, slop, rows)
            token += 1
    return False


@noalloc
def _may_overlap(phrases: U16, rows: I64) -> bool:
    """Whether some phrase's first code occurs in another. `rows` is the state of `has_near`."""
    for row in range(len(rows)):
        begin, end = rows[row, 0], rows[row, 1]
        for at in range(len(phrases)):
            if phrases[at] == phrases[begin] and not begin <= at < end:
                return True
    return False


@noalloc
def _has_apart(codes: U16, phrases: U16, slop: int, rows: I64) -> bool:
    """`has_near` without overlaps. From each start, it takes the longest unused phrase in turn."""
    for start in range(len(codes)):
        at, missing, skipped = start, len(rows), 0
        while missing and skipped <= slop and at < len(codes) and codes[at] != END_OF_TEXT:
            if at > start and is_overdue():
                return False
            taken, size = -1, 0
            for row in range(len(rows)):
                begin, end = rows[row, 0], rows[row, 1]
                # The last column now holds the start that used the phrase, as a negative number.
                wanted = rows[row, 3] != ~start and end - begin > size
                if wanted and _occurs_at(codes, at, phrases, begin, end, as_bool(True)):
                    taken, size = row, end - begin
            if taken >= 0:
                rows[taken, 3], missing, at = ~start, missing - 1, at + size
            elif at == start:
                break
            else:
                skipped += codes[at] < TAIL and codes[at] != _BREAK_CODE
                at += 1
        if not missing:
            return True
    return False
