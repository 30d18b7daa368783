"""Each alert's matches, also its delivery queue. A match goes with its alert or document."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from wenliu.core.ids import qualified_id, split_id
from wenliu.core.times import format_time
from wenliu.storage.connection import Store
from wenliu.v1.alerts_pb2 import Alert
from wenliu.v1.batch_pb2 import Write
from wenliu_services.alerts.keys import KEYS, alerts_script, lua

# As in layout.lua.
_NUMBER = slice(13, 29)
_LAST_NUMBER = 10**16 - 2
# A script stalls Redis for about 10 µs a match.
_MATCHES_PER_SCRIPT = 5000

_COUNT = """
local counts = {}
for at = 1, #ARGV, 3 do
  local first, waiting, last = ARGV[at], ARGV[at + 1], ARGV[at + 2]
  counts[#counts + 1] = {
    redis.call('ZLEXCOUNT', matches, first, last),
    redis.call('ZLEXCOUNT', matches, waiting, last),
    redis.call('ZREVRANGEBYLEX', matches, last, first, 'LIMIT', 0, 1)[1] or false,
  }
end
return counts
"""

_SWEEP = """
local alert = ARGV[1]
local first, last = '[' .. alert, '(' .. alert .. '~'
local members = redis.call('ZRANGEBYLEX', matches, first, last, 'LIMIT', 0, 500)
for _, member in ipairs(members) do
  local id = member:sub(PLACE + 1)
  local version, own = read_marks(id)
  forget(id, own[alert])
  own[alert] = nil
  write_marks(id, version, own)
end
if #members == 0 then redis.call('SREM', removed, alert) end
return #members
"""

_WITHDRAW = """
local alert, number, id = unpack(ARGV)
local version, own = read_marks(id)
if own[alert] and own[alert]:sub(1, PLACE) == alert .. FIRST .. number then
  hand_over(id, own[alert])
  own[alert] = nil
  write_marks(id, version, own)
end
redis.call('ZREM', matches, alert .. FIRST .. number .. id)
"""


class Found(NamedTuple):
    number: int
    document_id: str


class Counts(NamedTuple):
    matches: int
    waiting: int
    last_number: int


def bounds(alert_id: str, after: int = 0, through: int = _LAST_NUMBER) -> tuple[str, str]:
    """The range of `matches` that holds these numbers."""
    return f"[{alert_id}!{after + 1:016d}", f"({alert_id}!{through + 1:016d}"


def time_of(number: int) -> str:
    return format_time(number / 1e6) if number else ""


class Matches:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._record = alerts_script(store, lua("record"))
        self._count = alerts_script(store, _COUNT)
        self._sweep = alerts_script(store, _SWEEP)
        self._withdraw = alerts_script(store, _WITHDRAW)

    def record(self, results: Sequence[tuple[Write, list[str]]]) -> None:
        """Each write with the ids of the alerts that it matches, and each delete with none."""
        arguments: list[str] = []
        count = 0
        for index, (write, alert_ids) in enumerate(results, 1):
            document = write.document
            # Where dedup is switched off, each document is a group of its own.
            group = xxhash.xxh3_64_hexdigest((document.duplicate_group or document.id).encode())
            version = f"{write.version:016x}"
            name = qualified_id(document.collection, document.id)
            arguments += name, version, "" if write.delete else group, "".join(alert_ids)
            count += len(alert_ids)
            if count >= _MATCHES_PER_SCRIPT or index == len(results):
                self._record(KEYS, [time.time(), *arguments])
                arguments, count = [], 0

    def withdraw(self, alert: Alert, found: Found) -> None:
        """For a document that the index has deleted, when the stage has yet to hear of it."""
        name = qualified_id(alert.collection, found.document_id)
        self._withdraw(KEYS, [alert.id, f"{found.number:016d}", name])

    def last_number(self) -> int:
        """Of any alert. Every later match gets a higher one."""
        return int(self._store.get(KEYS.sequence) or 0)

    def oldest(
        self, alert_id: str, limit: int, after: int, through: int = _LAST_NUMBER
    ) -> list[Found]:
        first, last = bounds(alert_id, after, through)
        return _found(self._store.zrangebylex(KEYS.matches, first, last, 0, limit))

    def newest(self, alert_id: str, limit: int, through: int = _LAST_NUMBER) -> list[Found]:
        first, last = bounds(alert_id, 0, through)
        return _found(self._store.zrevrangebylex(KEYS.matches, last, first, 0, limit))

    def count(self, sent_through: dict[str, int]) -> list[Counts]:
        ranges = [
            bound
            for alert_id, number in sent_through.items()
            for bound in (bounds(alert_id)[0], *bounds(alert_id, number))
        ]
        return [
            Counts(matches, waiting, int(last[_NUMBER]) if last else 0)
            for matches, waiting, last in self._count(KEYS, ranges)
        ]

    def sweep(self) -> None:
        """Delete the matches of removed alerts, in small steps that do not block Redis."""
        for alert_id in self._store.smembers(KEYS.removed):
            while self._sweep(KEYS, [alert_id]):
                pass


def _found(members: list[bytes]) -> list[Found]:
    return [
        Found(int(member[_NUMBER]), split_id(member[_NUMBER.stop :].decode())[1])
        for member in members
    ]
