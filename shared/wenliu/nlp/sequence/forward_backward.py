"""The forward-backward algorithm, which the CRF and Baum-Welch both learn from."""

import numpy as np

from wenliu.native.jit import F32, kernel


@kernel
def forward_backward(scores: F32, transitions: F32) -> tuple[F32, F32, float]:
    """The scaled forward-backward algorithm (Rabiner, 1989).

    `scores` is `[position, label]` and not empty. `transitions` is `[before, after]`, and its
    last index is the start or the end. Both are logarithms. Returns the marginals `[position,
    label]`, the expected transition counts, and log Z.
    """
    length, labels = scores.shape
    exp_transitions = np.exp(transitions.astype(np.float64))
    exp_emissions = np.empty((length, labels))
    forward = np.zeros((length, labels))
    log_partition = 0.0
    for at in range(length):
        top = scores[at].max()
        if at == 0:
            for label in range(labels):
                forward[at, label] = exp_transitions[labels, label]
        else:
            for before in range(labels):
                mass = forward[at - 1, before]
                for label in range(labels):
                    forward[at, label] += mass * exp_transitions[before, label]
        for label in range(labels):
            exp_emissions[at, label] = np.exp(np.float64(scores[at, label] - top))
            if at == length - 1:
                exp_emissions[at, label] *= exp_transitions[label, labels]
            forward[at, label] *= exp_emissions[at, label]
        # Scaled to sum to one at each step, or long sequences would underflow.
        total = forward[at].sum()
        for label in range(labels):
            forward[at, label] /= total
            exp_emissions[at, label] /= total
        log_partition += np.log(total) + top

    marginals = np.empty((length, labels), np.float32)
    counts = np.zeros((labels + 1, labels + 1), np.float32)
    backward = np.ones(labels)
    for at in range(length - 1, -1, -1):
        for label in range(labels):
            marginals[at, label] = forward[at, label] * backward[label]
            exp_emissions[at, label] *= backward[label]
        if at > 0:
            for before in range(labels):
                backward[before] = 0.0
                for label in range(labels):
                    message = exp_transitions[before, label] * exp_emissions[at, label]
                    backward[before] += message
                    counts[before, label] += forward[at - 1, before] * message
    for label in range(labels):
        counts[labels, label] = marginals[0, label]
        counts[label, labels] = marginals[-1, label]
    return marginals, counts, log_partition
