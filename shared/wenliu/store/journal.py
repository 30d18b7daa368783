"""A log in Redis that any number of processes replay into memory and then follow."""

from collections.abc import Iterator

from wenliu.store.connection import Store, key, script

# Entries hold up to about a megabyte, and a large reply stalls Redis.
_ENTRIES_A_READ = 32

_APPEND = """
if ARGV[2] and (redis.call('GET', KEYS[2]) or '') ~= ARGV[2] then return false end
local id = redis.call('XADD', KEYS[1], '*', 'entry', ARGV[1])
redis.call('SET', KEYS[2], id)
return id
"""


class Journal:
    """It is compacted by appending all that is still true, then dropping what came before."""

    def __init__(self, store: Store, tag: str, name: str) -> None:
        self._store = store
        self._keys = self._entries, self._head = key(tag, name), key(tag, name, "head")
        self._append = script(store, _APPEND)
        self._trim = script(store, "redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])")
        # The last entry that this process has seen.
        self.position = b""

    def append(self, entry: bytes) -> None:
        self._append(self._keys, [entry])

    def append_next(self, entry: bytes) -> bool:
        """Append and move on, unless there are entries that this process has not seen."""
        position = self._append(self._keys, [entry, self.position])
        self.position = position or self.position
        return position is not None

    def drop_through(self, position: bytes) -> None:
        milliseconds, sequence = position.decode().split("-")
        self._trim([self._entries], [f"{milliseconds}-{int(sequence) + 1}"])

    def news(self) -> Iterator[bytes | None]:
        """The entries not yet seen. None says to forget all before it: the log starts over.

        That happens when the last entry seen is gone, after a compaction or a rollback of Redis.
        """
        if (self._store.get(self._head) or b"") == self.position:
            return
        while True:
            entries = self._store.xrange(self._entries, self.position or "-", "+", _ENTRIES_A_READ)
            if self.position and (not entries or entries[0][0] != self.position):
                self.position = b""
                yield None
                continue
            for position, fields in entries:
                if position != self.position:
                    yield fields[b"entry"]
                    self.position = position
            if len(entries) < _ENTRIES_A_READ:
                return
