"""The terms of a text: each token, each pair of neighbours, and each longer word.

A word of one or two tokens has no term of its own: it is counted in its token's or its pair's.
"""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.engine.index.tokens import BREAK, FORM_BITS, WORD
from wenliu.native.jit import I32, I64, U8, U16, U32, as_int64, inline, kernel, loop

# A key is a hash above a kind. Keys are spread evenly, which sorting and look-up rely on.
KEY_BITS = 50
KIND_BITS = 5
KIND_MASK = (1 << KIND_BITS) - 1
CHARACTER, LATIN, PAIR, LATIN_PAIR, LONG_WORD, FIRST_LABEL = range(6)
LONGEST_WORD = 12

# A payload is one byte: a flag, how often the segmenter cut the term as a word (up to 7), and the
# place in FREQUENCIES of how often it occurs. Scores flatten out, so the steps can widen.
IN_TITLE = 0x80
WORD_SHIFT = 4
FREQUENCIES = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 24, 34, 50, 80])
_CODES = (np.searchsorted(FREQUENCIES, np.arange(FREQUENCIES[-1] + 1), "right") - 1).astype(
    np.uint8
)
# While a document is counted, a tally is its uses, its uses as a word, and a bit for the title.
_AS_WORD, _TITLED, _FIELD = 1 << 24, 1 << 48, (1 << 24) - 1
# Characters below this are tallied by their code, which is quicker than by key if there are enough
# tokens to pay for the table. A query has too few.
_CODES_TALLIED, _ENOUGH_TOKENS = 1 << 16, 2000


@inline
def make_key(state: np.uint64, kind: int) -> int:
    return as_int64(state >> np.uint64(64 - KEY_BITS + KIND_BITS)) << KIND_BITS | kind


@inline
def _key_of(state: np.uint64, size: int, first: int, last: int) -> int:
    """From the hash of `size` stems, and the first and last of their tokens."""
    latin = (first & last) >= WORD
    return make_key(state, LONG_WORD if size > 2 else (CHARACTER if size == 1 else PAIR) + latin)


@loop
def run_key(ids: I64, first: int, size: int) -> int:
    """The term of `size` tokens."""
    state = GOLDEN
    for at in range(first, first + size):
        state = extend_hash(state, ids[at] >> FORM_BITS)
    return _key_of(state, size, ids[first], ids[first + size - 1])


@kernel
def word_sizes(starts: I32, bounds: I32, text_bounds: I32, words: I32, word_bounds: I32) -> U8:
    """For each token, the tokens in the word that begins with it, or 0. Words are rows of WORDS."""
    sizes = np.zeros(len(starts) + 1, np.uint8)
    for text in range(len(bounds) - 1):
        first, last, base = bounds[text], bounds[text + 1], text_bounds[text]
        if first == last:
            continue
        # How many tokens start before each character of the text.
        before = np.zeros(text_bounds[text + 1] - base + 1, np.uint32)
        for start in starts[first:last]:
            before[np.uint32(start - base + 1)] = 1
        total = np.uint32(first)
        for at in range(len(before)):
            before[at] = total = np.uint32(total + before[at])
        for row in range(np.uint32(word_bounds[text]), np.uint32(word_bounds[text + 1])):
            token = before[np.uint32(words[row, 0])]
            size = before[np.uint32(words[row, 1])] - token
            sizes[token] = size * (size <= LONGEST_WORD)
    return sizes


class _Scratch(NamedTuple):
    by_code: I64  # tallies; all zero between documents
    codes: U16  # those in use
    uses: I64  # rows of key and tally, for each use of another term
    slots: U32  # open addressing, from a key to its place among the batch's
    tallies: I64  # of the document's keys


