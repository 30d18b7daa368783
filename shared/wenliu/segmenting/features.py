"""What the segmenter sees of each unit."""

from typing import NamedTuple

import numpy as np

from wenliu.chain.lanes import choose
from wenliu.chain.model import place_rows, unpack_chain
from wenliu.chain.table import build_table, expect, look_up
from wenliu.kernels import I16, I32, U32, U64, inline, kernel
from wenliu.models.files import Arrays
from wenliu.segmenting.lexicon import (
    CEDICT_SHIFT,
    CLASS_BITS,
    CLASS_MASK,
    TAG_SHIFT,
    lexicon_entries,
)
from wenliu.segmenting.phrases import CONTINUES, pair_hash, pair_hashes
from wenliu.segmenting.units import is_alphanumeric
from wenliu.text.hashing import extend_hash
from wenliu.text.kinds import DIGIT

# A unit is its word's Beginning, Middle or End, or a Single word.
LABELS = 4
B, M, E, S = range(LABELS)
# A key scores the unit before its own, its own, and the next two.
WINDOW, REACH = 4, 1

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
        (reach, weights.shape[1]) != (REACH, WINDOW * LABELS)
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
    # The dictionary is searched a length at a time, at all the places that are still open, and
    # with no branch on what is found, so that no look-up waits for another.
    states, open_at = np.empty(count, np.uint64), np.empty(count, np.uint32)
    still_open = np.uint32(0)
    for at in range(count):
        rows[SYMBOL, at] = symbols[at]
    for at in range(count - 1):
        states[at] = pair_hash(symbols[at], symbols[at + 1])
        expect(ngrams, states[at])
    for at in range(count - 1):
        state = states[at]
        entry = look_up(ngrams, state)
        rows[PAIR, at] = entry >> ROW_SHIFT
        rows[SHORT_WORD, at] = SHORT_ROWS + (entry >> 1 & CLASS_MASK)
        states[still_open], open_at[still_open] = state, at
        still_open = np.uint32(still_open + (entry & CONTINUES))

    for size in range(3, LONGEST_WORD + 1):
        while still_open and open_at[still_open - 1] + size > count:
            still_open = np.uint32(still_open - 1)
        searched, still_open = still_open, np.uint32(0)
        for index in range(searched):
            last = np.uint32(open_at[index] + size - 1)
            states[index] = extend_hash(states[index], symbols[last])
            expect(ngrams, states[index])
        for index in range(searched):
            at, entry = int(np.int64(open_at[index])), look_up(ngrams, states[index])
            word_class, tail = entry >> 1 & CLASS_MASK, np.uint32(at + size - 2)
            # A row tells the word's tag, its size, and whether each of its ends is a word too.
            ends = _standing(rows[SHORT_WORD, np.uint32(at)]) << 2
            ends |= _standing(rows[SHORT_WORD, tail])
            row = LONG_ROWS + (ends << 6 | word_class >> TAG_SHIFT)
            head = np.uint32(at + (size > 3))
            sized = choose(word_class > 0, row + (min(size - 3, 2) << 10), 0)
            rows[LONG_WORD, head] = max(rows[LONG_WORD, head], sized)
            if size > 4 and word_class:
                rows[LONG_WORD, tail] = row + (3 << 10)
            states[still_open], open_at[still_open] = states[index], at
            still_open = np.uint32(still_open + (entry & CONTINUES))
    return rows
