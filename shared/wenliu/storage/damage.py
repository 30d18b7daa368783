"""Reports of damaged data: warnings for `status`, and requests to rebuild from the documents."""

import logging
import secrets
import time

from wenliu.storage.connection import Store, key, script, write_even_if_full

WARNING_SECONDS = 7 * 86400
MAX_WARNINGS = 20

# A sorted set of messages, by time.
_WARNINGS = key("meta", "warnings")
# A token that changes with each request.
_REBUILD = key("meta", "rebuild")
_WARN = f"""
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -{MAX_WARNINGS + 1})
"""
_FINISH = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


def report_damage(store: Store, message: str) -> None:
    logging.getLogger("wenliu").error("%s", message)
    now = time.time()
    stamped = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(now))}: {message}"
    script(store, _WARN)([_WARNINGS], [now, stamped])


def recent_warnings(store: Store) -> list[str]:
    found = store.zrangebyscore(_WARNINGS, time.time() - WARNING_SECONDS, "+inf")
    return [message.decode(errors="replace") for message in found]


def request_rebuild(store: Store) -> None:
    """Have every stored document go through the stages again."""
    write_even_if_full(store, [("SET", _REBUILD, secrets.token_hex(8))])


def requested_rebuild(store: Store) -> bytes | None:
    token: bytes | None = store.get(_REBUILD)
    return token


def finish_rebuild(store: Store, token: bytes) -> None:
    """A request that came since `token` was read stays."""
    script(store, _FINISH)([_REBUILD], [token])
