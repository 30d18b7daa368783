"""The terms of a text: each token, each bigram, and each longer word.

A word of one or two tokens has no term of its own: it is counted in its token's or its bigram's.
"""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.engine.index.tokens import BREAK, FORM_BITS, WORD
from wenliu.native.hash_table import find_or_add, slot_count
from wenliu.native.jit import I32, I64, U8, U16, U32, as_int64, inline, kernel, noalloc

# A key is a hash with the term's kind in the low bits. Sorting and look-up rely on uniform keys.
KEY_BITS = 50
KIND_BITS = 5
KIND_MASK = (1 << KIND_BITS) - 1
CHARACTER, LATIN, PAIR, LATIN_PAIR, LONG_WORD, FIRST_LABEL = range(6)
LONGEST_WORD = 12

# A payload is one byte: a flag, how often the segmenter cut the term as a word (up to 7), and the
# index in FREQUENCIES of its term frequency. BM25 saturates, so the steps can widen.
IN_TITLE = 0x80
WORD_SHIFT = 4
FREQUENCIES = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 24, 34, 50, 80])
_CODES = (np.searchsorted(FREQUENCIES, np.arange(FREQUENCIES[-1] + 1), "right") - 1).astype(
    np.uint8
)
# A term's counter packs its frequency (24 bits), its frequency as a word (24) and a title bit.
_AS_WORD, _TITLED, _FIELD = 1 << 24, 1 << 48, (1 << 24) - 1
# Characters below this are counted in an array indexed by code point. That is quicker than hashing
# only if there are enough tokens to pay for zeroing the array, which a query has not.
_DIRECT_CODES, _ENOUGH_TOKENS = 1 << 16, 2000


@inline
def make_key(state: np.uint64, kind: int) -> int:
    return as_int64(state >> np.uint64(64 - KEY_BITS + KIND_BITS)) << KIND_BITS | kind


@inline
def _key_of(state: np.uint64, size: int, first: int, last: int) -> int:
    """A term's key, from the hash of its `size` stems and the first and last of their tokens."""
    latin = (first & last) >= WORD
    return make_key(state, LONG_WORD if size > 2 else (CHARACTER if size == 1 else PAIR) + latin)


@noalloc
def run_key(ids: I64, first: int, size: int) -> int:
    """The key of the term made of `size` tokens from `first` on."""
    state = GOLDEN
    for at in range(first, first + size):
        state = extend_hash(state, ids[at] >> FORM_BITS)
    return _key_of(state, size, ids[first], ids[first + size - 1])


@kernel
def word_sizes(starts: I32, bounds: I32, text_bounds: I32, words: I32, word_bounds: I32) -> U8:
    """For each token, the length in tokens of the word that starts there, or 0.

    `starts` are the tokens' offsets in the batch's characters, and `words` are rows of WORDS. The
    three bounds divide tokens, characters and words by text. A prefix sum maps offsets to tokens.
    """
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
    by_code: I64  # counters by code point; all zero between documents
    codes: U16  # the code points that the document has
    occurrences: I64  # a row of key and increment for each occurrence of any other term
    slots: U32  # of the hash table over the document's keys
    counters: I64  # one for each of the document's keys


@noalloc
def _list_occurrences(ids: I64, sizes: U8, scratch: _Scratch, coded: int) -> tuple[int, int]:
    """Count one text's characters in `by_code`, and list its other terms in `occurrences`.

    `coded` is the length of `codes` so far. Returns its new length and the number of rows listed.
    """
    by_code, codes, occurrences = scratch.by_code, scratch.codes, scratch.occurrences
    count = 0
    for at in range(len(ids)):
        token, size = ids[at], sizes[at]
        following = ids[at + 1] if at + 1 < len(ids) else BREAK
        code, row = np.uint64(token >> FORM_BITS), np.uint64(count)
        state, counter = extend_hash(GOLDEN, code), 1 + _AS_WORD * (size == 1)
        # Rows are always written and conditionally counted, as branches would be mispredicted.
        if code < np.uint64(len(by_code)):
            codes[np.uint64(coded)] = code
            coded += (by_code[code] == 0) & (token != BREAK)
            by_code[code] += counter
        else:
            occurrences[row, 0], occurrences[row, 1] = _key_of(state, 1, token, token), counter
            count += token != BREAK
        row, state = np.uint64(count), extend_hash(state, following >> FORM_BITS)
        occurrences[row, 0], occurrences[row, 1] = (
            _key_of(state, 2, token, following),
            1 + _AS_WORD * (size == 2),
        )
        count += (token != BREAK) & (following != BREAK)
        if size > 2:
            occurrences[count, 0], occurrences[count, 1] = (
                run_key(ids, at, as_int64(size)),
                1 + _AS_WORD,
            )
            count += 1
    return coded, count


