"""Phrase tables, and dictionary matching over runs of units or words.

A table is a hashed trie, like jieba's prefix dictionary: each phrase and each of its prefixes is
stored by its hash. An entry is `value << 1`, plus IS_PREFIX if a longer phrase starts with it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import SPACE
from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import unchecked
from wenliu.native.perfect_hash import build_table, look_up
from wenliu.nlp.segmenter.units import Spans, is_alphanumeric

IS_PREFIX = 1


class Matches(NamedTuple):
    """For each span: how many spans the longest phrase that starts there covers, and its value."""

    sizes: I32
    values: I32


def phrase_arrays(phrases: Mapping[str, int]) -> Arrays:
    """The stored form of phrases, which are distinct once folded. Values are 1 to 2^31 - 1."""
    ordered = sorted(phrases)
    return {
        "phrases": np.frombuffer("\n".join(ordered).encode(), np.uint8),
        "values": np.array([phrases[phrase] for phrase in ordered], np.uint32),
    }


def stored_phrases(arrays: Arrays) -> dict[str, int]:
    phrases = arrays["phrases"].tobytes().decode().splitlines()
    return dict(zip(phrases, arrays["values"].tolist(), strict=True))


def load_phrases(arrays: Arrays) -> U64:
    return build_table(*phrase_entries(arrays))


def phrase_entries(arrays: Arrays, prefix_mask: int = -1) -> tuple[U64, U32]:
    """Hashes and entries. Prefixes are stored only for values with a bit of `prefix_mask` set."""
    folded = fold([arrays["phrases"].tobytes().decode()])
    values = arrays["values"].astype(np.uint32)
    if len(folded.chars) and values.shape != (np.count_nonzero(folded.chars == ord("\n")) + 1,):
        raise ValueError("its phrases and their values differ in number")
    hashes, entries = _entries(folded.chars, folded.kinds, values, prefix_mask)
    return hashes[entries > 0], entries[entries > 0]


def phrase_table(phrases: Mapping[str, int]) -> U64:
    return load_phrases(phrase_arrays(phrases))


@kernel
def _entries(chars: U32, kinds: U8, values: U32, prefix_mask: int) -> tuple[U64, U32]:
    """The hash and entry of each phrase and prefix.

    `chars` has one phrase per line, sorted so that shared prefixes are adjacent, and `values` one
    value per line. No prefix ends in a space or inside a Latin word.
    """
    hashes, entries = np.empty(len(chars), np.uint64), np.empty(len(chars), np.uint32)
    prefix_entries = np.empty(len(chars), np.int32)  # the entry of each prefix of the last phrase
    count = phrase = depth = known = 0
    state = GOLDEN
    for at in range(len(chars)):
        if chars[at] == ord("\n"):
            state, depth, phrase = GOLDEN, 0, phrase + 1
            continue
        state = extend_hash(state, chars[at])
        last = at + 1 == len(chars) or chars[at + 1] == ord("\n")
        inside_word = not last and is_alphanumeric(kinds[at]) and is_alphanumeric(kinds[at + 1])
        if inside_word or kinds[at] == SPACE:
            continue
        if depth >= known or hashes[prefix_entries[depth]] != state:
            hashes[count], entries[count], prefix_entries[depth] = state, 0, count
            count, known = count + 1, depth + 1
        value = np.int64(values[phrase])
        if last:
            entries[prefix_entries[depth]] |= value << 1
        elif value & prefix_mask > 0:
            entries[prefix_entries[depth]] |= IS_PREFIX
        depth += 1
    return hashes[:count], entries[:count]


@inline
def pair_hash(first: int, second: int) -> np.uint64:
    return extend_hash(extend_hash(GOLDEN, first), second)


@kernel
def pair_hashes(pairs: I32) -> U64:
    hashes = np.empty(len(pairs), np.uint64)
    for at in range(len(pairs)):
        hashes[at] = pair_hash(pairs[at, 0], pairs[at, 1])
    return hashes


@inline
def extend_phrase(state: np.uint64, chars: U32, start: int, end: int, spaced: bool) -> np.uint64:
    """Extend the hash `state` by the non-empty `chars[start:end]`, after one space if `spaced`."""
    codes = unchecked(chars)
    if spaced:
        state = extend_hash(state, ord(" "))
    # Words of one and two characters take the same steps: a branch between them is unpredictable.
    state, at = extend_hash(state, codes[start]), start + 1
    while at < end - 1:
        state, at = extend_hash(state, codes[at]), at + 1
    return np.uint64(select(end - start > 1, extend_hash(state, codes[end - 1]), state))


@inline
def compact_hits(entries: U32, hashes: U64, positions: U32) -> int:
    """Compact three parallel arrays, branch-free, to the non-zero `entries`. Returns the count."""
    count = 0
    for index in range(len(entries)):
        entry, kept = entries[index], np.uint64(count)
        entries[kept], hashes[kept], positions[kept] = entry, hashes[index], positions[index]
        count += entry > 0
    return count


@kernel
def longest_matches(table: U64, chars: U32, spans: Spans) -> Matches:
    """The longest phrase of `table` that starts at each span and ends at a span's end."""
    starts, ends = spans
    sizes, values = np.zeros(len(starts), np.int32), np.zeros(len(starts), np.int32)
    for first in range(len(starts)):
        state = GOLDEN
        for at in range(first, len(starts)):
            spaced = at > first and starts[at] > ends[at - 1]
            state = extend_phrase(state, chars, starts[at], ends[at], spaced)
            entry = look_up(table, state)
            if entry > IS_PREFIX:
                sizes[first], values[first] = at - first + 1, entry >> 1
            if not entry & IS_PREFIX:
                break
    return Matches(sizes, values)


@kernel
def join_matches(spans: Spans, matches: Matches) -> tuple[Spans, I32]:
    """Forward maximum matching: merge each match into one span. Unmatched spans get value 0."""
    starts, ends = np.empty_like(spans.starts), np.empty_like(spans.ends)
    values = np.empty_like(matches.values)
    count = at = 0
    while at < len(starts):
        starts[count], values[count] = spans.starts[at], matches.values[at]
        at += max(matches.sizes[at], 1)
        ends[count] = spans.ends[at - 1]
        count += 1
    return Spans(starts[:count], ends[:count]), values[:count]
