"""Four ways to train a linear model. Each returns its weights and the bias of each class."""

from collections.abc import Callable

import numpy as np

from wenliu.native.jit import F32
from wenliu.nlp.features.fitting import Examples, fit
from wenliu_services.classifier.model import ROWS

Method = Callable[[Examples], tuple[F32, F32]]

SMOOTHING = 0.03  # of naive Bayes, in the units of a unit vector's weights
LOGISTIC_COST = 30
PASSES = 8


def svm(examples: Examples) -> tuple[F32, F32]:
    return fit(examples, ROWS, logistic=False, passes=PASSES)


def logistic(examples: Examples) -> tuple[F32, F32]:
    rescaled = examples._replace(costs=examples.costs * LOGISTIC_COST)
    return fit(rescaled, ROWS, logistic=True, passes=PASSES)


def naive_bayes(examples: Examples) -> tuple[F32, F32]:
    """Multinomial naive Bayes with equal priors. Each term's log probabilities are centred."""
    sums = _class_sums(examples)
    seen = sums.any(1, keepdims=True)
    logs = np.log(sums + SMOOTHING) - np.log(sums.sum(0) + SMOOTHING * int(seen.sum()))
    return (logs - logs.mean(1, keepdims=True)) * seen, np.zeros(sums.shape[1], np.float32)


def nearest_centroid(examples: Examples) -> tuple[F32, F32]:
    """Nearest centroid: the score is the cosine to each class's mean."""
    sums = _class_sums(examples)
    return sums / np.linalg.norm(sums, axis=0).clip(1e-9), np.zeros(sums.shape[1], np.float32)


def _class_sums(examples: Examples) -> F32:
    (terms, weights, _, bounds), signs, costs = examples
    sizes, classes = np.diff(bounds), signs.shape[1]
    cells = (terms & (ROWS - 1)).astype(np.intp) * classes + np.repeat(signs.argmax(1), sizes)
    sums = np.bincount(cells, weights * np.repeat(costs, sizes), ROWS * classes)
    return sums.reshape(ROWS, classes).astype(np.float32)


# Of equally accurate methods, the earlier is chosen.
METHODS: dict[str, Method] = {
    "svm": svm,
    "logistic": logistic,
    "bayes": naive_bayes,
    "centroids": nearest_centroid,
}
