"""A text as hashed tokens: spaced words, numbers, Han characters and signs."""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import I32, U8, U32, U64, kernel, noalloc, noalloc_inline

_APOSTROPHE, _HYPHEN, _COMMA, _STOP = map(ord, "'-,.")
_ENDS_CLAUSE = np.zeros(ord("。") + 1, np.bool_)
_ENDS_CLAUSE[[ord(sign) for sign in ",.;:!?。…"]] = True

# The tokens that stand for every number, and for a space between Han characters.
NUMBER, PAUSE = np.uint64(0x2545F4914F6CDD1D), np.uint64(0xD6E8FEB86659FD93)
# The shapes of tokens.
WORD, CHARACTER, CLAUSE_END = range(3)


class Tokens(NamedTuple):
    hashes: U64
    shapes: U8
    places: I32  # offsets into the folded text


@kernel
def token_buffer(capacity: int) -> Tokens:
    return Tokens(
        np.empty(capacity, np.uint64), np.empty(capacity, np.uint8), np.empty(capacity, np.int32)
    )


@noalloc
def tokenize(chars: U32, kinds: U8, at: int, end: int, tokens: Tokens) -> int:
    """Fill `tokens` from chars[at:end], as far as it has room. Returns their count.

    Hyphens are skipped like spaces, so that "sell-off" and "sell off" are alike.
    """
    hashes, shapes, places = tokens
    first, count = at, 0
    while at < end and count < len(hashes):
        char, kind = chars[np.uint64(at)], kinds[np.uint64(at)]
        token, shape, place = extend_hash(GOLDEN, char), CHARACTER, at
        at += 1
        if DIGIT <= kind < HAN:
            shape, letters = WORD, kind > DIGIT
            while at < end and _continues_word(chars, kinds, at, end):
                token = extend_hash(token, chars[np.uint64(at)])
                letters |= kinds[np.uint64(at)] > DIGIT
                at += 1
            token = token if letters else NUMBER
        elif kind == SPACE:
            if place == first or at == end or min(kinds[place - 1], kinds[at]) < HAN:
                continue
            token, shape = PAUSE, CLAUSE_END
        elif kind < DIGIT:
            if char == _HYPHEN:
                continue
            if char < len(_ENDS_CLAUSE) and _ENDS_CLAUSE[char]:
                shape = CLAUSE_END
        out = np.uint64(count)
        hashes[out], shapes[out], places[out] = token, shape, place
        count += 1
    return count


@noalloc_inline
def _continues_word(chars: U32, kinds: U8, at: int, end: int) -> bool:
    """True also inside don't, 1,000 and 3.5."""
    if DIGIT <= kinds[np.uint64(at)] < HAN:
        return True
    char = chars[np.uint64(at)]
    if at + 1 == end:
        return False
    if char == _APOSTROPHE:
        return bool(chars[at + 1] == ord("t") and chars[at - 1] == ord("n"))
    return bool(char in (_COMMA, _STOP) and kinds[at - 1] == kinds[at + 1] == DIGIT)
