"""A sparse vector for each document of a batch, end to end."""

from typing import NamedTuple

import numpy as np

from wenliu.native.intrinsics import choose
from wenliu.native.jit import F32, I32, U32, kernel, loop

# So many that a term seldom finds another in its slot, and so few that they stay in the cache.
_LEAST_SLOTS = 8192
_DAMPED = 1 + np.log(np.arange(256, dtype=np.float32).clip(1))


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
def counting_slots(most_uses: int) -> U32:
    """What `log_counts` needs for the documents of one batch, if none has more uses than this."""
    size = _LEAST_SLOTS
    while size < 2 * most_uses:
        size *= 2
    return np.zeros(size, np.uint32)


@loop
def log_counts(terms: U32, weights: F32, places: I32, first: int, end: int, slots: U32) -> int:
    """Turn one document's uses into each term once, in order of first use. Returns their end.

    A use weighs a whole number. A term's weight is 1 + the log of its uses' sum.
    """
    # Open addressing, from a term to its index plus one. What earlier documents left is empty.
    mask, kept = len(slots) - 1, first
    for use in range(np.uint64(first), np.uint64(end)):
        term, weight = terms[use], weights[use]
        slot = term & mask
        terms[np.uint64(kept)], weights[np.uint64(kept)] = term, 0
        places[np.uint64(kept)] = places[use]
        while True:
            # No branch on whether the term is new, which cannot be predicted.
            held = np.int64(slots[np.uint64(slot)])
            at = choose(held > first, held - 1, kept)
            if terms[np.uint64(at)] == term:
                break
            slot = (slot + 1) & mask
        slots[np.uint64(slot)] = at + 1
        weights[np.uint64(at)] += weight
        kept += int(held <= first)
    for index in range(np.uint64(first), np.uint64(kept)):
        count = weights[index]
        weights[index] = _DAMPED[np.uint32(count)] if count < len(_DAMPED) else 1 + np.log(count)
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
