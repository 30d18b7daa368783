"""Scores under a linear model: a table of 2^n rows, which a term's low bits choose from."""

import numpy as np

from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I32, U32, kernel, loop
from wenliu.nlp.features.sparse import Vectors, look_up

# How many terms before its turn a row is asked for, to hide the wait for memory.
AHEAD = 48


def score(vectors: Vectors, table: F32) -> F32:
    """[document, class], from a table of [row, class]."""
    return _score(vectors.terms, vectors.weights, vectors.bounds, table)


def contributions(vectors: Vectors, column: F32) -> F32:
    """What each term adds to the score of one class."""
    return vectors.weights * look_up(column, vectors.terms)


@kernel
def _score(terms: U32, weights: F32, bounds: I32, table: F32) -> F32:
    scores = np.zeros((len(bounds) - 1, table.shape[1]), np.float32)
    for document in range(len(scores)):
        own = slice(bounds[document], bounds[document + 1])
        add_scores(terms[own], weights[own], table, scores[document])
    return scores


@loop
def add_scores(terms: U32, weights: F32, table: F32, scores: F32) -> None:
    mask = np.uint32(len(table) - 1)
    if len(scores) <= 2:  # summed in registers, which is several times as fast
        last = np.uint32(len(scores) - 1)
        of_first, of_last = scores[0], scores[last]
        for at in range(len(terms)):
            coming = terms[np.uint64(min(at + AHEAD, len(terms) - 1))] & mask
            prefetch(table, coming * len(scores))
            of_first += weights[at] * table[terms[at] & mask, 0]
            of_last += weights[at] * table[terms[at] & mask, last]
        scores[0], scores[last] = of_first, of_last
        return
    for at in range(len(terms)):
        row, weight = terms[at] & mask, weights[at]
        for column in range(len(scores)):
            scores[column] += weight * table[row, column]
