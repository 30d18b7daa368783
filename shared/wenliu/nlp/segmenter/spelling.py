"""Words as Python strings. Making those costs as much as finding the words, so `str.split` makes
them all at once, from the words with a NUL after each.
"""

from codecs import utf_32_le_decode
from typing import Any

import numpy as np

from wenliu.core.text.folding import CODE_BITS, code_points, fold_all, stored_span
from wenliu.core.text.hashing import GOLDEN
from wenliu.native.intrinsics import choose
from wenliu.native.jit import I16, I32, U32, U64, Records, inline, kernel
from wenliu.nlp.segmenter.cutting import split_words
from wenliu.nlp.segmenter.features import Cutter

# Short words that were spelled lately are remembered in up to 2^15 places, which fit the cache.
MEMORY_BITS = 15


def as_strings(spelled: Any) -> list[str]:
    joined = utf_32_le_decode(spelled, "surrogatepass")[0]
    return joined.split("\0") if joined else []


def shared_strings(texts: list[str], lengths: I32, offsets: I32, bounds: I32) -> Records:
    """An array of the words at these offsets, in which most repeats are the same string."""
    spelled, numbers = _spell_distinct(code_points("".join(texts)), lengths, offsets, bounds)
    return np.fromiter(as_strings(spelled), object)[numbers]


@inline
def _spell(stored: U32, start: int, end: int, spelled: U32, size: int) -> int:
    # One and two characters take the same steps, since a branch between them is unpredictable.
    spelled[np.uint64(size)] = stored[np.uint64(start)]
    spelled[np.uint64(size + 1)] = stored[np.uint64(end - 1)]
    if end - start > 2:
        for at in range(start, end):
            spelled[size + at - start] = stored[at] if stored[at] else ord(" ")
    spelled[np.uint64(size + end - start)] = 0
    return size + end - start + 1


@kernel
def spell_words(table: U32, ngrams: U64, weights: I16, moves: I32, user: U64, utf32: bytes) -> U32:
    """All of `cut` in one call. The cutter comes in pieces, which are quicker to pass."""
    stored, lengths = np.frombuffer(utf32, np.uint32), np.empty(1, np.int32)
    lengths[0] = len(stored)
    chars, kinds, sources, _ = fold_all(stored, lengths, table)
    starts, ends = split_words(chars, kinds, sources, Cutter(ngrams, weights, moves), user)
    spelled, size = np.empty(len(stored) + 2 * len(starts), np.uint32), 0
    for word in range(len(starts)):
        start, end = stored_span(sources, len(stored), starts[word], ends[word])
        size = _spell(stored, start, end, spelled, size)
    return spelled[: max(size - 1, 0)]


@kernel
def _spell_distinct(stored: U32, lengths: I32, offsets: I32, bounds: I32) -> tuple[U32, I32]:
    """The words of many texts, few of them more than once, and which of these each word is."""
    spelled, size = np.empty(len(stored) + 2 * bounds[-1], np.uint32), 0
    numbers, count = np.empty(bounds[-1], np.int64), 0
    bits = min(MEMORY_BITS, int(np.log2(len(numbers) + 1)) + 1)
    memory = np.zeros((1 << bits, 2), np.int64)  # a word's characters, and its number
    first = 0
    for text in range(len(lengths)):
        for word in range(np.uint32(bounds[text]), np.uint32(bounds[text + 1])):
            start, end = first + offsets[word, 0], first + offsets[word, 1]
            head, tail = np.int64(stored[np.uint64(start)]), np.int64(stored[np.uint64(end - 1)])
            key = choose(end - start > 2, -1 - word, (head << CODE_BITS | tail) << 2 | end - start)
            place = np.uint64(key) * GOLDEN >> np.uint64(64 - bits)
            new = memory[place, 0] != key
            numbers[word] = number = choose(new, count, memory[place, 1])
            memory[place, 0], memory[place, 1] = key, number
            size = choose(new, _spell(stored, start, end, spelled, size), size)
            count += new
        first += lengths[text]
    return spelled[: max(size - 1, 0)], numbers
