"""Linear SVMs and logistic regression, each class against the rest, by dual coordinate descent.

These are LIBLINEAR's methods (Hsieh et al. 2008; Yu, Huang and Lin 2011). All classes share each
pass over the examples, since a term's weights for them lie side by side.
"""

from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F32, I32, U32, Records, inline, kernel
from wenliu.nlp.features.linear import add_scores
from wenliu.nlp.features.sparse import Vectors

FOLDS = 5
_BISECTIONS = 18


class Examples(NamedTuple):
    vectors: Vectors
    signs: F32  # [example, class]: 1 if it belongs, else -1
    costs: F32  # each example's penalty, LIBLINEAR's C; 0 leaves the example out


def fit(
    examples: Examples,
    rows: int,
    *,
    logistic: bool,
    passes: int = 12,
    base_scores: F32 | None = None,
) -> tuple[F32, F32]:
    """Train, and return the weights as [row, class] and each class's bias.

    `rows` must be a power of two. With `base_scores` of [example, class], it learns what to add to
    those scores, with no bias.
    """
    (terms, weights, _, bounds), signs, costs = examples
    table = np.zeros((rows, signs.shape[1]), np.float32)
    bias = np.zeros(signs.shape[1], np.float32)
    duals = np.zeros_like(signs)
    offsets, bias_weight = (
        (np.zeros_like(signs), 0.5) if base_scores is None else (base_scores, 0.0)
    )
    rng = np.random.default_rng(0)
    for _ in range(passes):
        order = rng.permutation(np.flatnonzero(costs)).astype(np.int32)
        _dual_descent_pass(
            terms, weights, bounds, signs, costs, offsets, order,
            logistic, bias_weight, duals, table, bias,
        )  # fmt: skip
    return table, bias


def stratified_folds(labels: Records) -> Records:
    """Each example's fold for stratified cross-validation."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    folds = np.empty_like(shuffled)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % FOLDS
    return folds


@kernel
def _dual_descent_pass(
    terms: U32, weights: F32, bounds: I32, signs: F32, costs: F32, offsets: F32, order: I32,
    logistic: bool, bias_weight: float, duals: F32, table: F32, bias: F32,
) -> None:  # fmt: skip
    """One pass of dual coordinate descent over the examples in `order`.

    Example i has the terms and weights at bounds[i]:bounds[i + 1]. `signs`, `offsets` and `duals`
    are [example, class], and `table` is [2^n rows, class]. Updates `duals`, `table` and `bias` in
    place. Every example in `order` must have a cost above 0.
    """
    mask = np.uint32(len(table) - 1)
    scores, steps = np.empty_like(bias), np.empty_like(bias)
    for example in order:
        span = slice(bounds[example], bounds[example + 1])
        example_terms, example_weights = terms[span], weights[span]
        squared_norm = bias_weight
        for weight in example_weights:
            squared_norm += weight * weight
        for column in range(len(bias)):
            scores[column] = bias[column] + offsets[example, column]
        add_scores(example_terms, example_weights, table, scores)
        for column in range(len(bias)):
            sign, dual = signs[example, column], duals[example, column]
            margin = sign * scores[column]
            if logistic:
                new_dual = _logistic_dual(margin, dual, squared_norm, costs[example])
            else:  # the squared hinge loss
                diagonal = 0.5 / costs[example]
                new_dual = max(
                    0.0, dual + (1 - margin - diagonal * dual) / (squared_norm + diagonal)
                )
            duals[example, column] = new_dual
            steps[column] = sign * (new_dual - dual)
            bias[column] += bias_weight * steps[column]
        for at in range(len(example_terms)):
            row, weight = example_terms[at] & mask, example_weights[at]
            for column in range(len(bias)):
                table[row, column] += weight * steps[column]


@inline
def _logistic_dual(margin: float, dual: float, squared_norm: float, cost: float) -> float:
    """Solve one dual variable of logistic regression by bisection.

    At the optimum it equals cost * sigmoid(-margin), for the margin after the update.
    """
    low, high = margin - squared_norm * dual, margin + squared_norm * (cost - dual)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if margin + squared_norm * (cost / (1 + np.exp(middle)) - dual) > middle:
            low = middle
        else:
            high = middle
    return float(cost / (1 + np.exp((low + high) / 2)))
