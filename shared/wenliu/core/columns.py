"""Columns: a stage's results for a whole batch, as packed rows and not as Python objects.

Where a row has `start` and `end`, they count folded characters of the row's own text.
"""

from typing import Any, NamedTuple

import numpy as np

from wenliu.native.jit import I32, Records


class Rows(NamedTuple):
    """Text `t` owns `rows[bounds[t] : bounds[t + 1]]`."""

    rows: Records
    bounds: I32


class Column(NamedTuple):
    name: str
    dtype: np.dtype[Any]


# From the segmenter: the basic words. Punctuation marks are words; white space is not.
WORDS = Column("words", np.dtype([("start", "<i4"), ("end", "<i4"), ("hash", "<u4")]))

# Within the tagger: every mention of a name. `type` indexes ENTITY_TYPES.
ENTITIES = Column("entities", np.dtype([("start", "<i4"), ("end", "<i4"), ("type", "<i4")]))
ENTITY_TYPES = ("PER", "LOC", "ORG")
