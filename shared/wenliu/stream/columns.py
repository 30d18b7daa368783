"""What stages find many of in a text travels as packed rows, never as Python objects.

A row begins with `start` and `end`, which count folded characters of the row's own text.
"""

from typing import Any, NamedTuple

import numpy as np

from wenliu.kernels import I32, Records, kernel


class Rows(NamedTuple):
    """Text `t` owns `rows[bounds[t] : bounds[t + 1]]`."""

    rows: Records
    bounds: I32


class Column(NamedTuple):
    name: str
    dtype: np.dtype[Any]


# From the segmenter: the basic words. Punctuation marks are words; white space is not.
WORDS = Column("words", np.dtype([("start", "<i4"), ("end", "<i4"), ("hash", "<u4")]))

# From the tagger: every mention of a name. `type` indexes ENTITY_TYPES.
ENTITIES = Column("entities", np.dtype([("start", "<i4"), ("end", "<i4"), ("type", "<i4")]))
ENTITY_TYPES = ("PER", "LOC", "ORG")

COLUMNS = {column.name: column for column in (WORDS, ENTITIES)}


def fits(column: Rows, text_bounds: I32) -> bool:
    """Kernels do not check their indexes, so rows that come from a topic are checked here."""
    rows, bounds = column
    if len(bounds) != len(text_bounds) or bounds[0] != 0 or bounds[-1] != len(rows):
        return False
    spans = rows.view(np.int32).reshape(-1, rows.itemsize // 4)
    return bool((np.diff(bounds) >= 0).all()) and _spans_fit(spans, bounds, text_bounds)


@kernel
def _spans_fit(spans: I32, bounds: I32, text_bounds: I32) -> bool:
    for text in range(len(bounds) - 1):
        length = text_bounds[text + 1] - text_bounds[text]
        for row in range(bounds[text], bounds[text + 1]):
            if not 0 <= spans[row, 0] < spans[row, 1] <= length:
                return False
    return True
