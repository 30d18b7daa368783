"""The terms of a text: each token, each pair of neighbours, and each longer word.

A word of one or two tokens has no term of its own: it is counted in its token's or its pair's.
"""

import numpy as np

from wenliu.index.loops import loop, wide
from wenliu.index.tokens import BREAK, FORM_BITS, WORD
from wenliu.kernels import I32, I64, U8, U32, inline, kernel
from wenliu.text.hashing import GOLDEN, extend_hash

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
# While a document is counted, a tally is three counts of 21 bits: uses, as a word, in the title.
_AS_WORD, _TITLED, _FIELD = 1 << 21, 1 << 42, (1 << 21) - 1


@inline
def make_key(state: np.uint64, kind: int) -> int:
    return wide(state >> np.uint64(64 - KEY_BITS + KIND_BITS)) << KIND_BITS | kind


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


@loop
def _list_uses(ids: I64, sizes: U8, once: int, uses: I64, count: int) -> int:
    """Add a row of (key, tally) for each place at which a term occurs in one text."""
    for at in range(len(ids)):
        token, size = ids[at], sizes[at]
        following = ids[at + 1] if at + 1 < len(ids) else BREAK
        state = extend_hash(GOLDEN, token >> FORM_BITS)
        # Each row is written, and then kept or not: branches here would be guessed wrong too often.
        row = np.uint64(count)
        uses[row, 0], uses[row, 1] = _key_of(state, 1, token, token), once + _AS_WORD * (size == 1)
        count += token != BREAK
        row, state = np.uint64(count), extend_hash(state, following >> FORM_BITS)
        uses[row, 0] = _key_of(state, 2, token, following)
        uses[row, 1] = once + _AS_WORD * (size == 2)
        count += (token != BREAK) & (following != BREAK)
        if size > 2:
            uses[count, 0], uses[count, 1] = run_key(ids, at, wide(size)), once + _AS_WORD
            count += 1
    return count


@loop
def _sum_uses(uses: I64, slots: U32, keys: I64, payloads: U8) -> int:
    """Write each distinct key with its payload. `slots` are a power of two in number."""
    for slot in range(len(slots)):
        slots[slot] = len(uses)
    # The first use of each key gathers the tallies of all, and is the only one to keep any.
    mask = np.uint64(len(slots) - 1)
    for use in range(len(uses)):
        key, tally = uses[use, 0], uses[use, 1]
        place = np.uint64(key >> KIND_BITS) & mask
        while uses[np.uint64(min(slots[place], use)), 0] != key:
            place = (place + np.uint64(1)) & mask
        slots[place] = first = np.uint32(min(slots[place], use))
        uses[use, 1] = 0
        uses[first, 1] += tally * (uses[first, 1] & _FIELD < _FIELD)
    count = np.uint64(0)
    for use in range(len(uses)):
        tally = uses[use, 1]
        code = _CODES[np.uint64(min(tally & _FIELD, len(_CODES) - 1))]
        as_word = min(tally // _AS_WORD & _FIELD, 7)
        keys[count] = uses[use, 0]
        payloads[count] = code | as_word << WORD_SHIFT | IN_TITLE * (tally >= _TITLED)
        count += np.uint64(tally != 0)
    return wide(count)


@kernel
def count_terms(
    ids: I64, sizes: U8, bounds: I32, labels: I64, label_bounds: I64
) -> tuple[I64, U8, I64]:
    """Each document's distinct terms, their payloads, and the bounds of each document's.

    A document is two texts, title and body, and its label keys.
    """
    documents = len(bounds) // 2
    most = 1
    for document in range(documents):
        tokens = bounds[2 * document + 2] - bounds[2 * document]
        most = max(most, 3 * tokens + label_bounds[document + 1] - label_bounds[document] + 1)
    uses, slots = np.empty((most, 2), np.int64), np.empty(8 * most, np.uint32)
    keys = np.empty(3 * len(ids) + len(labels) + 1, np.int64)
    payloads = np.empty(len(keys), np.uint8)
    term_bounds = np.zeros(documents + 1, np.int64)
    for document in range(documents):
        count, done = wide(0), term_bounds[document]
        for text in range(2 * document, 2 * document + 2):
            first, last, once = bounds[text], bounds[text + 1], 1 + _TITLED * (text % 2 == 0)
            count = _list_uses(ids[first:last], sizes[first:last], once, uses, count)
        for label in range(label_bounds[document], label_bounds[document + 1]):
            uses[count, 0], uses[count, 1] = labels[label], 1
            count += 1
        size = 1
        while size < 4 * count:
            size *= 2
        done += _sum_uses(uses[:count], slots[:size], keys[done:], payloads[done:])
        term_bounds[document + 1] = done
    return keys[: term_bounds[-1]], payloads[: term_bounds[-1]], term_bounds
