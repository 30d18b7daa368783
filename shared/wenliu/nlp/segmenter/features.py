"""The segmenter's feature templates."""

from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.core.text.hashing import extend_hash
from wenliu.core.text.kinds import DIGIT
from wenliu.native.intrinsics import select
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
from wenliu.nlp.segmenter.phrases import IS_PREFIX, compact_hits, pair_hash, pair_hashes
from wenliu.nlp.segmenter.units import is_alphanumeric
from wenliu.nlp.sequence.model import place_rows, unpack_chain

# A unit is its word's Beginning, Middle or End, or a Single word.
LABELS = 4
B, M, E, S = range(LABELS)
# A key scores the unit before its own, its own, and the next two.
WINDOW, REACH = 4, 1
WIDTH = WINDOW * LABELS

# The templates: the unigram, the bigram with the next unit, that bigram's class in the lexicon,
# and a lexicon word of three or more units.
TEMPLATES = 4
SYMBOL, PAIR, SHORT_WORD, LONG_WORD = range(TEMPLATES)
LONGEST_WORD = 8

# The ranges of weight rows. A feature's key is its row, except that a bigram's key is PAIR_KEYS
# plus its two symbols at 16 bits each.
SYMBOLS = 1 << 16
SHORT_ROWS = SYMBOLS
LONG_ROWS = SHORT_ROWS + (1 << CLASS_BITS)
PAIR_ROWS = LONG_ROWS + (1 << 12)
PAIR_KEYS = 1 << 32
# An n-gram's entry has the IS_PREFIX bit, then its lexicon class, then a bigram's weight row.
ROW_SHIFT = CLASS_BITS + 1


class BmesModel(NamedTuple):
    """A BMES character-tagging model. One look-up in `ngrams` gives all of an n-gram's features."""

    ngrams: U64
    weights: I16
    transitions: I32


def load_bmes_model(arrays: Arrays) -> BmesModel:
    keys, weights, transitions, reach = unpack_chain(arrays, LABELS)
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
    return BmesModel(ngrams, place_rows(weights, rows, count), transitions)


@inline
def symbol_of(code: int, kind: int, size: int) -> int:
    """A unit's feature symbol: its character, a number's length, or 'A' for any longer Latin
    word.
    """
    if is_alphanumeric(kind):
        return ord("0") + min(size, 5) if kind == DIGIT else code if size == 1 else ord("A")
    return min(code, SYMBOLS - 1)


@inline
def _bigram_status(short_row: int) -> int:
    """Two bits: whether a pair is a word at all, and whether CC-CEDICT has it."""
    word_class = np.int64(short_row) - SHORT_ROWS
    return int((word_class > 0) + 2 * (word_class >> CEDICT_SHIFT > 0))


@kernel
def unit_rows(symbols: U32, ngrams: U64) -> U32:
    """The weight rows `[template, unit]` for a non-empty run of symbols. Row 0 is no feature."""
    count = len(symbols)
    rows = np.zeros((TEMPLATES, count), np.uint32)
    hashes, entries = scratch(count - 1, np.uint64), scratch(count - 1, np.uint32)
    for at in range(count):
        rows[SYMBOL, at] = symbols[at]
    for at in range(count - 1):
        hashes[at] = pair_hash(symbols[at], symbols[at + 1])
    look_up_all(ngrams, hashes, entries)
    for at in range(count - 1):
        rows[PAIR, at] = entries[at] >> ROW_SHIFT
        rows[SHORT_WORD, at] = SHORT_ROWS + (entries[at] >> 1 & CLASS_MASK)
    _mark_long_words(symbols, ngrams, hashes, entries, rows)
    return rows


@kernel
def _mark_long_words(symbols: U32, ngrams: U64, hashes: U64, entries: U32, rows: U32) -> None:
    """Fill `rows[LONG_WORD]` by a breadth-first prefix search of the lexicon.

    All positions that still match a prefix are extended by one symbol and looked up as a batch.
    Compaction is branch-free, so that cache misses overlap. `hashes` and `entries` hold each
    bigram's hash and entry, and are overwritten.
    """
    short_words, long_words = unchecked(rows[SHORT_WORD]), unchecked(rows[LONG_WORD])
    positions, count = scratch(len(hashes), np.uint32), 0
    for at in range(len(hashes) - 1):
        positions[np.uint64(count)] = at
        count += entries[at] & IS_PREFIX
    for index in range(count):
        hashes[index] = hashes[positions[index]]
    for size in range(3, LONGEST_WORD + 1):
        if count > 0 and positions[count - 1] + size > len(symbols):
            count -= 1
        if not count:
            break
        for index in range(count):
            hashes[index] = extend_hash(
                hashes[index], unchecked(symbols)[positions[index] + size - 1]
            )
        look_up_all(ngrams, hashes[:count], entries)
        found, count = compact_hits(entries[:count], hashes, positions), 0
        for index in range(found):
            at, word_class = int(np.int64(positions[index])), entries[index] >> 1 & CLASS_MASK
            head, tail = at + (size > 3), at + size - 2
            # The row encodes the word's tag and size, and whether its end bigrams are words.
            end_status = _bigram_status(short_words[at]) << 2 | _bigram_status(short_words[tail])
            row = LONG_ROWS + (end_status << 6 | word_class >> TAG_SHIFT)
            sized = select(word_class > 0, row + (min(size - 3, 2) << 10), 0)
            long_words[head] = max(long_words[head], sized)
            if size > 4 and word_class:
                long_words[tail] = row + (3 << 10)
            hashes[np.uint64(count)], positions[np.uint64(count)] = hashes[index], at
            count += entries[index] & IS_PREFIX
