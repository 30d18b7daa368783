"""One queue a host, and the leases that give each host to one replica at a time.

A URL stays queued until its fetch is committed, so after a crash the lease just expires.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from wenliu.core.ids import id_hashes
from wenliu.core.urls import authority_of
from wenliu.storage.connection import Store, script
from wenliu.storage.ranks import Ranks
from wenliu.v1.frontier_pb2 import StoredSource, StoredUrl
from wenliu_services.frontier import keys
from wenliu_services.frontier.keys import HOSTS, LEASES, REVISITS, SOURCES, SourceKeys
from wenliu_services.frontier.policy import fetch_url, priority

LEASE_SECONDS = 8.0
# URLs in one script or reply, so that none stalls Redis.
CHUNK = 1000

Argument = bytes | str | int | float

_NOW = "local time = redis.call('TIME') local now = time[1] * 1000 + math.ceil(time[2] / 1000)"

_LEASE = f"""{_NOW}
local hosts = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, ARGV[2])
for _, host in ipairs(hosts) do
  redis.call('ZADD', KEYS[1], now + ARGV[3], host)
  redis.call('HSET', KEYS[2], host, ARGV[1])
end
local next = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]
return {{hosts, next and math.max(next - now, 0) or -1}}
"""

# Renews or releases a lease, and sets when the host is next due. A host with an empty queue and no
# delay is removed.
_HOLD = f"""{_NOW}
local host, token, rest, release = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4] == '1'
if redis.call('HGET', KEYS[2], host) ~= token then return 0 end
if release then redis.call('HDEL', KEYS[2], host) end
if rest == 0 and redis.call('EXISTS', KEYS[3]) == 0 then
  redis.call('ZREM', KEYS[1], host)
  redis.call('HDEL', KEYS[4], host)
else
  redis.call('ZADD', KEYS[1], now + rest, host)
end
return 1
"""

_CLAIM = """
local room = ARGV[2] - redis.call('HLEN', KEYS[1])
if room <= 0 then return -1 end
redis.call('HDEL', KEYS[2], ARGV[1])
for _, claimed in ipairs(redis.call('HVALS', KEYS[2])) do room = room - claimed end
room = math.max(0, math.min(room, ARGV[3]))
redis.call('HSET', KEYS[2], ARGV[1], room)
return room
"""

# Rows of (length, command, key, arguments). EXPECT and EXISTS are conditions on a hash's field.
_APPLY = """
local at = 1
while at <= #ARGV do
  local last, command, key = at + ARGV[at] + 2, ARGV[at + 1], KEYS[tonumber(ARGV[at + 2])]
  if command == 'EXPECT' then
    if (redis.call('HGET', key, ARGV[at + 3]) or '') ~= ARGV[at + 4] then return 0 end
  elseif command == 'EXISTS' then
    if redis.call('HEXISTS', key, ARGV[at + 3]) == 0 then return 0 end
  else
    redis.call(command, key, unpack(ARGV, at + 3, last))
  end
  at = last + 1