@noalloc
def _add_up(occurrences: I64, slots: U32, counters: I64, keys: I64, first: int, end: int) -> int:
    """Add to the document's hash table, whose keys are `keys[first:end]`. Returns the new end."""
    base, stop = np.uint64(first), np.uint64(end)
    for row in range(len(occurrences)):
        key = occurrences[row, 0]
        counters[stop - base] = 0
        index = find_or_add(slots, keys, base, stop, key, key >> KIND_BITS)
        counters[index - base] += occurrences[row, 1]
        stop += np.uint64(index == stop)
    return as_int64(stop)


@inline
def _payload(counter: int) -> int:
    code = _CODES[np.uint64(min(counter & _FIELD, len(_CODES) - 1))]
    as_word = min(counter // _AS_WORD & _FIELD, 7)
    return as_int64(code | as_word << WORD_SHIFT | IN_TITLE * (counter >= _TITLED))


@kernel
def count_terms(
    ids: I64, sizes: U8, bounds: I32, labels: I64, label_bounds: I64
) -> tuple[I64, U8, I64]:
    """Each document's distinct terms, their payloads, and the bounds of each document's.

    Document `d` is texts `2d` (title) and `2d + 1` (body), whose tokens `bounds` delimits in `ids`
    and `sizes`, and the distinct keys `labels[label_bounds[d] : label_bounds[d + 1]]`. A token
    starts at most three terms. They are counted in a hash table, and come out unsorted.
    """
    documents, most = len(bounds) // 2, 1
    for document in range(documents):
        most = max(most, 3 * (bounds[2 * document + 2] - bounds[2 * document]) + 1)
    by_code, codes, occurrences, slots, counters = scratch = _Scratch(
        np.zeros(_DIRECT_CODES * (len(ids) >= _ENOUGH_TOKENS), np.int64),
        np.empty(most, np.uint16),
        np.empty((most, 2), np.int64),
        np.zeros(4 * most, np.uint32),
        np.empty(most, np.int64),
    )
    keys = np.empty(3 * len(ids) + len(labels) + 1, np.int64)
    payloads = np.empty(len(keys), np.uint8)
    term_bounds, end = np.zeros(documents + 1, np.int64), 0
    for document in range(documents):
        first, coded = end, as_int64(0)
        size = slot_count(3 * (bounds[2 * document + 2] - bounds[2 * document]))
        for text in range(2 * document, 2 * document + 2):
            own = slice(bounds[text], bounds[text + 1])
            coded, count = _list_occurrences(ids[own], sizes[own], scratch, coded)
            end = _add_up(occurrences[:count], slots[:size], counters, keys, first, end)
            if text % 2 == 0:
                for at in range(end - first):
                    counters[at] |= _TITLED
                for code in codes[:coded]:
                    by_code[code] |= _TITLED
        for at in range(end - first):
            payloads[np.uint64(first + at)] = _payload(counters[at])
        for code in codes[:coded]:
            keys[np.uint64(end)] = make_key(extend_hash(GOLDEN, code), CHARACTER)
            payloads[np.uint64(end)], by_code[code] = _payload(by_code[code]), 0
            end += 1
        for label in labels[label_bounds[document] : label_bounds[document + 1]]:
            keys[end], payloads[end] = label, 1
            end += 1
        term_bounds[document + 1] = end
    return keys[:end], payloads[:end], term_bounds
