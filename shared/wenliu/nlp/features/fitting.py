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
    costs: F32  # of getting each example wrong: LIBLINEAR's C, or 0 to leave it out


def fit(
    examples: Examples,
    rows: int,
    *,
    logistic: bool,
    passes: int = 12,
    head_start: F32 | None = None,
) -> tuple[F32, F32]:
    """A table of [row, class], and each class's bias.

    With a `head_start` of [example, class], it learns what to add to those scores, with no bias.
    """
    (terms, weights, _, bounds), signs, costs = examples
    table = np.zeros((rows, signs.shape[1]), np.float32)
    bias = np.zeros(signs.shape[1], np.float32)
    duals = np.zeros_like(signs)
    offsets, bias_weight = (np.zeros_like(signs), 0.5) if head_start is None else (head_start, 0.0)
    shuffler = np.random.default_rng(0)
    for _ in range(passes):
        order = shuffler.permutation(np.flatnonzero(costs)).astype(np.int32)
        _descend(
            terms, weights, bounds, signs, costs, offsets, order,
            logistic, bias_weight, duals, table, bias,
        )  # fmt: skip
    return table, bias


def deal_folds(labels: Records) -> Records:
    """Each example's fold for cross-validation. Every fold has its share of every label."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    folds = np.empty_like(shuffled)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % FOLDS
    return folds


@kernel
def _descend(
    terms: U32, weights: F32, bounds: I32, signs: F32, costs: F32, offsets: F32, order: I32,
    logistic: bool, bias_weight: float, duals: F32, table: F32, bias: F32,
) -> None:  # fmt: skip
    mask = np.uint32(len(table) - 1)
    scores, steps = np.empty_like(bias), np.empty_like(bias)
    for example in order:
        own = slice(bounds[example], bounds[example + 1])
        own_terms, own_weights = terms[own], weights[own]
        squares = bias_weight
        for weight in own_weights:
            squares += weight * weight
        for column in range(len(bias)):
            scores[column] = bias[column] + offsets[example, column]
        add_scores(own_terms, own_weights, table, scores)
        for column in range(len(bias)):
            sign, dual = signs[example, column], duals[example, column]
            margin = sign * scores[column]
            if logistic:
                best = _logistic_dual(margin, dual, squares, costs[example])
            else:  # the squared hinge loss
                slack = 0.5 / costs[example]
                best = max(0.0, dual + (1 - margin - slack * dual) / (squares + slack))
            duals[example, column] = best
            steps[column] = sign * (best - dual)
            bias[column] += bias_weight * steps[column]
        for at in range(len(own_terms)):
            row, weight = own_terms[at] & mask, own_weights[at]
            for column in range(len(bias)):
                table[row, column] += weight * steps[column]


@inline
def _logistic_dual(margin: float, dual: float, squares: float, cost: float) -> float:
    """The value that equals cost * P(wrong) at the margin which it brings about."""
    low, high = margin - squares * dual, margin + squares * (cost - dual)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if margin + squares * (cost / (1 + np.exp(middle)) - dual) > middle:
            low = middle
        else:
            high = middle
    return float(cost / (1 + np.exp((low + high) / 2)))
