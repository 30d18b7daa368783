"""Expiry of the tombstones in a table in memory. docs/design/delivery.md says why it is safe."""

import time

import numpy as np

from wenliu.native.hash_table import KeyedRows
from wenliu.native.jit import U64, Bools, Records


class Expiry:
    """A tombstone expires when two sweeps in a row have seen it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next_sweep = 0.0
        self._seen: U64 = np.zeros(0, np.uint64)

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_sweep

    def expired(self, keys: U64, versions: Records) -> Bools:
        """One sweep. Give it all of a table's tombstones."""
        tombstones = keys ^ versions.astype(np.uint64)
        expired = np.isin(tombstones, self._seen)
        self._seen, self._next_sweep = tombstones, time.monotonic() + self._seconds
        return expired

    def without_expired(self, table: KeyedRows, deleted: Bools) -> KeyedRows:
        """One sweep of a table whose rows hold their version in `next`."""
        keys, rows = table.keys[: table.count], table.rows[: table.count]
        dropped = deleted[: table.count].copy()
        dropped[dropped] = self.expired(keys[dropped], rows["next"][dropped])
        if not dropped.any():
            return table
        kept = KeyedRows(rows.dtype)
        numbers = kept.add(keys[~dropped])
        kept.rows.put(numbers, rows.compress(~dropped))
        return kept
