"""Charikar's SimHash, for users who keep fingerprints of their own. Groups do not depend on it."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.text.hashing import GOLDEN
from wenliu.nlp.features.tfidf import words_of


def simhashes(batch: Batch) -> list[int]:
    """Each word votes on each of 64 bits, with its TF-IDF weight."""
    vectors, idf = words_of(batch)
    hashes = vectors.terms.astype(np.uint64)
    for _ in range(2):
        hashes *= GOLDEN
        hashes ^= hashes >> np.uint64(32)
    found = []
    for document in range(len(batch.documents)):
        span = vectors.span(document)
        bits = np.unpackbits(hashes[span].view(np.uint8)).reshape(-1, 64)
        weights = vectors.weights[span] * idf[span]
        found.append(int.from_bytes(np.packbits(2 * weights @ bits > weights.sum()).tobytes()))
    return found
