"""A hidden Markov model over each position's symbol, in the weights of a linear chain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F32, F64, I32, U64
from wenliu.nlp.sequence.discriminative import count_path
from wenliu.nlp.sequence.examples import Example, Task, index_features
from wenliu.nlp.sequence.forward_backward import forward_backward
from wenliu.nlp.sequence.model import Weights

# Additive smoothing, so that every allowed event has a probability above zero.
SMOOTHING = 0.1
BAUM_WELCH_ROUNDS = 3


class Hmm(NamedTuple):
    """Counts, or the log probabilities that they give."""

    emissions: F64  # [symbol, label]; symbol 0 is any that was not seen
    transitions: F64  # [before, after]; the last index is either end


def train_hmm(task: Task, examples: Sequence[Example], unlabelled: Sequence[U64] = ()) -> Weights:
    """Count, then adapt to the unlabelled sequences of keys by Baum-Welch."""
    every = [*(example.keys for example in examples), *unlabelled]
    keys, numbered = index_features([sequence[:1] for sequence in every])
    sequences = [rows[:, 0] for rows in numbered]
    labels = len(task.allowed) - 1
    counted = Hmm(np.zeros((len(keys) + 1, labels)), np.zeros(task.allowed.shape))
    for symbols, example in zip(sequences, examples, strict=False):
        _add(counted, symbols, *count_path(example.labels, labels))
    # An unseen symbol takes the label distribution of the symbols seen once.
    totals = counted.emissions.sum(axis=1)
    counted.emissions[0] = counted.emissions[totals == 1].sum(axis=0)
    counted.emissions[totals == 0] += counted.emissions[0] / max(counted.emissions[0].sum(), 1)

    model = estimate(counted, task)
    if unlabelled:
        for _ in range(BAUM_WELCH_ROUNDS):
            # The supervised counts are kept, and weigh at least as much as the expected ones.
            # Without them, the states would drift away from the labels.
            expected = expected_counts(model, sequences[len(examples) :])
            share = min(1.0, counted.emissions.sum() / expected.emissions.sum())
            mixed = (
                known + share * guessed for known, guessed in zip(counted, expected, strict=True)
            )
            model = estimate(Hmm(*mixed), task)

    # The decoder scores an unknown key 0, so its log probability is added to the transitions.
    unknown = model.emissions[0]
    emissions = np.zeros((len(keys), task.window, labels), np.float32)
    emissions[:, task.reach] = model.emissions[1:] - unknown
    transitions = model.transitions + np.append(unknown, 0.0)
    return Weights(keys, emissions, transitions.astype(np.float32), task.reach)


def expected_counts(model: Hmm, sequences: Sequence[I32]) -> Hmm:
    """The expectation step of Baum-Welch."""
    counts = Hmm(np.zeros_like(model.emissions), np.zeros_like(model.transitions))
    emissions, transitions = (logs.astype(np.float32) for logs in model)
    for symbols in sequences:
        _add(counts, symbols, *forward_backward(emissions[symbols], transitions)[:2])
    return counts


def estimate(counts: Hmm, task: Task, smoothing: float = SMOOTHING) -> Hmm:
    emissions = counts.emissions + smoothing * counts.emissions.mean(axis=0).clip(max=1) + 1e-9
    transitions = (counts.transitions + smoothing) * task.allowed
    with np.errstate(divide="ignore"):
        return Hmm(
            np.log(emissions / emissions.sum(axis=0)),
            np.log(transitions / transitions.sum(axis=1, keepdims=True)),
        )


def _add(counts: Hmm, symbols: I32, label_counts: F32, transition_counts: F32) -> None:
    np.add.at(counts.emissions, symbols, label_counts)
    counts.transitions[:] += transition_counts
