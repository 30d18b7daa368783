"""Explains a score by the words that contributed most to it."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.text.kinds import DIGIT
from wenliu.native.jit import F32, I32
from wenliu.nlp.features.tfidf import spell


def words_at(batch: Batch, characters: I32) -> I32:
    """For each offset into the folded text, the row of its word in the WORDS column."""
    words, bounds = batch[WORDS]
    starts = words["start"] + np.repeat(batch.folded.bounds[:-1], np.diff(bounds))
    return np.maximum(np.searchsorted(starts, characters, "right") - 1, 0).astype(np.int32)


def top_words(batch: Batch, rows: I32, weights: F32, limit: int) -> list[tuple[str, float]]:
    """The words of a one-document batch with the highest positive total weight."""
    words, bounds = batch[WORDS]
    if not len(words):
        return []
    _, first_use, word_of = np.unique(words["hash"][rows], return_index=True, return_inverse=True)
    totals, shown = np.bincount(word_of, weights), rows[first_use]
    starts = words["start"][shown] + np.where(shown >= bounds[1], batch.folded.bounds[1], 0)
    totals[batch.folded.kinds[starts] < DIGIT] = 0
    best = np.argsort(-totals, kind="stable")[:limit]
    best = best[totals[best] > 0]
    return list(zip(spell(batch, shown[best]), totals[best].tolist(), strict=True))
