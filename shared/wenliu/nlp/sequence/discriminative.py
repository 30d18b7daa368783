"""The averaged perceptron, the structured SVM and the CRF, by stochastic gradient descent.

Each gradient is the gold path's feature counts minus the model's. The model's counts come from
Viterbi (perceptron), loss-augmented Viterbi (SVM) or forward-backward (CRF).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F32, I32, U8, inline, kernel
from wenliu.nlp.sequence.decoder import FORBIDDEN, MAX_LABELS, decode_emissions, pack_transitions
from wenliu.nlp.sequence.examples import Example, Task, index_features
from wenliu.nlp.sequence.forward_backward import forward_backward
from wenliu.nlp.sequence.model import Weights

# The decoder works in integers, so scores are multiplied by this.
FIXED_POINT = 256
# Smaller gradients are skipped. Most of a CRF's are nearly zero.
MIN_GRADIENT = 3e-3

# From emission scores, transitions and gold labels to the model's label and transition counts.
Inference = Callable[[F32, F32, U8], tuple[F32, F32]]
# The learning rate, the AdaGrad factor, and the fraction of all steps taken so far.
StepParams = tuple[float, float, float]


class Schedule(NamedTuple):
    epochs: int = 12
    # The fraction of features dropped at each step, which helps with unknown words.
    dropout: float = 0.15
    min_count: int = 1


def decode(scores: F32, transitions: F32) -> U8:
    length, labels = scores.shape
    fixed = np.zeros((length + MAX_LABELS, labels), np.int32)
    fixed[:length] = scores * FIXED_POINT
    fixed_transitions = np.maximum(transitions * FIXED_POINT, FORBIDDEN).astype(np.int32)
    return decode_emissions(fixed, length, pack_transitions(fixed_transitions))


def _viterbi_counts(scores: F32, transitions: F32, gold: U8) -> tuple[F32, F32]:
    return count_path(decode(scores, transitions), scores.shape[1])


def _loss_augmented_counts(scores: F32, transitions: F32, gold: U8) -> tuple[F32, F32]:
    scores[np.arange(len(gold)), gold] -= 1  # the Hamming loss, less a constant
    return _viterbi_counts(scores, transitions, gold)


def _expected_counts(scores: F32, transitions: F32, gold: U8) -> tuple[F32, F32]:
    return forward_backward(scores, transitions)[:2]


class SgdMethod(NamedTuple):
    inference: Inference
    rate: float
    # A step is divided by sqrt(1 + adagrad * the weight's sum of squared gradients).
    adagrad: float
    decay: float  # L2 regularisation: the fraction by which each weight shrinks per epoch


SGD_METHODS = {
    "perceptron": SgdMethod(_viterbi_counts, 0.02, 0.0, 0.0),
    "svm": SgdMethod(_loss_augmented_counts, 0.06, 1.0, 0.02),
    "crf": SgdMethod(_expected_counts, 0.15, 1.0, 0.02),
}

# Axis 1 of the weights in training. Averaging is lazy: the mean over all steps is VALUE plus
# AVERAGE_OFFSET, which sums -progress * change over the updates.
VALUE, AVERAGE_OFFSET, SQUARED_GRADIENTS = range(3)


def train_sgd(task: Task, examples: Sequence[Example], method: str, schedule: Schedule) -> Weights:
    inference, rate, adagrad, decay = SGD_METHODS[method]
    keys, sequences = index_features([example.keys for example in examples], schedule.min_count)
    labels = len(task.allowed) - 1
    emissions = np.zeros((len(keys) + 1, 3, task.window * labels), np.float32)
    transitions = np.zeros((labels + 1, 3, labels + 1), np.float32)
    transitions[:, VALUE][~task.allowed] = -np.inf

    random = np.random.default_rng(0)
    for epoch in range(schedule.epochs):
        for step, index in enumerate(random.permutation(len(examples))):
            params = (rate, adagrad, (epoch + step / len(examples)) / schedule.epochs)
            rows, gold = sequences[index], examples[index].labels
            rows = np.where(random.random(rows.shape, np.float32) >= schedule.dropout, rows, 0)
            scores = _score_rows(emissions, rows, labels, task.reach)
            model_labels, model_transitions = inference(scores, transitions[:, VALUE].copy(), gold)
            gold_labels, gold_transitions = count_path(gold, labels)
            _update_emissions(emissions, rows, gold_labels - model_labels, task.reach, params)
            _update_transitions(transitions, gold_transitions - model_transitions, params)
        emissions[:, AVERAGE_OFFSET] += decay * (epoch + 1) / schedule.epochs * emissions[:, VALUE]
        emissions[:, VALUE] *= 1 - decay
    averaged = (emissions[1:, VALUE] + emissions[1:, AVERAGE_OFFSET]).reshape(
        -1, task.window, labels
    )
    return Weights(
        keys, averaged, transitions[:, VALUE] + transitions[:, AVERAGE_OFFSET], task.reach
    )


@kernel
def count_path(path: U8, labels: int) -> tuple[F32, F32]:
    """One path's label and transition counts, in the layout that `forward_backward` returns."""
    label_counts = np.zeros((len(path), labels), np.float32)
    transition_counts = np.zeros((labels + 1, labels + 1), np.float32)
    before = labels
    for at in range(len(path)):
        label_counts[at, path[at]] = 1
        transition_counts[before, path[at]] += 1
        before = path[at]
    transition_counts[before, labels] += 1
    return label_counts, transition_counts


@kernel
def _score_rows(emissions: F32, rows: I32, labels: int, reach: int) -> F32:
    """Emission scores `[position, label]`, from `rows[position, template]`.

    `emissions` is `[row, 3, offset in the window * labels + label]`.
    """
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
def _adagrad_step(weights: F32, row: int, column: int, gradient: float, params: StepParams) -> None:
    rate, adagrad, progress = params
    weights[row, SQUARED_GRADIENTS, column] += gradient * gradient
    change = rate * gradient / np.sqrt(1 + adagrad * weights[row, SQUARED_GRADIENTS, column])
    weights[row, VALUE, column] += change
    weights[row, AVERAGE_OFFSET, column] -= progress * change


@kernel
def _update_emissions(
    emissions: F32, rows: I32, gradients: F32, reach: int, params: StepParams
) -> None:
    """Apply `gradients[position, label]` to each weight that contributed to that score.

    The layouts are those of `_score_rows`. Row 0 means no feature, and stays zero.
    """
    length, labels = gradients.shape
    window = emissions.shape[2] // labels
    for at in range(length):
        for label in range(labels):
            if abs(gradients[at, label]) < MIN_GRADIENT:
                continue
            for offset in range(max(0, at + reach + 1 - length), min(window, at + reach + 1)):
                for template in range(rows.shape[1]):
                    row = rows[at + reach - offset, template]
                    if row:
                        _adagrad_step(
                            emissions, row, offset * labels + label, gradients[at, label], params
                        )


@kernel
def _update_transitions(transitions: F32, gradients: F32, params: StepParams) -> None:
    for before in range(len(gradients)):
        for after in range(len(gradients)):
            if abs(gradients[before, after]) >= MIN_GRADIENT:
                _adagrad_step(transitions, before, after, gradients[before, after], params)
