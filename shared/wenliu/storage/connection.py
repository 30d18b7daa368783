"""Connections, key names and scripts that work alike on Redis, a cluster and Kvrocks."""

from collections.abc import Callable, Sequence
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.exceptions import OutOfMemoryError
from redis.retry import Retry

from wenliu.native.deadlines import needs_thread
from wenliu.storage.kvrocks import Kvrocks

FORMAT_VERSION = 2

# redis-py types each reply as a union of all that any client could return, so calls gain nothing
# from its annotations.
Store = Any
Script = Callable[[Sequence[str], Sequence[bytes | str | int | float]], Any]


class _OffEventLoop:
    """Redis may be slow or hung, so no command is sent from the event loop."""

    def execute_command(self, *arguments: Any, **options: Any) -> Any:
        needs_thread()
        return super().execute_command(*arguments, **options)  # type: ignore[misc]


def connect(url: str, cluster: bool = False, timeout: float = 120, kvrocks: bool = False) -> Store:
    # By default redis-py gives up after 5 s and sends the command again, which may apply it twice.
    kind = redis.RedisCluster if cluster else Kvrocks if kvrocks else redis.Redis
    client: Any = type("Store", (_OffEventLoop, kind), {})
    return client.from_url(url, socket_timeout=timeout, retry=Retry(NoBackoff(), 0), protocol=2)


def open_store(url: str, cluster: bool = False) -> Store:
    """As `connect`, but it asks the server what it is."""
    store = connect(url, cluster)
    if not cluster and "kvrocks_version" in store.info("server"):
        store.close()
        return connect(url, kvrocks=True)
    return store


def key(tag: str, *parts: str | int) -> str:
    """Keys with one tag live on one node, so one script may touch them all."""
    return ":".join([f"wenliu{FORMAT_VERSION}", f"{{{tag}}}", *map(str, parts)])


def partition_tag(partition: int) -> str:
    return f"p{partition}"


def script(store: Store, source: str) -> Script:
    """A Lua script, from keys and arguments. It runs on a full Redis: only admission refuses.

    Lua has no rollback, rounds integers above 2^53 and cannot `unpack` 8,000 items.
    """
    flags = "" if isinstance(store, Kvrocks) else "#!lua flags=allow-oom\n"
    registered: Script = store.register_script(flags + source)
    return registered


def write_even_if_full(store: Store, commands: Sequence[Sequence[Any]]) -> list[Any]:
    """Run commands of the form (name, key, *arguments), and return their replies.

    Only a script may write to a full Redis. It is the fallback, as Lua copies and hashes each byte.
    Several commands go as one transaction, so none has run when Redis refuses; that needs one node.
    """
    try:
        if len(commands) == 1:
            return [store.execute_command(*commands[0])]
        transaction = store.pipeline()
        for command in commands:
            transaction.execute_command(*command)
        return list(transaction.execute())
    except OutOfMemoryError:
        run = script(store, "return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))")
        return [run([target], [name, *arguments]) for name, target, *arguments in commands]
