"""Ragged arrays: rows of unequal length, concatenated."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from wenliu.native.jit import I64, Records


class Ragged(NamedTuple):
    """Row `r` is `items[bounds[r] : bounds[r + 1]]`."""

    items: Records
    bounds: I64

    @classmethod
    def of(cls, items: Records, sizes: Any) -> Self:
        bounds = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=bounds[1:])
        return cls(items, bounds)

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes | memoryview]) -> Self:
        return cls.of(np.frombuffer(bytearray().join(rows), np.uint8), [*map(len, rows)])

    def row(self, number: int) -> Records:
        return self.items[self.bounds[number] : self.bounds[number + 1]]


def take_rows(sources: Sequence[Ragged], source_of: I64, rows: I64) -> Ragged:
    """Row `rows[n]` of `sources[source_of[n]]`, for each n. Adjacent rows are copied together."""
    apart = (np.diff(source_of, prepend=-1) != 0) | (np.diff(rows, prepend=0) != 1)
    firsts = np.flatnonzero(apart)
    counts = np.diff(firsts, append=len(rows))
    items, sizes = [sources[0].items[:0]], [sources[0].bounds[:0]]
    runs = zip(source_of[firsts].tolist(), rows[firsts].tolist(), counts.tolist(), strict=True)
    for source, row, count in runs:
        bounds = sources[source].bounds[row : row + count + 1]
        items.append(sources[source].items[bounds[0] : bounds[-1]])
        sizes.append(bounds[1:] - bounds[:-1])
    return Ragged.of(np.concatenate(items), np.concatenate(sizes))
