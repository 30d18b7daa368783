"""The forward-backward algorithm, which the CRF and Baum-Welch both learn from."""

import numpy as np

from wenliu.native.jit import F32, kernel


@kernel
def forward_backward(scores: F32, transitions: F32) -> tuple[F32, F32, float]:
    """Each label's probability at each position, each move's expected count, and log Z."""
    length, labels = scores.shape
    moves = np.exp(transitions.astype(np.float64))
    local = np.empty((length, labels))
    forward = np.zeros((length, labels))
    log_total = 0.0
    for at in range(length):
        top = scores[at].max()
        for before in range(labels if at else 1):
            source, mass = (before, forward[at - 1, before]) if at else (labels, 1.0)
            for label in range(labels):
                forward[at, label] += mass * moves[source, label]
        for label in range(labels):
            local[at, label] = np.exp(np.float64(scores[at, label] - top))
            if at == length - 1:
                local[at, label] *= moves[label, labels]
            forward[at, label] *= local[at, label]
        # Scaled to sum to one at each step, or long sequences would underflow.
        total = forward[at].sum()
        for label in range(labels):
            forward[at, label] /= total
            local[at, label] /= total
        log_total += np.log(total) + top

    marginals = np.empty((length, labels), np.float32)
    counts = np.zeros((labels + 1, labels + 1), np.float32)
    backward = np.ones(labels)
    for at in range(length - 1, -1, -1):
        for label in range(labels):
            marginals[at, label] = forward[at, label] * backward[label]
            local[at, label] *= backward[label]
        for before in range(labels if at else 0):
            backward[before] = 0.0
            for label in range(labels):
                onward = moves[before, label] * local[at, label]
                backward[before] += onward
                counts[before, label] += forward[at - 1, before] * onward
    for label in range(labels):
        counts[labels, label] = marginals[0, label]
        counts[label, labels] = marginals[-1, label]
    return marginals, counts, log_total
