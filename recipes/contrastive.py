"""Tunes word vectors so that the sums for two texts of one meaning are close (InfoNCE)."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from wenliu.native.jit import F32

TEMPERATURE = 0.085


def unit(vectors: F32) -> F32:
    norms: F32 = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: F32 = vectors / norms.clip(np.float32(1e-9))
    return scaled


def tune(vectors: F32, batches: Iterable[csr_array], rate: float, damping: float) -> F32:
    """Adagrad with one accumulator a word, which starts at `damping`.

    A batch has a row of word weights for each text. The texts of its first half belong with those
    of its second half, in order, and the other texts are their negatives.
    """
    vectors, squares = vectors.copy(), np.full(len(vectors), damping, np.float32)
    for batch in batches:
        words, columns = np.unique(batch.indices, return_inverse=True)
        bags = csr_array((batch.data, columns, batch.indptr), (batch.shape[0], len(words)))
        own = vectors[words]
        sums = bags @ own
        norms = np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-6)
        sums /= norms
        left, right = np.split(sums, 2)
        logits = left @ right.T / np.float32(TEMPERATURE)
        errors = softmax(logits, 0) + softmax(logits, 1) - 2 * np.eye(len(left), dtype=np.float32)
        slopes = np.concatenate([errors @ right, errors.T @ left])
        slopes -= sums * (slopes * sums).sum(1, keepdims=True)
        gradient = bags.T.tocsr() @ (slopes / norms)
        squares[words] += np.einsum("ij,ij->i", gradient, gradient)
        gradient *= (rate / np.sqrt(squares[words]))[:, None]
        own -= gradient
        vectors[words] = own
    return vectors
