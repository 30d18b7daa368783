"""Each collection's synonym rules, in Redis."""

import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress

from wenliu.native.deadlines import needs_thread
from wenliu.storage.connection import Store, key, script
from wenliu.storage.outages import OUTAGES
from wenliu.storage.reloadable import Reloadable
from wenliu.v1.synonyms_pb2 import SynonymRule

PATIENCE_SECONDS = 1.0

# A hash from each collection that has rules to a token that changes with them.
_REVISIONS = key("synonyms", "revisions")
_ANY_REVISION = key("synonyms", "revision")
# The arguments are the collection, a token, the number of rules to remove, those, and those to add.
_CHANGE = """
local removed = tonumber(ARGV[3])
for at = 4, #ARGV do
  redis.call(at < 4 + removed and 'SREM' or 'SADD', KEYS[1], ARGV[at])
end
if redis.call('EXISTS', KEYS[1]) == 1 then
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
else
  redis.call('HDEL', KEYS[2], ARGV[1])
end
redis.call('SET', KEYS[3], ARGV[2])
"""


class StoredSynonyms(Reloadable[dict[bytes, bytes]]):
    def __init__(self, store: Store) -> None:
        self._change = script(store, _CHANGE)
        self._checking = threading.Lock()
        self._checker, self._patience = threading.Thread(), 0.0
        super().__init__(store, _ANY_REVISION, lambda: store.hgetall(_REVISIONS))

    def revision(self, collection: str) -> bytes:
        """Empty if it has no rules. A search must go on while Redis hangs, so a thread asks it."""
        if (now := time.monotonic()) >= self._next_check:
            needs_thread()
            with self._checking:
                if not self._checker.is_alive():
                    self._checker = threading.Thread(target=self._check, daemon=True)
                    self._checker.start()
                    self._patience = now + PATIENCE_SECONDS
                checker = self._checker
            checker.join(max(self._patience - now, 0))
        return self._value.get(collection.encode(), b"")

    def _check(self) -> None:
        with suppress(*OUTAGES):
            self.current()

    def rules(self, collection: str) -> list[SynonymRule]:
        rules = map(SynonymRule.FromString, self._store.smembers(_key(collection)))
        return sorted(rules, key=lambda rule: (list(rule.words), list(rule.replacements)))

    def change(
        self, collection: str, remove: Iterable[SynonymRule], add: Iterable[SynonymRule] = ()
    ) -> None:
        """Atomic. On return, every replica uses the new rules."""
        old, new = ([rule.SerializeToString() for rule in rules] for rules in (remove, add))
        if old or new:
            keys = [_key(collection), _REVISIONS, _ANY_REVISION]
            self._change(keys, [collection, uuid.uuid4().hex, len(old), *old, *new])
            self.announce_and_wait()


def _key(collection: str) -> str:
    """A set of serialized rules."""
    return key("synonyms", "rules", collection)
