"""The averaged perceptron, the structured SVM and the CRF: one descent, with three gradients.

Each moves the weights towards the true labels and away from a rival: the best path, the best path
when errors earn a bonus, or all paths by their probability.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F32, I32, U8, inline, kernel
from wenliu.nlp.sequence.decoder import FORBIDDEN, MAX_LABELS, label_scores, pack_moves
from wenliu.nlp.sequence.examples import Example, Task, number_keys
from wenliu.nlp.sequence.marginals import forward_backward
from wenliu.nlp.sequence.model import Weights

# The decoder works in integers: this many to a unit of score.
FIXED_POINT = 256
# Most of a CRF's gradient is all but zero, and not worth a write.
NEGLIGIBLE = 3e-3

# From scores, transitions and true labels to the rival's share of each label and of each move.
Rival = Callable[[F32, F32, U8], tuple[F32, F32]]
# A descent's rate and caution, and the share of all its steps that it has taken.
Pace = tuple[float, float, float]


class Schedule(NamedTuple):
    epochs: int = 12
    # The share of features hidden at each step, so that the rest learn to manage without a word.
    dropout: float = 0.15
    min_count: int = 1


def decode(scores: F32, transitions: F32) -> U8:
    length, labels = scores.shape
    fixed = np.zeros((length + MAX_LABELS, labels), np.int32)
    fixed[:length] = scores * FIXED_POINT
    moves = np.maximum(transitions * FIXED_POINT, FORBIDDEN).astype(np.int32)
    return label_scores(fixed[:length], pack_moves(moves))


def _best(scores: F32, transitions: F32, truth: U8) -> tuple[F32, F32]:
    return count_path(decode(scores, transitions), scores.shape[1])


def _most_violating(scores: F32, transitions: F32, truth: U8) -> tuple[F32, F32]:
    scores[np.arange(len(truth)), truth] -= 1  # the Hamming loss, less a constant
    return _best(scores, transitions, truth)


def _expected(scores: F32, transitions: F32, truth: U8) -> tuple[F32, F32]:
    return forward_backward(scores, transitions)[:2]


class Descent(NamedTuple):
    rival: Rival
    rate: float
    # AdaGrad: a weight's steps shrink as its squared gradients, times this, add up.
    caution: float
    decay: float  # L2 regularisation: the share of each weight that an epoch takes away


DESCENTS = {
    "perceptron": Descent(_best, 0.02, 0.0, 0.0),
    "svm": Descent(_most_violating, 0.06, 1.0, 0.02),
    "crf": Descent(_expected, 0.15, 1.0, 0.02),
}

# The layers of a weight in training. Its mean over all steps is its value plus its lag, which
# holds each change times minus the share of the steps that came before it.
VALUE, LAG, SQUARES = range(3)


def descend(task: Task, examples: Sequence[Example], method: str, schedule: Schedule) -> Weights:
    rival, rate, caution, decay = DESCENTS[method]
    keys, sequences = number_keys([example.keys for example in examples], schedule.min_count)
    labels = len(task.allowed) - 1
    emissions = np.zeros((len(keys) + 1, 3, task.window * labels), np.float32)
    transitions = np.zeros((labels + 1, 3, labels + 1), np.float32)
    transitions[:, VALUE][~task.allowed] = -np.inf

    random = np.random.default_rng(0)
    for epoch in range(schedule.epochs):
        for step, index in enumerate(random.permutation(len(examples))):
            pace = (rate, caution, (epoch + step / len(examples)) / schedule.epochs)
            rows, truth = sequences[index], examples[index].labels
            rows = rows * (random.random(rows.shape, np.float32) >= schedule.dropout)
            scores = _score_rows(emissions, rows, labels, task.reach)
            rival_labels, rival_moves = rival(scores, transitions[:, VALUE].copy(), truth)
            true_labels, true_moves = count_path(truth, labels)
            _update_emissions(emissions, rows, true_labels - rival_labels, task.reach, pace)
            _update_transitions(transitions, true_moves - rival_moves, pace)
        emissions[:, LAG] += decay * (epoch + 1) / schedule.epochs * emissions[:, VALUE]
        emissions[:, VALUE] *= 1 - decay
    averaged = (emissions[1:, VALUE] + emissions[1:, LAG]).reshape(-1, task.window, labels)
    return Weights(keys, averaged, transitions[:, VALUE] + transitions[:, LAG], task.reach)


@kernel
def count_path(path: U8, labels: int) -> tuple[F32, F32]:
    """A single path in the form that `forward_backward` gives to all."""
    shares = np.zeros((len(path), labels), np.float32)
    moves = np.zeros((labels + 1, labels + 1), np.float32)
    before = labels
    for at in range(len(path)):
        shares[at, path[at]] = 1
        moves[before, path[at]] += 1
        before = path[at]
    moves[before, labels] += 1
    return shares, moves


@kernel
def _score_rows(emissions: F32, rows: I32, labels: int, reach: int) -> F32:
    length, width = len(rows), emissions.shape[2]
    scores = np.zeros(length * labels + width, np.float32)
    for at in range(length):
        window = scores[at * labels :]
        for template in range(rows.shape[1]):
            row = rows[at, template]
            for column in range(width):
                window[column] += emissions[row, VALUE, column]
    return scores[reach * labels : (reach + length) * labels].reshape(length, labels)


@inline
def _step(weights: F32, row: int, column: int, gradient: float, pace: Pace) -> None:
    rate, caution, elapsed = pace
    weights[row, SQUARES, column] += gradient * gradient
    change = rate * gradient / np.sqrt(1 + caution * weights[row, SQUARES, column])
    weights[row, VALUE, column] += change
    weights[row, LAG, column] -= elapsed * change


@kernel
def _update_emissions(emissions: F32, rows: I32, gradients: F32, reach: int, pace: Pace) -> None:
    length, labels = gradients.shape
    window = emissions.shape[2] // labels
    for at in range(length):
        for label in range(labels):
            if abs(gradients[at, label]) < NEGLIGIBLE:
                continue
            for place in range(max(0, at + reach + 1 - length), min(window, at + reach + 1)):
                for template in range(rows.shape[1]):
                    row = rows[at + reach - place, template]
                    if row:
                        _step(emissions, row, place * labels + label, gradients[at, label], pace)


@kernel
def _update_transitions(transitions: F32, gradients: F32, pace: Pace) -> None:
    for before in range(len(gradients)):
        for after in range(len(gradients)):
            if abs(gradients[before, after]) >= NEGLIGIBLE:
                _step(transitions, before, after, gradients[before, after], pace)
