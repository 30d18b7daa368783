"""Scoring tables by payload. The two tables of the cosine are part of the stored format."""

import numpy as np

from wenliu.engine.index.terms import FIRST_LABEL, FREQUENCIES, IN_TITLE, KIND_MASK, WORD_SHIFT

_PAYLOADS = np.arange(256)
# By payload.
OCCURRENCES = FREQUENCIES[_PAYLOADS & 15]
AS_WORD = _PAYLOADS >> WORD_SHIFT & 7
TITLED = (_PAYLOADS & IN_TITLE) > 0

LOG_FREQUENCIES = np.where(OCCURRENCES, 1 + np.log(np.maximum(OCCURRENCES + TITLED, 1)), 0).astype(
    np.float32
)
# By kind of term. Labels have no weight.
COSINE_WEIGHTS = np.zeros(KIND_MASK + 1, np.float32)
COSINE_WEIGHTS[:FIRST_LABEL] = 1, 1, 0.5, 0.3, 0.5
