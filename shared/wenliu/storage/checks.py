"""Startup checks of a Redis: durability settings, stored format and partition count."""

import logging
import re
from typing import Any
from zoneinfo import ZoneInfo

from redis import RedisCluster, ResponseError

from wenliu.core.times import machine_zone
from wenliu.errors import InvalidInput
from wenliu.storage.connection import FORMAT_VERSION, Store, key, script
from wenliu.storage.durability import KVROCKS_NO_ARCHIVE, KVROCKS_OLDEST, KVROCKS_REQUIRED, REQUIRED
from wenliu.storage.kvrocks import Kvrocks

# The one key whose name no format may change.
FORMAT_KEY = "wenliu:format"
DEFAULT_PARTITIONS = 2
_SET_ONCE = "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'GET') or ARGV[1]"


def primaries(store: Store) -> list[Any]:
    if isinstance(store, RedisCluster):
        return [store.get_redis_connection(node) for node in store.get_primaries()]
    return [store]


def check_durability(store: Store) -> None:
    name, required = "Redis", REQUIRED
    if isinstance(store, Kvrocks):
        name, required = "Kvrocks", KVROCKS_REQUIRED
        _check_kvrocks_version(store)
    elif any("kvrocks_version" in node.info("server") for node in primaries(store)):
        raise InvalidInput("Wenliu runs on one Kvrocks, and not on a cluster of them")
    logger = logging.getLogger("wenliu")
    for node in primaries(store):
        try:
            if wrong := _wrong_settings(node, required):
                raise InvalidInput(f"this {name} could lose documents: set {wrong}")
            if name == "Kvrocks" and (wrong := _wrong_settings(node, KVROCKS_NO_ARCHIVE)):
                logger.warning("Kvrocks keeps deleted text in its old logs: set %s", wrong)
        except ResponseError:
            logger.warning("%s hides its settings; it needs %s", name, required)
            return


def _check_kvrocks_version(store: Store) -> None:
    version = str(store.info("server")["kvrocks_version"])
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    if numbers and numbers < KVROCKS_OLDEST:
        oldest = ".".join(map(str, KVROCKS_OLDEST))
        raise InvalidInput(f"this is Kvrocks {version}, and Wenliu needs {oldest} or later")


def _wrong_settings(node: Store, wanted: dict[str, str]) -> str:
    # One at a time, as Kvrocks takes no more.
    wrong = (name for name, value in wanted.items() if node.config_get(name).get(name) != value)
    return ", ".join(f"`{name} {wanted[name]}`" for name in wrong)


def check_format(store: Store, partitions: int | None) -> int:
    """Record the format and the partition count at the first start, and return the count."""
    first = script(store, _SET_ONCE)
    if (version := int(first([FORMAT_KEY], [FORMAT_VERSION]))) != FORMAT_VERSION:
        raise InvalidInput(
            f"the stored data has format {version}, and this Wenliu reads format {FORMAT_VERSION}"
        )
    recorded = int(first([key("meta", "partitions")], [partitions or DEFAULT_PARTITIONS]))
    if partitions not in (None, recorded):
        raise InvalidInput(f"the stored data has {recorded} partitions, not {partitions}")
    return recorded


def recorded_timezone(store: Store, chosen: ZoneInfo | None) -> ZoneInfo:
    """The chosen zone, or else that of the first start, which by default is the machine's."""
    first = script(store, _SET_ONCE)([key("meta", "timezone")], [(chosen or machine_zone()).key])
    return chosen or ZoneInfo(first.decode())


def memory(store: Store) -> list[tuple[int, int]]:
    """Each node's bytes in use, and its limit (0 for none)."""
    reports = [node.info("memory") for node in primaries(store)]
    if isinstance(store, Kvrocks):
        return [(report["used_memory_rss"], 0) for report in reports]
    return [(report["used_memory"], report["maxmemory"]) for report in reports]
