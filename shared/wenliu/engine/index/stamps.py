"""Finding documents in a segment by their stamps."""

import numpy as np

from wenliu.native.jit import I64


class Stamps:
    def __init__(self, column: I64) -> None:
        self.column = column
        self._order = np.argsort(column)
        self._sorted = column[self._order]

    def find(self, stamps: I64) -> I64:
        """The document of each stamp, or -1."""
        places = np.searchsorted(self._sorted, stamps).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == stamps, self._order[places], -1)

    def places(self, stamps: I64) -> I64:
        """The documents that have one of these stamps."""
        found = self.find(stamps)
        return found[found >= 0]
