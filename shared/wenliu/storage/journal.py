"""A log in Redis that any number of processes replay into memory and then tail."""

import struct
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
import xxhash

from wenliu.native.jit import Records
from wenliu.storage.connection import Store, key, script
from wenliu.storage.damage import report_damage, request_rebuild

# Entries hold up to about a megabyte, and a large reply stalls Redis.
_ENTRIES_PER_READ = 32
# The overhead charged for each entry: replaying one costs as much as a kilobyte of content.
ENTRY_BYTES = 1024
_CHECKSUM_BYTES = 8

# A position is the bytes appended so far, then a nonce, so it is not reused after a Redis rollback.
# KEYS: the entries, the last position, other hashes.
# ARGV: the entry and its nonce; then, if given, the position that must be the last, the first to
# keep, and in JSON the fields of each hash, where an empty value removes its field.
_APPEND = f"""
local last = redis.call('GET', KEYS[2]) or ''
if ARGV[3] and ARGV[3] ~= last then return false end
local bytes = tonumber(string.match(last, '%d+') or 0) + #ARGV[1] + {ENTRY_BYTES}
local position = string.format('%d-%s', bytes, ARGV[2])
redis.call('XADD', KEYS[1], position, 'entry', ARGV[1])
redis.call('SET', KEYS[2], position)
if ARGV[4] then redis.call('XTRIM', KEYS[1], 'MINID', ARGV[4]) end
for at, fields in ipairs(cjson.decode(ARGV[5] or '[]')) do
  for field, value in pairs(fields) do
    if value == '' then
      redis.call('HDEL', KEYS[2 + at], field)
    else
      redis.call('HSET', KEYS[2 + at], field, value)
    end
  end
end
return position
"""

Hashes = Mapping[str, Mapping[str, str]]


class Oldest(NamedTuple):
    start: int  # the bytes that were appended before them
    entries: list[bytes]
    through: bytes


def pack_arrays(*arrays: Records) -> bytes:
    return b"".join(
        [struct.pack(f"<{len(arrays)}Q", *map(len, arrays)), *map(np.ndarray.tobytes, arrays)]
    )


def unpack_arrays(types: Sequence[np.dtype[Any]], *entries: bytes) -> list[Records]:
    """An array of each type, with the rows of all entries."""
    buffers = [bytearray() for _ in types]
    for entry in entries:
        lengths, end = struct.unpack_from(f"<{len(types)}Q", entry), 8 * len(types)
        for buffer, dtype, length in zip(buffers, types, lengths, strict=True):
            start, end = end, end + length * dtype.itemsize
            buffer.extend(entry[start:end])
    return list(map(np.frombuffer, buffers, types))


def bytes_through(position: bytes) -> int:
    return int(position.partition(b"-")[0] or 0)


def _nonce() -> int:
    return time.time_ns() % 10**12


def _sealed(entry: bytes) -> bytes:
    return entry + xxhash.xxh3_64_digest(entry)


def _verified(fields: Mapping[bytes, bytes]) -> bytes | None:
    stored = fields.get(b"entry", b"")
    entry = stored[:-_CHECKSUM_BYTES]
    return entry if xxhash.xxh3_64_digest(entry) == stored[-_CHECKSUM_BYTES:] else None


class Journal:
    """It is compacted by appending the live records again, then trimming the old entries.

    It holds only what follows from the stored documents. So one with a damaged entry is emptied,
    along with the keys in `dependents`, and the documents go through the stages again.
    """

    def __init__(self, store: Store, tag: str, name: str, dependents: Sequence[str] = ()) -> None:
        self._store = store
        self._dependents = dependents
        self._keys = self._entries, self._head = key(tag, name), key(tag, name, "head")
        self._append = script(store, _APPEND)
        self._trim = script(store, "redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])")
        # The last entry that this process has seen.
        self.position = b""

    def append(self, entry: bytes) -> None:
        self._append(self._keys, [_sealed(entry), _nonce()])

    def append_next(
        self, entry: bytes, hashes: Hashes | None = None, drop_through: bytes = b""
    ) -> bool:
        """Compare-and-append: it fails if there are entries that this process has not read.

        In the same step it can write to hashes under the same tag, and drop older entries.
        """
        arguments: list[bytes | int] = [_sealed(entry), _nonce(), self.position]
        if hashes or drop_through:
            fields = orjson.dumps(list((hashes or {}).values()))
            arguments += [bytes_through(drop_through) + 1, fields]
        position = self._append([*self._keys, *(hashes or ())], arguments)
        self.position = position or self.position
        return position is not None

    def drop_through(self, position: bytes) -> None:
        self._trim([self._entries], [bytes_through(position) + 1])

    def is_current(self) -> bool:
        return bool((self._store.get(self._head) or b"") == self.position)

    def oldest(self, size: int) -> Oldest | None:
        """The first entry, and the others that end within so many bytes of its start."""
        found = self._store.xrange(self._entries, "-", "+", 1)
        if not found:
            return None
        [(first, fields)] = found
        start = bytes_through(first) - len(fields.get(b"entry", b"")) - ENTRY_BYTES
        found += self._store.xrange(self._entries, b"(" + first, start + size)
        entries = [entry for _, fields in found if (entry := _verified(fields)) is not None]
        if len(entries) < len(found):
            self._discard()
            return None
        return Oldest(start, entries, found[-1][0])

    def poll(self) -> Iterator[bytes | None]:
        """The entries not yet seen. None means: reset the state, as replay starts again.

        That happens when the last entry seen is gone, after a compaction or a rollback of Redis.
        """
        if self.is_current():
            return
        while True:
            entries = self._store.xrange(
                self._entries, self.position or "-", "+", _ENTRIES_PER_READ
            )
            if self.position and (not entries or entries[0][0] != self.position):
                self.position = b""
                yield None
                continue
            for position, fields in entries:
                if position == self.position:
                    continue
                if (entry := _verified(fields)) is None:
                    self._discard()
                    self.position = b""
                    yield None
                    return
                yield entry
                self.position = position
            if len(entries) < _ENTRIES_PER_READ:
                return

    def _discard(self) -> None:
        message = f"the journal {self._entries} is damaged; it is rebuilt from the stored documents"
        report_damage(self._store, message)
        # Before, in case this process dies; and after, in case that rebuild has begun already.
        request_rebuild(self._store)
        self._store.delete(*self._keys, *self._dependents)
        request_rebuild(self._store)
