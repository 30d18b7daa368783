"""The terms of a text: each token, each pair of neighbours, and each longer word.

A word of one or two tokens has no term of its own: it is counted in its token's or its pair's.
"""

import numpy as np

from wenliu.index.tokens import BREAK, FORM_BITS, WORD
from wenliu.kernels import I32, I64, U8, Records, inline, kernel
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
# While a document is counted, a tally has a field of 24 bits for each of the three.
_OCCURRENCE, _AS_WORD, _TITLED = 1, 1 << 24, 1 << 48


@inline
def key_of(state: np.uint64, kind: int) -> np.int64:
    return np.int64(state >> np.uint64(64 - KEY_BITS + KIND_BITS)) << KIND_BITS | kind


@kernel
def run_key(ids: I64, first: int, size: int) -> np.int64:
    """The term of `size` tokens."""
    state = GOLDEN
    for at in range(first, first + size):
        state = extend_hash(state, ids[at] >> FORM_BITS)
    latin = (ids[first] & ids[first + size - 1]) >= WORD
    return key_of(state, LONG_WORD if size > 2 else (CHARACTER if size == 1 else PAIR) + latin)


@kernel
def word_sizes(starts: I32, bounds: I32, text_bounds: I32, words: Records, word_bounds: I32) -> U8:
    """For each token, the tokens in the word that begins with it, or 0."""
    sizes = np.zeros(len(starts) + 1, np.uint8)
    for text in range(len(bounds) - 1):
        first, last, base = bounds[text], bounds[text + 1], text_bounds[text]
        if first == last:
            continue
        # How many tokens start before each character of the text.
        before = np.zeros(text_bounds[text + 1] - base + 1, np.int32)
        for token in range(first, last):
            before[starts[token] - base + 1] = 1
        total = first
        for at in range(len(before)):
            total += before[at]
            before[at] = total
        for row in range(word_bounds[text], word_bounds[text + 1]):
            token = before[words[row]["start"]]
            size = before[words[row]["end"]] - token
            sizes[token] = size if size <= LONGEST_WORD else 0
    return sizes


@inline
def _tally(
    slots: I32, mask: int, keys: I64, tallies: I64, own: int, count: int, key: int, add: int
) -> int:
    """A slot holds the place of an entry. Those before `own` are another document's, so free."""
    slot = key >> KIND_BITS & mask
    while (slots[slot] >= own) & (keys[slots[slot]] != key):
        slot = (slot + 1) & mask
    # Without a branch, since new and known terms come in no order that a processor could learn.
    new = slots[slot] < own
    entry = count if new else slots[slot]
    slots[slot], keys[entry] = entry, key
    tallies[entry] = (tallies[entry] * (not new) + (add & ~_TITLED)) | (add & _TITLED)
    return count + new


@kernel
def count_terms(
    ids: I64, sizes: U8, bounds: I32, labels: I64, label_bounds: I64
) -> tuple[I64, U8, I64]:
    """Each document's distinct terms, their payloads, and the bounds of each document's.

    A document is two texts, title and body, and its label keys.
    """
    documents = len(bounds) // 2
    # Entry 0 is never used, so that an empty slot is below every `own`.
    keys = np.empty(3 * len(ids) + len(labels) + 1, np.int64)
    tallies = np.empty(len(keys), np.int64)
    term_bounds = np.zeros(documents + 1, np.int64)
    slots = np.zeros(1, np.int32)
    count = 1
    for document in range(documents):
        own = count
        most = 3 * (bounds[2 * document + 2] - bounds[2 * document])
        mask = 15
        while mask < 2 * (most + label_bounds[document + 1] - label_bounds[document]):
            mask = 2 * mask + 1
        if mask >= len(slots):
            slots = np.zeros(mask + 1, np.int32)
        for text in range(2 * document, 2 * document + 2):
            once = _OCCURRENCE + (_TITLED if text == 2 * document else 0)
            last = bounds[text + 1]
            for at in range(bounds[text], last):
                if ids[at] == BREAK:
                    continue
                size = np.int64(sizes[at])
                key, add = run_key(ids, at, 1), once + _AS_WORD * (size == 1)
                count = _tally(slots, mask, keys, tallies, own, count, key, add)
                if at + 1 < last and ids[at + 1] != BREAK:
                    key, add = run_key(ids, at, 2), once + _AS_WORD * (size == 2)
                    count = _tally(slots, mask, keys, tallies, own, count, key, add)
                if size > 2:
                    key, add = run_key(ids, at, size), once + _AS_WORD
                    count = _tally(slots, mask, keys, tallies, own, count, key, add)
        for key in labels[label_bounds[document] : label_bounds[document + 1]]:
            count = _tally(slots, mask, keys, tallies, own, count, key, _OCCURRENCE)
        term_bounds[document + 1] = count - 1
    payloads = np.empty(count, np.uint8)
    for entry in range(1, count):
        tally = tallies[entry]
        code = _CODES[min(tally & 0xFFFFFF, len(_CODES) - 1)]
        payloads[entry] = code | min(tally >> 24 & 0xFFFFFF, 7) << WORD_SHIFT | (tally >> 48) << 7
    return keys[1:count], payloads[1:], term_bounds
