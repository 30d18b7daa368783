"""Static word vectors, and a text's vector: the weighted sum of its words'. A stored format.

A vector has unit length, and four bits for each dimension. Byte `b` holds dimension `b` in its low
half and dimension `VECTOR_BYTES + b` in its high half, each as a number of STEPs plus ZERO.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.engine.index.tokens import BREAK, FORM_BITS, WORD, Tokens, tokenize
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I32, I64, U8, U16, U32, U64, as_int64, kernel, noalloc
from wenliu.native.memory import borrowed
from wenliu.native.perfect_hash import aligned_zeros, build_table, look_up, look_up_all
from wenliu.native.ragged import Ragged

DIMENSIONS = 256
VECTOR_BYTES = DIMENSIONS // 2
# A third of a dimension's standard deviation, which is the best step for 16 levels.
STEP, ZERO = DIMENSIONS**-0.5 / 3, 8
# A vector is made from this many tokens, the title's first. That bounds its cost.
MAX_TOKENS = 400
# So many weighted vectors can be summed in 16 bits, which is faster than in 32.
_NARROW_SUMS = 0xFFFF // (0xFF * 15)


class WordVectors(NamedTuple):
    table: U64  # from a word's `phrase_hash` to its row plus 1
    codes: U8  # VECTOR_BYTES for each row
    weights: U8  # by row


@cache
def word_vectors() -> WordVectors:
    arrays = load_shipped("vectors")
    codes = aligned_zeros(arrays["codes"].size, np.uint8)
    codes[:] = arrays["codes"].ravel()
    return WordVectors(phrase_table(read_phrases(arrays["words"])), codes, arrays["weights"])


def read_phrases(lines: U8) -> list[str]:
    return lines.tobytes().decode().split("\n")


def phrase_table(phrases: Sequence[str]) -> U64:
    """A perfect hash table of each phrase's index plus 1. Their stems must differ."""
    return build_table(phrase_hashes(phrases), np.arange(1, len(phrases) + 1, dtype=np.uint32))


def phrase_hashes(phrases: Sequence[str]) -> U64:
    tokens = tokenize(fold(phrases))
    return _hash_texts(tokens.ids, tokens.bounds)


def document_vectors(tokens: Tokens, sizes: U8) -> Ragged:
    """A row of VECTOR_BYTES for each document. `sizes` is from `word_sizes`."""
    model = word_vectors()
    rows, bounds = vocabulary_rows(tokens.ids, sizes, tokens.bounds[::2].copy(), model.table)
    codes = quantise(sum_vectors(rows, bounds, model))
    return Ragged(codes.ravel(), np.arange(len(bounds)) * VECTOR_BYTES)


def no_vectors(documents: int) -> Ragged:
    return Ragged(np.zeros(0, np.uint8), np.zeros(documents + 1, np.int64))


@noalloc
def phrase_hash(ids: I64, first: int, size: int) -> np.uint64:
    state = GOLDEN
    for at in range(first, first + size):
        state = extend_hash(state, ids[at] >> FORM_BITS)
    return state


@kernel
def _hash_texts(ids: I64, bounds: I32) -> U64:
    hashes = np.empty(len(bounds) - 1, np.uint64)
    for text in range(len(hashes)):
        first = as_int64(bounds[text])
        hashes[text] = phrase_hash(ids, first, bounds[text + 1] - first)
    return hashes


@kernel
def vocabulary_rows(ids: I64, sizes: U8, bounds: I32, table: U64) -> tuple[U32, I64]:
    """The rows of each text's words, and the bounds of each text's rows.

    Each Latin token is a word, and is left out if it has no row. A Chinese word that has none is
    split into the longest pieces that have.
    """
    ids, sizes, table = borrowed((ids, sizes, table))
    rows, row_bounds = np.empty(len(ids) + 1, np.uint32), np.zeros(len(bounds), np.int64)
    hashes, found = np.empty(MAX_TOKENS, np.uint64), np.empty(MAX_TOKENS, np.uint32)
    starts, count = np.empty(MAX_TOKENS + 1, np.int64), as_int64(0)
    for text in range(len(bounds) - 1):
        at, words = as_int64(bounds[text]), 0
        last = min(bounds[text + 1], at + MAX_TOKENS)
        while at < last:
            size = 1 if ids[at] >= WORD else max(min(as_int64(sizes[at]), last - at), 1)
            hashes[words], starts[words] = phrase_hash(ids, at, size), at
            words, at = words + 1, at + size
        starts[words] = last
        look_up_all(table, hashes[:words], found)
        for word in range(words):
            rows[count] = found[word] - 1
            count += found[word] > 0
            if not found[word] and starts[word + 1] - starts[word] > 1:
                count = _add_pieces(ids[starts[word] : starts[word + 1]], table, rows, count)
        row_bounds[text + 1] = count
    return rows[:count], row_bounds


@kernel
def _add_pieces(word: I64, table: U64, rows: U32, count: int) -> int:
    at = as_int64(0)
    while at < len(word):
        size, found = len(word) - at + 1, as_int64(0)
        while size > 1 and not found:
            size -= 1
            found = look_up(table, phrase_hash(word, at, size))
        rows[count] = found - 1
        count += found > 0 and word[at] != BREAK
        at += size
    return count


@kernel
def sum_vectors(rows: U32, bounds: I64, model: WordVectors) -> F32:
    """For each text, the weighted sum of the vectors of its `rows`, at unit length or all zero."""
    rows, model = borrowed((rows, model))
    vectors = np.empty((len(bounds) - 1, DIMENSIONS), np.float32)
    sums, narrow = np.empty(DIMENSIONS, np.int32), np.zeros(DIMENSIONS, np.uint16)
    for text in range(len(vectors)):
        own, total = rows[bounds[text] : bounds[text + 1]], 0
        for row in own:
            prefetch(model.weights, row)
            prefetch(model.codes, row * VECTOR_BYTES)
            prefetch(model.codes, row * VECTOR_BYTES + 64)
        sums[:] = 0
        for first in range(0, len(own), _NARROW_SUMS):
            for row in own[first : first + _NARROW_SUMS]:
                _add_vector(model.codes[row * VECTOR_BYTES :], as_int64(model.weights[row]), narrow)
                total += model.weights[row]
            for at in range(DIMENSIONS):
                sums[at] += narrow[at]
                narrow[at] = 0
        squares = 0
        for at in range(DIMENSIONS):
            sums[at] -= ZERO * total
            squares += sums[at] * sums[at]
        scale = np.float32(max(squares, 1) ** -0.5)
        for at in range(DIMENSIONS):
            vectors[text, at] = np.float32(sums[at]) * scale
    return vectors


@noalloc
def _add_vector(codes: U8, weight: int, sums: U16) -> None:
    for at in range(VECTOR_BYTES):
        sums[at] += np.uint16(np.uint16(weight) * (codes[at] & 15))
        sums[VECTOR_BYTES + at] += np.uint16(np.uint16(weight) * (codes[at] >> 4))


def quantise(vectors: F32) -> U8:
    levels = (vectors * np.float32(1 / STEP) + np.float32(ZERO + 0.5)).clip(0, 15).astype(np.uint8)
    return levels[:, :VECTOR_BYTES] | levels[:, VECTOR_BYTES:] << np.uint8(4)


def dequantise(codes: U8) -> F32:
    levels = np.concatenate([codes & 15, codes >> 4], axis=-1).astype(np.float32)
    return (levels - np.float32(ZERO)) * np.float32(STEP)
