"""Words as Python strings.

Creating the strings costs as much as segmenting, so kernels join the words with NULs and one
`str.split` creates them all.
"""

from codecs import utf_32_le_decode
from typing import Any

import numpy as np

from wenliu.core.text.folding import CODE_BITS, code_points, fold_all, stored_span
from wenliu.core.text.hashing import GOLDEN
from wenliu.native.intrinsics import select
from wenliu.native.jit import I16, I32, U32, U64, Records, inline, kernel
from wenliu.nlp.segmenter.decoding import split_words
from wenliu.nlp.segmenter.features import BmesModel

# The cache of recent short words has up to 2^15 slots, so that it fits the CPU cache.
CACHE_BITS = 15


def split_joined(joined: Any) -> list[str]:
    text = utf_32_le_decode(joined, "surrogatepass")[0]
    return text.split("\0") if text else []


def interned_words(texts: list[str], lengths: I32, offsets: I32, bounds: I32) -> Records:
    """An array of the words at these offsets, in which most repeats are the same string."""
    joined, numbers = _join_distinct(code_points("".join(texts)), lengths, offsets, bounds)
    return np.fromiter(split_joined(joined), object)[numbers]


@inline
def _append_word(stored: U32, start: int, end: int, joined: U32, size: int) -> int:
    """Copy `stored[start:end]` and a NUL to `joined[size:]`, and return the new size."""
    # One and two characters take the same steps, since a branch between them is unpredictable.
    joined[np.uint64(size)] = stored[np.uint64(start)]
    joined[np.uint64(size + 1)] = stored[np.uint64(end - 1)]
    if end - start > 2:
        for at in range(start, end):
            joined[size + at - start] = stored[at] if stored[at] else ord(" ")
    joined[np.uint64(size + end - start)] = 0
    return size + end - start + 1


@kernel
def cut_joined(
    table: U32, ngrams: U64, weights: I16, transitions: I32, user: U64, utf32: bytes
) -> U32:
    """Fold and segment one UTF-32 text, and return its words' code points, joined by NULs.

    `table` is the folding table. The model's fields come separately, since Numba passes arrays
    faster than a named tuple.
    """
    stored, lengths = np.frombuffer(utf32, np.uint32), np.empty(1, np.int32)
    lengths[0] = len(stored)
    chars, kinds, sources, _ = fold_all(stored, lengths, table)
    starts, ends = split_words(chars, kinds, sources, BmesModel(ngrams, weights, transitions), user)
    joined, size = np.empty(len(stored) + 2 * len(starts), np.uint32), 0
    for word in range(len(starts)):
        start, end = stored_span(sources, len(stored), starts[word], ends[word])
        size = _append_word(stored, start, end, joined, size)
    return joined[: max(size - 1, 0)]


@kernel
def _join_distinct(stored: U32, lengths: I32, offsets: I32, bounds: I32) -> tuple[U32, I32]:
    """The words of many texts joined by NULs, and each word's index among them.

    A direct-mapped cache removes most repeats of one- and two-character words. `stored` is the
    texts concatenated, and text `t` has the (start, end) rows `offsets[bounds[t]:bounds[t + 1]]`.
    """
    joined, size = np.empty(len(stored) + 2 * bounds[-1], np.uint32), 0
    numbers, count = np.empty(bounds[-1], np.int64), 0
    bits = min(CACHE_BITS, int(np.log2(len(numbers) + 1)) + 1)
    cache = np.zeros((1 << bits, 2), np.int64)  # a word's characters, and its number
    first = 0
    for text in range(len(lengths)):
        for word in range(np.uint32(bounds[text]), np.uint32(bounds[text + 1])):
            start, end = first + offsets[word, 0], first + offsets[word, 1]
            head, tail = np.int64(stored[np.uint64(start)]), np.int64(stored[np.uint64(end - 1)])
            key = select(end - start > 2, -1 - word, (head << CODE_BITS | tail) << 2 | end - start)
            slot = np.uint64(key) * GOLDEN >> np.uint64(64 - bits)
            is_new = cache[slot, 0] != key
            numbers[word] = number = select(is_new, count, cache[slot, 1])
            cache[slot, 0], cache[slot, 1] = key, number
            size = select(is_new, _append_word(stored, start, end, joined, size), size)
            count += is_new
        first += lengths[text]
    return joined[: max(size - 1, 0)], numbers