end
return 1
"""


class Lease(NamedTuple):
    host: str
    token: str


class Transaction:
    """Redis commands applied atomically, if the conditions added before them hold."""

    def __init__(self) -> None:
        self.keys: dict[str, int] = {}
        self.rows: list[Argument] = []

    def add(self, command: str, key: str, *arguments: Argument) -> "Transaction":
        number = self.keys.setdefault(key, len(self.keys) + 1)
        self.rows += [len(arguments), command, number, *arguments]
        return self

    def add_all(self, command: str, key: str, arguments: Sequence[Argument], *options: str) -> None:
        """As `add`, for none or many. They may be pairs, as CHUNK is even."""
        for start in range(0, len(arguments), CHUNK):
            self.add(command, key, *options, *arguments[start : start + CHUNK])


class Queues:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._ranks: Ranks | None = None
        self._lease, self._hold, self._claim, self._apply = (
            script(store, source) for source in (_LEASE, _HOLD, _CLAIM, _APPLY)
        )

    def apply(self, transaction: Transaction) -> bool:
        return bool(self._apply(list(transaction.keys), transaction.rows))

    def has_work(self) -> bool:
        return bool(self.store.exists(HOSTS, REVISITS))

    def lease(self, token: str, count: int) -> tuple[list[Lease], float | None]:
        """Hosts that are due, and the seconds until the next one is."""
        hosts, wait = self._lease([HOSTS, LEASES], [token, count, int(LEASE_SECONDS * 1000)])
        return [Lease(host.decode(), token) for host in hosts], None if wait < 0 else wait / 1000

    def renew(self, lease: Lease, delay: float) -> bool:
        """The host's delay is added, so that it is kept even if this replica dies."""
        return self._keep(lease, LEASE_SECONDS + delay, release=False)

    def release(self, lease: Lease, wait_seconds: float) -> None:
        self._keep(lease, wait_seconds, release=True)

    def _keep(self, lease: Lease, seconds: float, release: bool) -> bool:
        names = [HOSTS, LEASES, keys.queue_key(lease.host), keys.HOST_FAILURES]
        return bool(self._hold(names, [*lease, math.ceil(seconds * 1000), int(release)]))

    def source(self, source_id: str) -> StoredSource | None:
        stored = self.store.hget(SOURCES, source_id)
        return StoredSource.FromString(stored) if stored else None

    def records(self, source_id: str, url_hashes: Sequence[bytes]) -> list[StoredUrl | None]:
        urls = SourceKeys.of(source_id).urls
        return [
            StoredUrl.FromString(stored) if stored else None
            for start in range(0, len(url_hashes), CHUNK)
            for stored in self.store.hmget(urls, url_hashes[start : start + CHUNK])
        ]

    def peek(self, host: str, count: int) -> tuple[StoredSource, list[StoredUrl]] | None:
        """URLs of one source from the front of a host's queue, ordered by current priority."""
        queue = keys.queue_key(host)
        while members := self.store.zrange(queue, 0, count - 1):
            source_id, url_hashes = next(iter(_by_source(members).items()))
            source = self.source(source_id)
            live = self.records(source_id, url_hashes) if source and not source.paused else []
            # A redirect may have taken a record to another host since it was queued here.
            records = [one for one in live if one and authority_of(fetch_url(one)) == host]
            if source and records:
                scored = zip(self._priorities(records), records, strict=True)
                return source, [record for _, record in sorted(scored, key=itemgetter(0))]
            # Its source is paused or removed. A paused one keeps its URLs as pending.
            stored = source.SerializeToString() if source else b""
            transaction = Transaction().add("EXPECT", SOURCES, source_id, stored)
            transaction.add_all(
                "ZREM", queue, [keys.queue_member(source_id, one) for one in url_hashes]
            )
            self.enqueue(
                transaction, source_id, {keys.fingerprint(one.url): one for one in live if one}
            )
            self.apply(transaction)
        return None

    def claim(self, source: StoredSource, host: str, count: int) -> int | None:
        """How many of `count` new pages may be fetched now. None if the source is full."""
        own = SourceKeys.of(source.id)
        granted = self._claim([own.documents, own.claims], [host, source.settings.max_pages, count])
        return None if granted < 0 else int(granted)

    def enqueue(
        self, transaction: Transaction, source_id: str, records: Mapping[bytes, StoredUrl]
    ) -> None:
        """Add to `transaction` what queues these URLs, given by their fingerprints."""
        by_host: dict[str, list[Argument]] = defaultdict(list)
        scores = self._priorities(list(records.values()))
        for (url_hash, record), score in zip(records.items(), scores, strict=True):
            by_host[authority_of(fetch_url(record))] += [
                score,
                keys.queue_member(source_id, url_hash),
            ]
        transaction.add_all("SADD", SourceKeys.of(source_id).pending, list(records))
        for host, entries in by_host.items():
            transaction.add_all("ZADD", keys.queue_key(host), entries)
            transaction.add("ZADD", HOSTS, "NX", 0, host)

    def requeue(self, source_id: str, url_hashes: Sequence[bytes]) -> None:
        """Queue URLs that the source has seen before."""
        for start in range(0, len(url_hashes), CHUNK):
            some = url_hashes[start : start + CHUNK]
            known = zip(some, self.records(source_id, some), strict=True)
            transaction = Transaction()
            transaction.add_all(
                "ZREM", REVISITS, [keys.queue_member(source_id, one) for one in some]
            )
            transaction.add("EXISTS", SOURCES, source_id)
            self.enqueue(transaction, source_id, {one: record for one, record in known if record})
            self.apply(transaction)

    def requeue_due(self) -> None:
        due = self.store.zrangebyscore(REVISITS, "-inf", time.time(), 0, CHUNK)
        for source_id, url_hashes in _by_source(due).items():
            self.requeue(source_id, url_hashes)

    def _priorities(self, records: list[StoredUrl]) -> list[float]:
        # Loaded lazily, since it holds every page's weight in memory.
        self._ranks = self._ranks or Ranks(self.store)
        self._ranks.refresh()
        weights = self._ranks.weights(id_hashes(one.document_id or one.url for one in records))
        return list(map(priority, records, weights.tolist()))


def _by_source(members: Iterable[bytes]) -> dict[str, list[bytes]]:
    url_hashes = defaultdict(list)
    for source_id, url_hash in map(keys.split_member, members):
        url_hashes[source_id].append(url_hash)
    return url_hashes
