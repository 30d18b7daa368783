"""A segment's field table in memory, with the postings and the ranks that are derived from it."""

from itertools import pairwise

import numpy as np

from wenliu.core.text.folding import as_text, fold
from wenliu.engine.index.columns import FieldTable
from wenliu.engine.index.field_values import BOOLEAN, OBJECT, TYPE_MASK
from wenliu.native.jit import U16, U32

# Types before the first are ordered by their keys, and those until the second by their text.
FIRST_TEXT, UNORDERED = BOOLEAN, OBJECT


class FieldReader:
    def __init__(self, table: FieldTable, starts: U32, documents: U16) -> None:
        self.table = table
        self.starts, self.documents = starts, documents
        # By ordinal: a value's place in its field's order. Only fields that are sorted by get them.
        self.ranks = np.zeros(len(table.majors), np.uint32)
        self._ranked: set[int] = set()

    def name(self, field: int) -> str | None:
        """As a document wrote it, or None if no document here has the field, deleted or not."""
        table = self.table
        at = table.sections.searchsorted(field)
        if at == len(table.sections) or table.sections[at] & ~TYPE_MASK != field:
            return None
        return table.names[table.name_bounds[at] : table.name_bounds[at + 1]].tobytes().decode()

    def text(self, ordinal: int) -> str:
        bounds = self.table.text_bounds
        return str(self.table.texts.data[bounds[ordinal] : bounds[ordinal + 1]], "utf-8")

    def rank(self, field: int) -> None:
        """Equal values get equal ranks. Threads that do this at once write the same numbers."""
        if field in self._ranked:
            return
        table = self.table
        sections = table.sections.searchsorted([field, field + FIRST_TEXT, field + UNORDERED])
        low, text, high = table.section_starts[sections].tolist()
        if low == high:
            return
        majors, minors = table.majors[low:text], table.minors[low:text]
        order = np.lexsort((minors, majors))
        differs = np.zeros(len(order), np.bool_)
        differs[1:] = (np.diff(majors[order]) != 0) | (np.diff(minors[order]) != 0)
        self.ranks[low + order] = differs.cumsum()
        folded = fold([*map(self.text, range(text, high))])
        joined = as_text(folded.chars)
        texts = [joined[start:end] for start, end in pairwise(folded.bounds.tolist())]
        places = {own: place for place, own in enumerate(sorted(set(texts)))}
        self.ranks[text:high] = [*map(places.__getitem__, texts)]
        self._ranked.add(field)
