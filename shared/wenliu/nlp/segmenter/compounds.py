"""Coarse segmentation: joining basic words into longer dictionary words and into dates."""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import DIGIT
from wenliu.native.jit import I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import borrowed, scratch, unchecked
from wenliu.native.perfect_hash import look_up_all
from wenliu.nlp.segmenter.features import LONGEST_WORD
from wenliu.nlp.segmenter.lexicon import (
    CEDICT_SHIFT,
    CLASS_BITS,
    LEVEL_MASK,
    LEVELS_PER_DOUBLING,
    TAG_SHIFT,
    TAGS,
)
from wenliu.nlp.segmenter.phrases import IS_PREFIX, compact_hits, extend_phrase
from wenliu.nlp.segmenter.units import Spans

# jieba's counts sum to 2^26, so a word's negative log probability is this minus its level.
TOTAL_LEVEL = 26 * LEVELS_PER_DOUBLING
DATE_PARTS = np.array([ord(char) for char in "年月日时分秒"])
# jieba also lists phrases such as 这是 and 三天. These tags, or being in CC-CEDICT, make a word.
IS_WORD = np.array([tag in ("n", "i", "nr", "nrt", "ns", "nt", "nz", "j") for tag in TAGS])


class Compounds(NamedTuple):
    """In text order. A date has the hash of its first word, and no value."""

    lasts: I32  # its last word
    hashes: U64
    values: U32  # in the lexicon


class _Edges(NamedTuple):
    """Dictionary words of several basic words, in a linked list for each first word.

    Edges count from 1, and each list has the longest first.
    """

    heads: I32
    following: I32
    sizes: I32
    hashes: U64
    values: U32


@kernel
def _date_size(chars: U32, kinds: U8, words: Spans, first: int) -> int:
    """How many words from `first` on are numbers, each with the next smaller part of a date."""
    starts, ends = words
    at, expected = first, -1
    while at + 1 < len(starts) and kinds[starts[at]] == DIGIT and ends[at + 1] == ends[at] + 1:
        part = 0
        while part < len(DATE_PARTS) and DATE_PARTS[part] != chars[ends[at]]:
            part += 1
        follows = at == first or (part == expected and starts[at] == ends[at - 1])
        if part == len(DATE_PARTS) or not follows:
            break
        at, expected = at + 2, part + 1
    return at - first


@inline
def _cost(value: int) -> int:
    return TOTAL_LEVEL - (int(np.int64(value)) >> CLASS_BITS & LEVEL_MASK)


@kernel
def _find_edges(chars: U32, words: Spans, keys: U64, entries: U32, lexicon: U64) -> _Edges:
    """A breadth-first prefix search, so that cache misses overlap.

    `keys` has each word's hash, and `entries` its entry.
    """
    chars, (starts, ends) = borrowed((chars, words))
    hashes, firsts = scratch(len(keys), np.uint64), scratch(len(keys), np.uint32)
    extended, count = scratch(len(keys), np.uint32), 0
    for at in range(len(keys) - 1):
        hashes[np.uint64(count)], firsts[np.uint64(count)] = keys[at], at
        count += entries[at] & IS_PREFIX & (starts[at + 1] == ends[at])
    room = (LONGEST_WORD - 1) * count + 1
    heads, following = np.zeros(len(keys), np.int32), np.empty(room, np.int32)
    sizes, found_hashes = np.empty(room, np.int32), np.empty(room, np.uint64)
    values, edge = np.empty(room, np.uint32), 1
    for more in range(1, LONGEST_WORD):
        for index in range(count):
            at = firsts[index] + more
            start, end = unchecked(starts)[at], unchecked(ends)[at]
            hashes[index] = extend_phrase(hashes[index], chars, start, end, False)
        look_up_all(lexicon, hashes[:count], extended)
        found, count = compact_hits(extended[:count], hashes, firsts), 0
        for index in range(found):
            first, value = firsts[index], extended[index] >> 1
            if IS_WORD[value >> TAG_SHIFT & 15] | (value >> CEDICT_SHIFT & 3 > 0):
                following[edge], heads[first], sizes[edge] = heads[first], edge, more + 1
                found_hashes[edge], values[edge], edge = hashes[index], value, edge + 1
            last = first + more
            hashes[np.uint64(count)], firsts[np.uint64(count)] = hashes[index], first
            adjoins = last + 1 < len(keys) and starts[last + 1] == ends[last]
            count += extended[index] & IS_PREFIX & adjoins
    return _Edges(heads, following, sizes, found_hashes, values)


@kernel
def find_compounds(chars: U32, kinds: U8, words: Spans, lexicon: U64) -> Compounds:
    """The most probable path through the DAG of dictionary words, under a unigram model.

    It is found by dynamic programming from the end, as jieba does. `words` index `chars` and
    `kinds`, and `lexicon` is a phrase table with the values that `lexicon.py` describes. A date is
    always one compound.
    """
    chars, kinds, words = borrowed((chars, kinds, words))
    starts, ends = words
    hashes, values = np.empty(len(starts), np.uint64), np.empty(len(starts), np.uint32)
    for at in range(len(starts)):
        hashes[at] = extend_phrase(GOLDEN, chars, starts[at], ends[at], False)
    look_up_all(lexicon, hashes, values)
    heads, following, edge_sizes, edge_hashes, edge_values = _find_edges(
        chars, words, hashes, values, lexicon
    )
    costs, sizes = scratch(len(starts) + 1, np.int64), np.ones(len(starts), np.int32)
    costs[-1] = 0
    for at in range(len(starts) - 1, -1, -1):
        first = np.uint64(at)
        values[first] >>= 1
        # Of equally probable words the longest wins, so a basic word must be cheaper by one.
        best, edge = _cost(values[first]) + costs[np.uint64(at + 1)], heads[first]
        costs[first], best = best, best + 1
        while edge:
            cost = _cost(edge_values[edge]) + costs[at + edge_sizes[edge]]
            if cost < best:
                costs[first], best, sizes[first] = cost, cost, edge_sizes[edge]
                hashes[first], values[first] = edge_hashes[edge], edge_values[edge]
            edge = following[edge]
        size = _date_size(chars, kinds, words, at) if kinds[starts[first]] == DIGIT else 0
        if size:
            costs[first], sizes[first], values[first] = costs[at + size], size, 0

    count = at = 0
    while at < len(starts):
        first, kept = np.uint64(at), np.uint64(count)
        at += sizes[first]
        sizes[kept], hashes[kept], values[kept] = at - 1, hashes[first], values[first]
        count += 1
    return Compounds(sizes[:count], hashes[:count], values[:count])
