"""A sparse vector for each document of a batch, end to end."""

from typing import NamedTuple

import numpy as np

from wenliu.kernels import F32, I32, U32, kernel


class Vectors(NamedTuple):
    """Document `d` owns `bounds[d]` to `bounds[d + 1]` of the first three arrays."""

    terms: U32  # hashes
    weights: F32
    places: I32  # where the term is first used: a row of the batch's words, or a character
    bounds: I32

    def span(self, document: int) -> slice:
        return slice(self.bounds[document], self.bounds[document + 1])


def look_up(table: F32, terms: U32) -> F32:
    """Each term's entry in a table of 2^n."""
    entries: F32 = table[terms & (len(table) - 1)]
    return entries


def summed(uses: Vectors) -> Vectors:
    """Each term once a document, in order of first use, with the weights of its uses added."""
    count = _sum_in_place(*uses)
    return Vectors(uses.terms[:count], uses.weights[:count], uses.places[:count], uses.bounds)


def scaled(vectors: Vectors, table: F32, padding: float = 0.0) -> Vectors:
    """Each weight times its term's entry in a table of 2^n, and then each vector to unit length.

    `padding` is added to the squared length, so that a few words do not speak as loudly as many.
    """
    weights = _scale(vectors.terms, vectors.weights, vectors.bounds, table, padding)
    return vectors._replace(weights=weights)


def joined(parts: list[Vectors]) -> Vectors:
    """The documents of all parts, in order. Their places no longer mean anything."""
    sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
    terms = np.concatenate([part.terms for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    return Vectors(terms, weights, np.zeros(len(terms), np.int32), np.cumsum(sizes, dtype=np.int32))


@kernel
def _sum_in_place(terms: U32, weights: F32, places: I32, bounds: I32) -> int:
    longest = 0
    for document in range(len(bounds) - 1):
        longest = max(longest, bounds[document + 1] - bounds[document])
    size = 1024
    while size < 4 * longest:
        size *= 2
    # Open addressing, from term to where it is kept. What earlier documents left counts as empty.
    kept_at = np.full(size, -1, np.int32)
    mask = np.uint64(size - 1)
    kept = start = 0
    for document in range(len(bounds) - 1):
        first, end = kept, bounds[document + 1]
        for use in range(start, end):
            term, weight = terms[use], weights[use]
            slot = np.uint64(term) & mask
            while kept_at[slot] >= first and terms[kept_at[slot]] != term:
                slot = (slot + np.uint64(1)) & mask
            if kept_at[slot] >= first:
                weights[kept_at[slot]] += weight
            else:
                kept_at[slot] = kept
                terms[kept], weights[kept], places[kept] = term, weight, places[use]
                kept += 1
        bounds[document + 1], start = kept, end
    return kept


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
