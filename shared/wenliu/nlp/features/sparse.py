"""A sparse vector for each document of a batch, concatenated as in a CSR matrix."""

from typing import NamedTuple

import numpy as np

from wenliu.native.hash_table import find_or_add, slot_count
from wenliu.native.jit import F32, I32, U32, as_int64, kernel, noalloc

# Enough slots to make collisions rare, and few enough to stay in the cache.
_MIN_SLOTS = 8192
_LOG_TF = 1 + np.log(np.arange(256, dtype=np.float32).clip(1))


class Vectors(NamedTuple):
    """Document `d` owns `bounds[d]` to `bounds[d + 1]` of the first three arrays."""

    terms: U32  # hashes
    weights: F32
    places: I32  # the term's first occurrence: a row of the batch's words, or a character
    bounds: I32

    def span(self, document: int) -> slice:
        return slice(self.bounds[document], self.bounds[document + 1])


def look_up(table: F32, terms: U32) -> F32:
    """Each term's entry in a table of 2^n."""
    entries: F32 = table[terms & (len(table) - 1)]
    return entries


def scaled(vectors: Vectors, table: F32, padding: float = 0.0) -> Vectors:
    """Each weight times its term's entry in a table of 2^n, and then each vector to unit length.

    `padding` is added to the squared length, which keeps the vector of a short text shorter.
    """
    weights = _scale(vectors.terms, vectors.weights, vectors.bounds, table, padding)
    return vectors._replace(weights=weights)


def joined(parts: list[Vectors]) -> Vectors:
    """The documents of all parts, in order. `places` is set to zeros."""
    sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
    terms = np.concatenate([part.terms for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    return Vectors(terms, weights, np.zeros(len(terms), np.int32), np.cumsum(sizes, dtype=np.int32))


@kernel
def counting_slots(max_length: int) -> U32:
    """The hash table for `log_counts`, for a batch with no more terms than this in a document."""
    return np.zeros(max(_MIN_SLOTS, slot_count(max_length)), np.uint32)


@noalloc
def log_counts(terms: U32, weights: F32, places: I32, first: int, end: int, slots: U32) -> int:
    """Merge equal terms of `first:end` in place, in order of first occurrence. Returns the new end.

    Weights come in as whole numbers, and go out as 1 + the log of their sum (sublinear TF).
    Documents that share `slots` must come in order, each starting at or after the last one's end.
    """
    kept = np.uint64(first)
    for at in range(np.uint64(first), np.uint64(end)):
        term, weight = terms[at], weights[at]
        weights[kept], places[kept] = 0, places[at]
        index = find_or_add(slots, terms, first, kept, term, term)
        weights[index] += weight
        kept += np.uint64(index == kept)
    for index in range(np.uint64(first), kept):
        count = weights[index]
        weights[index] = _LOG_TF[np.uint32(count)] if count < len(_LOG_TF) else 1 + np.log(count)
    return as_int64(kept)


@kernel
def _scale(terms: U32, weights: F32, bounds: I32, table: F32, padding: float) -> F32:
    mask = np.uint32(len(table) - 1)
    result = np.empty_like(weights)
    for at in range(len(terms)):
        result[at] = weights[at] * table[terms[at] & mask]
    for document in range(len(bounds) - 1):
        vector = result[bounds[document] : bounds[document + 1]]
        squares = padding + 1e-12
        for weight in vector:
            squares += weight * weight
        shrink = np.float32(1 / np.sqrt(squares))
        for at in range(len(vector)):
            vector[at] *= shrink
    return result
