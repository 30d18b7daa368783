"""Startup checks of a Redis: durability settings, stored format and partition count."""

import logging
from typing import Any
from zoneinfo import ZoneInfo

from redis import RedisCluster, ResponseError

from wenliu.core.times import machine_zone
from wenliu.errors import InvalidInput
from wenliu.storage.connection import FORMAT_VERSION, Store, key, script
from wenliu.storage.durability import REQUIRED

# The one key whose name no format may change.
FORMAT_KEY = "wenliu:format"
DEFAULT_PARTITIONS = 2
_SET_ONCE = "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'GET') or ARGV[1]"


def primaries(store: Store) -> list[Any]:
    if isinstance(store, RedisCluster):
        return [store.get_redis_connection(node) for node in store.get_primaries()]
    return [store]


def check_durability(store: Store) -> None:
    for node in primaries(store):
        try:
            actual = node.config_get(*REQUIRED)
        except ResponseError:
            logging.getLogger("wenliu").warning("Redis hides its settings; it needs %s", REQUIRED)
            return
        if wrong := [
            f"`{name} {value}`" for name, value in REQUIRED.items() if actual[name] != value
        ]:
            raise InvalidInput(f"this Redis could lose documents: set {', '.join(wrong)}")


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
    return [(report["used_memory"], report["maxmemory"]) for report in reports]
