"""Scoring with a linear model over hashed features: a term's low bits index 2^n rows."""

import numpy as np

from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I32, U32, kernel, noalloc
from wenliu.nlp.features.sparse import Vectors, look_up

# How many terms ahead a row is prefetched, to hide memory latency.
PREFETCH_DISTANCE = 48


def score(vectors: Vectors, table: F32) -> F32:
    """Scores as [document, class], from weights as [row, class]."""
    return _score(vectors.terms, vectors.weights, vectors.bounds, table)


def contributions(vectors: Vectors, column: F32) -> F32:
    """What each term adds to the score of one class."""
    return vectors.weights * look_up(column, vectors.terms)


@kernel
def _score(terms: U32, weights: F32, bounds: I32, table: F32) -> F32:
    scores = np.zeros((len(bounds) - 1, table.shape[1]), np.float32)
    for document in range(len(scores)):
        span = slice(bounds[document], bounds[document + 1])
        add_scores(terms[span], weights[span], table, scores[document])
    return scores


@noalloc
def add_scores(terms: U32, weights: F32, table: F32, scores: F32) -> None:
    """Add a sparse vector times `table` to `scores`, which has one value for each class.

    `table` is a C-contiguous [2^n rows, class], with at least one class.
    """
    mask = np.uint32(len(table) - 1)
    if len(scores) <= 2:  # summed in registers, which is several times as fast
        last = np.uint32(len(scores) - 1)
        first_score, last_score = scores[0], scores[last]
        for at in range(len(terms)):
            next_row = terms[np.uint64(min(at + PREFETCH_DISTANCE, len(terms) - 1))] & mask
            prefetch(table, next_row * len(scores))
            first_score += weights[at] * table[terms[at] & mask, 0]
            last_score += weights[at] * table[terms[at] & mask, last]
        scores[0], scores[last] = first_score, last_score
        return
    for at in range(len(terms)):
        row, weight = terms[at] & mask, weights[at]
        for column in range(len(scores)):
            scores[column] += weight * table[row, column]
