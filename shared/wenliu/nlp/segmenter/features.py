"""What the segmenter sees of each unit."""

from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.core.text.hashing import extend_hash
from wenliu.core.text.kinds import DIGIT
from wenliu.native.intrinsics import choose
from wenliu.native.jit import I16, I32, U32, U64, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import build_table, look_up_all
from wenliu.nlp.segmenter.lexicon import (
    CEDICT_SHIFT,
    CLASS_BITS,
    CLASS_MASK,
    TAG_SHIFT,
    lexicon_entries,
)
from wenliu.nlp.segmenter.phrases import CONTINUES, keep_found, pair_hash, pair_hashes
from wenliu.nlp.segmenter.units import is_alphanumeric
from wenliu.nlp.sequence.model import place_rows, unpack_chain

# A unit is its word's Beginning, Middle or End, or a Single word.
LABELS = 4
B, M, E, S = range(LABELS)
# A key scores the unit before its own, its own, and the next two.
WINDOW, REACH = 4, 1
WIDTH = WINDOW * LABELS

# The unit; it and the next; their class in the dictionary; a longer word of the dictionary.
TEMPLATES = 4
SYMBOL, PAIR, SHORT_WORD, LONG_WORD = range(TEMPLATES)
LONGEST_WORD = 8

# The ranges of rows. The key of each is its row, but for pairs, whose key is PAIR_KEYS plus their
# two symbols at 16 bits each.
SYMBOLS = 1 << 16
SHORT_ROWS = SYMBOLS
LONG_ROWS = SHORT_ROWS + (1 << CLASS_BITS)
PAIR_ROWS = LONG_ROWS + (1 << 12)
PAIR_KEYS = 1 << 32
# An n-gram's entry is its entry in the lexicon as far as its class, then the row of a pair.
ROW_SHIFT = CLASS_BITS + 1


class Cutter(NamedTuple):
    """A chain whose features come straight as rows, with one look-up for each n-gram."""

    ngrams: U64
    weights: I16
    moves: I32


def load_cutter(arrays: Arrays) -> Cutter:
    keys, weights, moves, reach = unpack_chain(arrays, LABELS)
    paired = keys >= PAIR_KEYS
    count = PAIR_ROWS + int(np.count_nonzero(paired))
    if (
        (reach, weights.shape[1]) != (REACH, WIDTH)
        or count >> (32 - ROW_SHIFT)
        or (keys >= np.where(paired, 2 * PAIR_KEYS, PAIR_ROWS)).any()
    ):
        raise ValueError("its features are not a segmenter's")
    rows = keys.astype(np.uint32)
    rows[paired] = np.arange(PAIR_ROWS, count)
    pairs = np.column_stack(np.divmod(keys[paired] - PAIR_KEYS, SYMBOLS)).astype(np.int32)
    hashes, entries = lexicon_entries()
    ngrams = build_table(
        np.concatenate([hashes, pair_hashes(pairs)]),
        np.concatenate([entries & (1 << ROW_SHIFT) - 1, rows[paired] << ROW_SHIFT]),
    )
    return Cutter(ngrams, place_rows(weights, rows, count), moves)


@inline
def symbol_of(code: int, kind: int, size: int) -> int:
    """A character stands for itself, a number for its length, and any Latin word for all."""
    if is_alphanumeric(kind):
        return ord("0") + min(size, 5) if kind == DIGIT else code if size == 1 else ord("A")
    return min(code, SYMBOLS - 1)


@inline
def _standing(short_row: int) -> int:
    """Two bits: whether a pair is a word at all, and whether CC-CEDICT has it."""
    word_class = np.int64(short_row) - SHORT_ROWS
    return int((word_class > 0) + 2 * (word_class >> CEDICT_SHIFT > 0))


@kernel
def unit_rows(symbols: U32, ngrams: U64) -> U32:
    count = len(symbols)
    rows = np.zeros((TEMPLATES, count), np.uint32)
    states, entries = scratch(count - 1, np.uint64), scratch(count - 1, np.uint32)
    for at in range(count):
        rows[SYMBOL, at] = symbols[at]
    for at in range(count - 1):
        states[at] = pair_hash(symbols[at], symbols[at + 1])
    look_up_all(ngrams, states, entries)
    for at in range(count - 1):
        rows[PAIR, at] = entries[at] >> ROW_SHIFT
        rows[SHORT_WORD, at] = SHORT_ROWS + (entries[at] >> 1 & CLASS_MASK)
    _mark_long_words(symbols, ngrams, states, entries, rows)
    return rows


@kernel
def _mark_long_words(symbols: U32, ngrams: U64, states: U64, entries: U32, rows: U32) -> None:
    """The dictionary is searched a length at a time, at all the places that are still open, and
    with no branch on what is found, so that no look-up waits for another.
    """
    short_words, long_words = unchecked(rows[SHORT_WORD]), unchecked(rows[LONG_WORD])
    places, count = scratch(len(states), np.uint32), 0
    for at in range(len(states) - 1):
        places[np.uint64(count)] = at
        count += entries[at] & CONTINUES
    for index in range(count):
        states[index] = states[places[index]]
    for size in range(3, LONGEST_WORD + 1):
        count -= count > 0 and places[count - 1] + size > len(symbols)
        if not count:
            break
        for index in range(count):
            states[index] = extend_hash(states[index], unchecked(symbols)[places[index] + size - 1])
        look_up_all(ngrams, states[:count], entries)
        found, count = keep_found(entries[:count], states, places), 0
        for index in range(found):
            at, word_class = int(np.int64(places[index])), entries[index] >> 1 & CLASS_MASK
            head, tail = at + (size > 3), at + size - 2
            # A row tells the word's tag, its size, and whether each of its ends is a word too.
            ends = _standing(short_words[at]) << 2 | _standing(short_words[tail])
            row = LONG_ROWS + (ends << 6 | word_class >> TAG_SHIFT)
            sized = choose(word_class > 0, row + (min(size - 3, 2) << 10), 0)
            long_words[head] = max(long_words[head], sized)
            if size > 4 and word_class:
                long_words[tail] = row + (3 << 10)
            states[np.uint64(count)], places[np.uint64(count)] = states[index], at
            count += entries[index] & CONTINUES
