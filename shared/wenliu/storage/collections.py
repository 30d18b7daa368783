"""Which collections there are, and their settings."""

import difflib
import re
from collections.abc import Callable
from contextlib import suppress

from wenliu.errors import InvalidInput, NotFound
from wenliu.storage.connection import Store, key, script
from wenliu.storage.outages import OUTAGES
from wenliu.storage.reloadable import Reloadable
from wenliu.v1.collections_pb2 import Collection

MAX_COLLECTIONS = 10_000
# What users call the collection that is stored under the empty name.
DEFAULT = "default"

_NAME = re.compile(r"\w[\w.-]{0,63}")
_SETTINGS = key("collections", "settings")
# Compare-and-set. A record starts with a byte, so that an empty one stands for no collection.
_REPLACE = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
redis.call('SET', KEYS[2], redis.sha1hex(table.concat(redis.call('TIME')) .. ARGV[1]))
return 1
"""
_REVISION = key("collections", "revision")


def checked_name(name: str) -> str:
    """The name as it is stored."""
    if name in ("", DEFAULT):
        return ""
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f"{name[:70]!r} cannot name a collection: use up to 64 letters, digits, _, . and -"
        )
    return name


class Collections(Reloadable[dict[bytes, bytes]]):
    def __init__(self, store: Store) -> None:
        self._replace = script(store, _REPLACE)
        super().__init__(store, _REVISION, lambda: store.hgetall(_SETTINGS))

    def names(self) -> list[str]:
        """In order, so the default collection is first."""
        return sorted({"", *map(bytes.decode, self._store.hkeys(_SETTINGS))})

    def get(self, name: str) -> Collection:
        """Its settings. The last known ones stand while Redis is away, so that search goes on."""
        with suppress(*OUTAGES):
            self.current()
        return Collection.FromString(self._value.get(name.encode(), b"")[1:])

    def require(self, name: str) -> None:
        if not self._exists(name):
            near = difflib.get_close_matches(name, [one or DEFAULT for one in self.names()], 3)
            offer = f"; did you mean {' or '.join(near)}?" if near else ""
            raise NotFound(f"there is no collection {name!r}{offer}")

    def create(self, name: str) -> None:
        if not self._exists(name):
            self._change(name, lambda _: None)

    def change(self, name: str, change: Callable[[Collection], None]) -> Collection:
        """`change` edits the settings in place. On return, every replica uses them."""
        settings = self._change(name, change)
        self.announce_and_wait()
        return settings

    def remove(self, name: str) -> None:
        self._store.hdel(_SETTINGS, name)
        self.announce_and_wait()

    def _exists(self, name: str) -> bool:
        if not name:
            return True
        with suppress(*OUTAGES):
            self.current()
        return name.encode() in self._value or bool(self._store.hexists(_SETTINGS, name))

    def _change(self, name: str, change: Callable[[Collection], None]) -> Collection:
        while True:
            before = self._store.hget(_SETTINGS, name) or b""
            if not before and self._store.hlen(_SETTINGS) >= MAX_COLLECTIONS:
                raise InvalidInput(f"there may be at most {MAX_COLLECTIONS:,} collections")
            change(settings := Collection.FromString(before[1:]))
            after = b"+" + settings.SerializeToString()
            if self._replace([_SETTINGS, _REVISION], [name, before, after]):
                return settings
