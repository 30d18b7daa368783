"""Forward maximum matching of the gazetteer's names over a text's words."""

import numpy as np

from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U32, U64, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up_all
from wenliu.nlp.segmenter.phrases import IS_PREFIX, compact_hits, extend_phrase
from wenliu.nlp.tagger.gazetteer import LISTED_BITS, LISTED_MASK, NAME_BITS, NAME_MASK

LONGEST_NAME = 8

# A template's keys, and where its range of keys begins.
Template = tuple[U64, int]


@kernel
def match_names(
    chars: U32, words: I32, keys: U64, entries: U32, table: U64, names: Template, listed: Template
) -> None:
    """Give each word of a name a key: the name's types, and the word's BMES position in it.

    The dictionaries' names and the listed ones are matched apart, in one search of `table`. `keys`
    has each single word's hash, and `entries` its entry.
    """
    cells = unchecked(words)
    # Of the longest name that starts at each word: how many more words it has, then its types.
    longest, longest_listed = scratch(len(words), np.uint32), scratch(len(words), np.uint32)
    for at in range(len(words)):
        longest[at] = entries[at] >> 1 & NAME_MASK
        longest_listed[at] = entries[at] >> 1 + NAME_BITS & LISTED_MASK
    # Breadth-first prefix search: all matches grow by one word, so that cache misses overlap.
    hashes, positions, count = scratch(len(words), np.uint64), scratch(len(words), np.uint32), 0
    for at in range(len(words)):
        hashes[np.uint64(count)], positions[np.uint64(count)] = keys[at], at
        count += entries[at] & IS_PREFIX
    extended = scratch(count, np.uint32)
    for more in range(1, LONGEST_NAME):
        if count > 0 and positions[count - 1] + more >= len(words):
            count -= 1
        if not count:
            break
        for index in range(count):
            cell = 3 * (positions[index] + more)
            start, end, spaced = cells[cell], cells[cell + 1], cells[cell] > cells[cell - 2]
            hashes[index] = extend_phrase(hashes[index], chars, start, end, spaced)
        look_up_all(table, hashes[:count], extended)
        found, count = compact_hits(extended[:count], hashes, positions), 0
        for index in range(found):
            at, value = positions[index], extended[index] >> 1
            types, kind = value & NAME_MASK, value >> NAME_BITS & LISTED_MASK
            longest[at] = select(types > 0, more << NAME_BITS | types, longest[at])
            longest_listed[at] = select(kind > 0, more << LISTED_BITS | kind, longest_listed[at])
            hashes[np.uint64(count)], positions[np.uint64(count)] = hashes[index], at
            count += extended[index] & IS_PREFIX
    _fill_keys(longest, NAME_BITS, names[0], names[1])
    _fill_keys(longest_listed, LISTED_BITS, listed[0], listed[1])


@inline
def _fill_keys(longest: U32, bits: int, keys: U64, base: int) -> None:
    starts, count = scratch(len(longest), np.uint32), 0
    for at in range(len(longest)):  # branch-free, since names come at no regular places
        starts[np.uint64(count)] = at
        count += longest[at] > 0
    last = -1
    for index in range(count):
        first = int(np.int64(starts[index]))
        if first > last:
            last, types = first + (longest[first] >> bits), longest[first] & (1 << bits) - 1
            keys[last] = base + (1 << bits | types)
            for at in range(first + 1, last):
                keys[at] = base + types
            keys[first] = base + (2 + (first == last) << bits | types)
