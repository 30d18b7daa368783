"""A document's keywords: its heaviest words by TF-IDF."""

import numpy as np

from wenliu.stream.batch import Batch
from wenliu.stream.columns import WORDS
from wenliu.vectors.tfidf import heaviest, idf, spell, word_vectors

KEYWORDS = 8
MIN_IDF = 2.0  # a word that one document in eight uses says nothing
MIN_CHARACTERS, MAX_CHARACTERS = 2, 24


def keywords(batch: Batch) -> list[list[str]]:
    # Some of the heaviest are single characters or addresses, so a few more are drawn.
    drawn = heaviest(word_vectors(batch), 2 * KEYWORDS)
    words = batch[WORDS].rows[drawn.places]
    sizes = words["end"] - words["start"]
    fit = (sizes >= MIN_CHARACTERS) & (sizes <= MAX_CHARACTERS) & (idf(drawn.terms) >= MIN_IDF)
    fit_before = np.concatenate([[0], np.cumsum(fit)])
    fit &= (
        fit_before[:-1] - np.repeat(fit_before[drawn.bounds[:-1]], np.diff(drawn.bounds)) < KEYWORDS
    )
    spelled = spell(batch, drawn.places[fit])
    ends = np.cumsum(np.diff(fit_before[drawn.bounds]).clip(max=KEYWORDS)).tolist()
    return [spelled[start:end] for start, end in zip([0, *ends], ends, strict=False)]
