"""The label values of many documents, as columns of spans of one string."""

from itertools import accumulate, chain

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.entities import entities_of
from wenliu.core.text.folding import as_text, code_points
from wenliu.native.jit import I64
from wenliu.nlp.addresses.divisions import LABEL_SUFFIXES, label_stem_length

# A value is a row: its document's index, and its span of `LabelValues.text`.
OWNER, START, END = range(3)

# By the low 16 bits of a name's last character: whether it may end in a division suffix.
_MAY_END_SUFFIX = np.isin(np.arange(1 << 16), [ord(suffix[-1]) for suffix in LABEL_SUFFIXES])


class LabelValues:
    """`columns` has each field's rows. An empty value has no row, except as a group."""

    def __init__(self, batch: Batch) -> None:
        documents, entities = batch.documents, entities_of(batch)
        single = {
            # Without dedup, each document is a group of its own.
            "group": [document.duplicate_group or document.id for document in documents],
            "id": [document.id for document in documents],
            "story": [document.story for document in documents],
            "category": [document.category for document in documents],
            "source": [document.source for document in documents],
            "language": [document.language for document in documents],
            "sentiment": [document.sentiment for document in documents],
            "spam": ["spam" if document.spam else "" for document in documents],
        }
        repeated = {
            "places": [document.places[:] for document in documents],
            "events": [[event.type for event in document.events[:]] for document in documents],
        }
        lists = [*chain.from_iterable(repeated.values())]
        values = [*chain(*single.values()), *chain.from_iterable(lists)]
        self.text = "".join(values) + as_text(entities.names.chars)
        self.chars = code_points(self.text)

        # How many values each document has in each field, in the order of `text`.
        names, size = [*single, *repeated, "entities"], len(documents)
        counts = np.ones((len(names), size), np.int64)
        counts[len(single) :].flat[:] = [*map(len, lists), *np.diff(entities.bounds).tolist()]
        lengths = np.concatenate([np.fromiter(map(len, values), np.int32), entities.names.lengths])
        rows = np.empty((len(lengths), 3), np.int64)
        rows[:, OWNER] = np.tile(np.arange(size), len(names)).repeat(counts.ravel())
        rows[:, END] = lengths.cumsum()
        rows[:, START] = rows[:, END] - lengths

        filled, start = lengths > 0, 0
        self.columns: dict[str, I64] = {}
        for name, end in zip(names, accumulate(counts.sum(axis=1).tolist()), strict=True):
            self.columns[name], start = rows[start:end].compress(filled[start:end], axis=0), end
        self.columns["group"] = rows[:size]
        is_location = entities.is_location & filled[len(values) :]
        self._add_places(rows[len(values) :].compress(is_location, axis=0))

    def spelled(self, rows: I64) -> list[str]:
        return [self.text[start:end] for start, end in zip(*rows.T[1:].tolist(), strict=True)]

    def _add_places(self, locations: I64) -> None:
        """A place is a division or a location, with or without a suffix such as 省."""
        full = np.concatenate([self.columns["places"], locations])
        short = full[_MAY_END_SUFFIX[self.chars[full[:, END] - 1] & 0xFFFF]]
        lengths = np.fromiter(map(label_stem_length, self.spelled(short)), np.int64)
        short[:, END] = short[:, START] + lengths
        self.columns["short_places"] = short[lengths > 0]
        self.columns["places"] = np.concatenate([full, short[lengths > 0]])
