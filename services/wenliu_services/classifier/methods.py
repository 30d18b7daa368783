"""Four ways to train a linear model. Each returns its weights and the bias of each class."""

from collections.abc import Callable

import numpy as np

from wenliu.native.jit import F32
from wenliu.nlp.features.fitting import Examples, fit
from wenliu.nlp.features.linear import contributions

Method = Callable[[Examples, int], tuple[F32, F32]]  # the number is that of the rows

SMOOTHING = 0.03  # of naive Bayes, in the units of a unit vector's weights
LOGISTIC_COST = 30
PASSES = 8
ENTROPY_SMOOTHING, LEAST_TERM_WEIGHT = 0.01, 0.3


def svm(examples: Examples, rows: int) -> tuple[F32, F32]:
    return fit(examples, rows, logistic=False, passes=PASSES)


def logistic(examples: Examples, rows: int) -> tuple[F32, F32]:
    rescaled = examples._replace(costs=examples.costs * LOGISTIC_COST)
    return fit(rescaled, rows, logistic=True, passes=PASSES)


def naive_bayes(examples: Examples, rows: int) -> tuple[F32, F32]:
    """Multinomial naive Bayes with equal priors. Each term's log probabilities are centred."""
    sums = _class_sums(examples, rows)
    seen = sums.any(1, keepdims=True)
    logs = np.log(sums + SMOOTHING) - np.log(sums.sum(0) + SMOOTHING * int(seen.sum()))
    return (logs - logs.mean(1, keepdims=True)) * seen, np.zeros(sums.shape[1], np.float32)


def nearest_centroid(examples: Examples, rows: int) -> tuple[F32, F32]:
    """Nearest centroid: the score is the cosine to each class's mean."""
    sums = _class_sums(examples, rows)
    return sums / np.linalg.norm(sums, axis=0).clip(1e-9), np.zeros(sums.shape[1], np.float32)


def entropy_weights(examples: Examples, rows: int) -> F32:
    """Supervised term weights: a term weighs more, the fewer classes it is spread over.

    They are scaled to keep the vectors' mean squared length.
    """
    shares = _class_sums(examples, rows) + ENTROPY_SMOOTHING
    shares /= shares.sum(1, keepdims=True)
    weights = LEAST_TERM_WEIGHT + 1 + (shares * np.log(shares)).sum(1) / np.log(shares.shape[1])
    before, after = examples.vectors.weights, contributions(examples.vectors, weights)
    growth = np.sqrt((np.square(after).sum() + 1e-9) / (np.square(before).sum() + 1e-9))
    return np.asarray(weights / growth, np.float32)


def _class_sums(examples: Examples, rows: int) -> F32:
    (terms, weights, _, bounds), signs, costs = examples
    sizes, classes = np.diff(bounds), signs.shape[1]
    cells = (terms & (rows - 1)).astype(np.intp) * classes + np.repeat(signs.argmax(1), sizes)
    sums = np.bincount(cells, weights * np.repeat(costs, sizes), rows * classes)
    return sums.reshape(rows, classes).astype(np.float32)


# Of equally accurate methods, the earlier is chosen.
METHODS: dict[str, Method] = {
    "svm": svm,
    "logistic": logistic,
    "bayes": naive_bayes,
    "centroids": nearest_centroid,
}