@loop
def _list_uses(ids: I64, sizes: U8, scratch: _Scratch, coded: int) -> tuple[int, int]:
    """Of one text. Returns how many codes are now in use, and how many uses were listed."""
    by_code, codes, uses = scratch.by_code, scratch.codes, scratch.uses
    count = 0
    for at in range(len(ids)):
        token, size = ids[at], sizes[at]
        following = ids[at + 1] if at + 1 < len(ids) else BREAK
        code, row = np.uint64(token >> FORM_BITS), np.uint64(count)
        state, tally = extend_hash(GOLDEN, code), 1 + _AS_WORD * (size == 1)
        # Each row is written, and then kept or not: branches here would be guessed wrong too often.
        if code < np.uint64(len(by_code)):
            codes[np.uint64(coded)] = code
            coded += (by_code[code] == 0) & (token != BREAK)
            by_code[code] += tally
        else:
            uses[row, 0], uses[row, 1] = _key_of(state, 1, token, token), tally
            count += token != BREAK
        row, state = np.uint64(count), extend_hash(state, following >> FORM_BITS)
        uses[row, 0], uses[row, 1] = _key_of(state, 2, token, following), 1 + _AS_WORD * (size == 2)
        count += (token != BREAK) & (following != BREAK)
        if size > 2:
            uses[count, 0], uses[count, 1] = run_key(ids, at, as_int64(size)), 1 + _AS_WORD
            count += 1
    return coded, count


@loop
def _sum_uses(uses: I64, slots: U32, tallies: I64, keys: I64, first: int, end: int) -> int:
    """Add to the document's keys, `first` to `end`. A slot that points before them is free."""
    mask, own, fresh = np.uint64(len(slots) - 1), np.uint64(first), np.uint64(end)
    for use in range(len(uses)):
        key = uses[use, 0]
        keys[fresh], tallies[fresh - own] = key, 0
        slot = np.uint64(key >> KIND_BITS) & mask
        while keys[place := np.uint64(slots[slot]) if slots[slot] >= own else fresh] != key:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = place
        tallies[place - own] += uses[use, 1]
        fresh += np.uint64(place == fresh)
    return as_int64(fresh)


@inline
def _payload(tally: int) -> int:
    code = _CODES[np.uint64(min(tally & _FIELD, len(_CODES) - 1))]
    as_word = min(tally // _AS_WORD & _FIELD, 7)
    return as_int64(code | as_word << WORD_SHIFT | IN_TITLE * (tally >= _TITLED))


@kernel
def count_terms(
    ids: I64, sizes: U8, bounds: I32, labels: I64, label_bounds: I64
) -> tuple[I64, U8, I64]:
    """Each document's distinct terms, their payloads, and the bounds of each document's.

    A document is two texts, title and body, and its distinct label keys.
    """
    documents, most = len(bounds) // 2, 1
    for document in range(documents):
        most = max(most, 3 * (bounds[2 * document + 2] - bounds[2 * document]) + 1)
    by_code, codes, uses, slots, tallies = scratch = _Scratch(
        np.zeros(_CODES_TALLIED * (len(ids) >= _ENOUGH_TOKENS), np.int64),
        np.empty(most, np.uint16),
        np.empty((most, 2), np.int64),
        np.zeros(4 * most, np.uint32),
        np.empty(most, np.int64),
    )
    # The first place is not used, so that a slot of 0 is free.
    keys = np.empty(3 * len(ids) + len(labels) + 2, np.int64)
    payloads = np.empty(len(keys), np.uint8)
    term_bounds, end = np.zeros(documents + 1, np.int64), 1
    for document in range(documents):
        first, coded, size = end, as_int64(0), 1
        while size < 6 * (bounds[2 * document + 2] - bounds[2 * document]):
            size *= 2
        for text in range(2 * document, 2 * document + 2):
            own = slice(bounds[text], bounds[text + 1])
            coded, count = _list_uses(ids[own], sizes[own], scratch, coded)
            end = _sum_uses(uses[:count], slots[:size], tallies, keys, first, end)
            if text % 2 == 0:
                for at in range(end - first):
                    tallies[at] |= _TITLED
                for code in codes[:coded]:
                    by_code[code] |= _TITLED
        for at in range(end - first):
            payloads[np.uint64(first + at)] = _payload(tallies[at])
        for code in codes[:coded]:
            keys[np.uint64(end)] = make_key(extend_hash(GOLDEN, code), CHARACTER)
            payloads[np.uint64(end)], by_code[code] = _payload(by_code[code]), 0
            end += 1
        for label in labels[label_bounds[document] : label_bounds[document + 1]]:
            keys[end], payloads[end] = label, 1
            end += 1
        term_bounds[document + 1] = end - 1
    return keys[1:end], payloads[1:end], term_bounds
