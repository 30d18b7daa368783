"""A value in Redis that each replica caches, and reloads when its revision key changes."""

import threading
import time
import uuid
from collections.abc import Callable
from typing import Generic, TypeVar

from wenliu.native.deadlines import needs_thread
from wenliu.storage.connection import Store

Value = TypeVar("Value")

# Changes reach every replica within a second.
CHECK_SECONDS = 0.25


def announce(store: Store, revision_key: str) -> None:
    # Not a counter, which would repeat itself after Redis is rolled back.
    store.set(revision_key, uuid.uuid4().hex)


class Reloadable(Generic[Value]):
    def __init__(self, store: Store, revision_key: str, load: Callable[[], Value]) -> None:
        self._store = store
        self._revision_key = revision_key
        self._load = load
        self._lock = threading.Lock()
        self._revision = store.get(revision_key)
        self._value = load()
        self._next_check = 0.0

    def current(self) -> Value:
        if time.monotonic() < self._next_check:
            return self._value
        needs_thread()
        with self._lock:
            if time.monotonic() >= self._next_check:
                revision = self._store.get(self._revision_key)
                if revision != self._revision:
                    self._value, self._revision = self._load(), revision
                self._next_check = time.monotonic() + CHECK_SECONDS
            return self._value

    def announce(self) -> None:
        """Call after changing what `load` reads. This replica reloads at its next read."""
        announce(self._store, self._revision_key)
        self._next_check = 0.0

    def announce_and_wait(self) -> None:
        """Announce, then wait until no replica can use the old value for a new write."""
        self.announce()
        time.sleep(CHECK_SECONDS)
