"""Lookup of a segment's documents by stamp, the random id of one indexed copy of a document."""

import numpy as np

from wenliu.native.jit import I64


class StampIndex:
    def __init__(self, column: I64) -> None:
        self.column = column
        self._order = np.argsort(column)
        self._sorted = column[self._order]

    def find(self, stamps: I64) -> I64:
        """The document of each stamp, or -1."""
        slots = np.searchsorted(self._sorted, stamps).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[slots] == stamps, self._order[slots], -1)

    def documents_with(self, stamps: I64) -> I64:
        """The documents that have one of these stamps."""
        found = self.find(stamps)
        return found[found >= 0]
