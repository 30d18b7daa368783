"""Reports of damaged data: warnings for `status`, and requests to rebuild from the documents."""

import logging
import secrets
import time

from wenliu.storage.connection import Store, key, script, write_even_if_full

WARNING_SECONDS = 7 * 86400
MAX_WARNINGS = 20
# In place of a partition's number: every stored document goes through the stages again.
EVERYTHING = "all"

# A sorted set of messages, by time.
_WARNINGS = key("meta", "warnings")
# A hash from a partition, or EVERYTHING, to a token that changes with each request.
_REBUILDS = key("meta", "rebuilds")
_WARN = f"""
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -{MAX_WARNINGS + 1})
"""
_FINISH = """
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HDEL', KEYS[1], ARGV[1]) end
"""


def report_damage(store: Store, message: str) -> None:
    logging.getLogger("wenliu").error("%s", message)
    now = time.time()
    stamped = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(now))}: {message}"
    script(store, _WARN)([_WARNINGS], [now, stamped])


def recent_warnings(store: Store) -> list[str]:
    found = store.zrangebyscore(_WARNINGS, time.time() - WARNING_SECONDS, "+inf")
    return [message.decode(errors="replace") for message in found]


def request_rebuild(store: Store, scope: int | str) -> None:
    write_even_if_full(store, [("HSET", _REBUILDS, scope, secrets.token_hex(8))])


def requested_rebuilds(store: Store) -> dict[str, bytes]:
    return {scope.decode(): token for scope, token in store.hgetall(_REBUILDS).items()}


def finish_rebuild(store: Store, scope: str, token: bytes) -> None:
    """A request that came meanwhile stays."""
    script(store, _FINISH)([_REBUILDS], [scope, token])
