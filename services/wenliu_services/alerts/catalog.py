"""The saved alerts and the watchers' queries, in Redis."""

import secrets
import time
from collections.abc import Callable, Sequence

from wenliu.core.ids import qualified_id, split_id
from wenliu.errors import InvalidInput, NotFound, Overloaded
from wenliu.storage.connection import Store
from wenliu.v1.alerts_pb2 import Alert, StoredAlert
from wenliu_services.alerts.keys import KEYS, alerts_script
from wenliu_services.alerts.matches import bounds

MAX_ALERTS = 100_000
MAX_WATCHES = 1000
# A message that is refused so often, each time just after another was taken, is itself at fault.
MAX_RETURNS = 3

_ADD = """
local id, record, name, delay, expiry, is_scheduled = unpack(ARGV)
if name == '' then
  redis.call('ZADD', expiries, expiry, id)
elseif redis.call('HSETNX', names, name, id) == 0 then
  return false
end
redis.call('HSET', alerts, id, record)
if delay ~= '' then redis.call('HSET', delays, id, delay) end
if is_scheduled == '1' then redis.call('SADD', scheduled, id) end
redis.call('SET', revision, '+' .. id)
return true
"""

# Checks for unsent matches inside the script, so that a concurrent match is not missed.
_REPLACE = """
local id, before, record, delay, time, edit, is_scheduled, has_outgoing, first, last = unpack(ARGV)
if redis.call('HGET', alerts, id) ~= before then return false end
redis.call('HSET', alerts, id, record)
if delay == '' then redis.call('HDEL', delays, id) else redis.call('HSET', delays, id, delay) end
redis.call(is_scheduled == '1' and 'SADD' or 'SREM', scheduled, id)
if edit ~= (redis.call('HGET', edits, id) or '0') then
  redis.call('HSET', edits, id, edit)
  redis.call('SET', revision, edit .. '~' .. id)
end
if has_outgoing == '1' or (delay ~= '' and redis.call('ZLEXCOUNT', matches, first, last) > 0) then
  redis.call('ZADD', due, time, id)
else
  redis.call('ZREM', due, id)
end
return true
"""

_DROP = """
local function drop(id)
  redis.call('HDEL', alerts, id)
  redis.call('HDEL', delays, id)
  redis.call('ZREM', due, id)
  redis.call('ZREM', expiries, id)
  redis.call('HDEL', edits, id)
  redis.call('SREM', scheduled, id)
  redis.call('SADD', removed, id)
  redis.call('PUBLISH', channel, id)
  redis.call('SET', revision, '-' .. id)
end
"""
_REMOVE = """
if redis.call('HGET', names, ARGV[2]) ~= ARGV[1] then return end
redis.call('HDEL', names, ARGV[2])
drop(ARGV[1])
"""
_EXPIRE = "for _, id in ipairs(redis.call('ZRANGEBYSCORE', expiries, 0, ARGV[1])) do drop(id) end"
_EXTEND = "redis.call('ZADD', expiries, 'XX', 'GT', ARGV[2], ARGV[1])"

# Edits a record in place, and returns when the alert may next send.
Change = Callable[[StoredAlert], float]


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._add = alerts_script(store, _ADD)
        self._replace = alerts_script(store, _REPLACE)
        self._remove = alerts_script(store, _DROP + _REMOVE)
        self._expire = alerts_script(store, _DROP + _EXPIRE)
        self._extend = alerts_script(store, _EXTEND)

    def add(self, stored: StoredAlert, expiry: float = 0) -> None:
        """Assigns the alert's id. An unnamed alert is a watched query, kept until `expiry`."""
        alert = stored.alert
        if alert.name and self._store.hlen(KEYS.names) >= MAX_ALERTS:
            raise InvalidInput(f"there may be at most {MAX_ALERTS:,} alerts")
        if not alert.name and self._store.zcard(KEYS.expiries) >= MAX_WATCHES:
            raise Overloaded(f"{MAX_WATCHES:,} queries are being watched or kept; shorten --keep")
        alert.id = secrets.token_hex(6)
        record = stored.SerializeToString()
        arguments = alert.id, record, _qualified_name(alert), _delay(stored), expiry
        if not self._add(KEYS, [*arguments, int(_is_scheduled(stored))]):
            raise InvalidInput(f"an alert is already named {alert.name!r}; choose another name")

    def change(self, alert_id: str, change: Change) -> StoredAlert:
        """Optimistic update: `change` is called again after a concurrent update."""
        while before := self._store.hget(KEYS.alerts, alert_id):
            stored = StoredAlert.FromString(before)
            due = change(stored)
            arguments = [alert_id, before, stored.SerializeToString(), _delay(stored), due]
            arguments += stored.edits, int(_is_scheduled(stored))
            arguments += (
                int(bool(stored.outgoing) and _is_sending(stored.alert)),
                *bounds(alert_id, stored.planned),
            )
            if self._replace(KEYS, arguments):
                return stored
        raise NotFound("the alert has been removed")

    def remove(self, stored: StoredAlert) -> None:
        self._remove(KEYS, [stored.alert.id, _qualified_name(stored.alert)])

    def extend(self, watch_id: str, expiry: float) -> None:
        self._extend(KEYS, [watch_id, expiry])

    def expire(self) -> None:
        self._expire(KEYS, [time.time()])

    def get(self, alert_id: str) -> StoredAlert | None:
        return next(iter(self.read([alert_id])), None)

    def find(self, collection: str, name_or_id: str) -> StoredAlert:
        stored = self.get(
            self._store.hget(KEYS.names, qualified_id(collection, name_or_id)) or name_or_id
        )
        if not (stored and stored.alert.name and stored.alert.collection == collection):
            raise NotFound(f"there is no alert {name_or_id[:200]!r}")
        return stored

    def read(self, alert_ids: Sequence[str]) -> list[StoredAlert]:
        records = self._store.hmget(KEYS.alerts, alert_ids) if alert_ids else []
        return [StoredAlert.FromString(record) for record in records if record]

    def ids(self) -> list[str]:
        return [alert_id.decode() for alert_id in self._store.hkeys(KEYS.alerts)]

    def edits(self) -> dict[str, int]:
        return {id_.decode(): int(count) for id_, count in self._store.hgetall(KEYS.edits).items()}

    def scheduled(self) -> list[StoredAlert]:
        return self.read([alert_id.decode() for alert_id in self._store.smembers(KEYS.scheduled)])

    def ids_by_name(self, collection: str) -> dict[str, str]:
        stored = self._store.hgetall(KEYS.names)
        named = ((split_id(name.decode()), alert_id) for name, alert_id in stored.items())
        return {name: alert_id.decode() for (own, name), alert_id in named if own == collection}

    def revision(self) -> bytes | None:
        revision: bytes | None = self._store.get(KEYS.revision)
        return revision


def sends_matches(alert: Alert) -> bool:
    """Whether its matches go anywhere, now or once it is resumed."""
    return bool(alert.destination.url) and not _sends_reports(alert)


def _sends_reports(alert: Alert) -> bool:
    return alert.HasField("surge") or alert.HasField("briefing")


def _is_sending(alert: Alert) -> bool:
    return bool(alert.destination.url) and not alert.paused


def _is_scheduled(stored: StoredAlert) -> bool:
    return _sends_reports(stored.alert) or any(m.returns < MAX_RETURNS for m in stored.refused)


def _delay(stored: StoredAlert) -> str:
    alert = stored.alert
    return str(alert.digest_seconds) if sends_matches(alert) and not alert.paused else ""


def _qualified_name(alert: Alert) -> str:
    return alert.name and qualified_id(alert.collection, alert.name)
