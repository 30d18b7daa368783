"""Migrates a store from format 1 to format 2.

What users stored is renamed to the new key prefix. The index and the journals are deleted, and the
stored documents are queued for `storage/reindexing.py`. Every step can be repeated, also by several
processes at once, so a kill at any point loses nothing.
"""

import logging
import re
from collections.abc import Callable, Iterator

from wenliu.engine.index.stored import VERSION, document_of, read_stored, stamp_of
from wenliu.engine.index.tombstones import note_tombstones
from wenliu.engine.query.saved_queries import upgraded_query
from wenliu.storage.checks import FORMAT_KEY
from wenliu.storage.connection import FORMAT_VERSION, Store, key, partition_tag, script
from wenliu.storage.reindexing import add_pending
from wenliu.storage.reloadable import announce
from wenliu.v1.alerts_pb2 import Alert, StoredAlert
from wenliu.v1.search_pb2 import MATCH_ANY

logger = logging.getLogger("wenliu")

_OLD_PREFIX = "wenliu1:"
# Set from the first step until the last old key is gone.
_MIGRATING = "wenliu:migrating"
# For each story that an alert names, one of its documents. Stories get new ids as they are rebuilt.
_STORY_MEMBERS = key("alerts", "story_members")
_STORY_CLAUSE = re.compile(r'(?<=story[:：])("?)([0-9a-f]{16})\b')
_DERIVED = re.compile(
    r"\{p\d+\}:index:(dead|chunks)|\{(dedup|stories)\}:(journal(:head)?|aliases|absorbed)"
    r"|\{pagerank\}:(links|weights)(:head)?|\{meta\}:directory"
)
_SET_IF_ABSENT = "redis.call('SET', KEYS[1], ARGV[1], 'NX')"
_RENAME = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAME', KEYS[1], KEYS[2]) end"
# Of a manifest only the origin stays, which receipts wait for.
_EMPTY_MANIFEST = """
local origin = redis.call('HGET', KEYS[1], 'origin')
if origin then redis.call('HSET', KEYS[2], 'origin', origin) end
redis.call('DEL', KEYS[1])
"""
_REPLACE_FIELD = """
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
"""


def migrate(store: Store) -> None:
    """Call before anything else reads the store. It does nothing to a new or a current one."""
    set_if_absent = script(store, _SET_IF_ABSENT)
    if store.get(FORMAT_KEY) == b"1":
        set_if_absent([_MIGRATING], [1])
    if not store.exists(_MIGRATING):
        return
    logger.info("migrating the stored data from format 1 to format %d", FORMAT_VERSION)
    # First, so that the earlier release refuses the store from here on.
    script(store, "redis.call('SET', KEYS[1], ARGV[1])")([FORMAT_KEY], [FORMAT_VERSION])
    # Format 1 read times without a zone as UTC.
    set_if_absent([key("meta", "timezone")], ["UTC"])
    partitions = int(store.get(_old(key("meta", "partitions"))) or 0)
    _change_alerts(store, _old(key("alerts", "alerts")), upgrade_alert)
    _note_story_members(store, partitions)
    for partition in range(partitions):
        for records in _scan_records(store, partition):
            stored = {name: VERSION.unpack_from(r)[0] for name, r in records.items() if stamp_of(r)}
            add_pending(store, partition, stored)
            note_tombstones(store, partition, list(records.keys() - stored.keys()))
    _move_keys(store)
    store.delete(_MIGRATING)


def finish_migration(store: Store, partitions: int) -> None:
    """Once the documents are reindexed, point alerts at their stories' new ids."""
    if not (members := store.hgetall(_STORY_MEMBERS)):
        return
    renamed = {
        old.decode(): write.document.story
        for old, member in members.items()
        for write in read_stored(store, partitions, [member.decode()])
    }

    def rename(alert: Alert) -> None:
        alert.query, alert.filter = (
            _STORY_CLAUSE.sub(lambda found: found[1] + (renamed.get(found[2]) or found[2]), text)
            for text in (alert.query, alert.filter)
        )

    _change_alerts(store, key("alerts", "alerts"), rename)
    announce(store, key("alerts", "revision"))
    store.delete(_STORY_MEMBERS)


def upgrade_alert(alert: Alert) -> None:
    """Rewrite its queries so that they mean what they did in format 1."""
    alert.filter = upgraded_query(alert.filter)
    if alert.match != MATCH_ANY:
        alert.query = upgraded_query(alert.query)


def _old(name: str) -> str:
    return _OLD_PREFIX + name.partition(":")[2]


def _scan_records(store: Store, partition: int) -> Iterator[dict[bytes, bytes]]:
    cursor = 0
    while True:
        name = _old(key(partition_tag(partition), "index", "documents"))
        cursor, records = store.hscan(name, cursor, count=500)
        yield records
        if not cursor:
            return


def _change_alerts(store: Store, alerts: str, change: Callable[[Alert], None]) -> None:
    replace = script(store, _REPLACE_FIELD)
    for alert_id in store.hkeys(alerts):
        while before := store.hget(alerts, alert_id):
            change((stored := StoredAlert.FromString(before)).alert)
            after = stored.SerializeToString()
            if after == before or replace([alerts], [alert_id, before, after]):
                break


def _note_story_members(store: Store, partitions: int) -> None:
    alerts = map(StoredAlert.FromString, store.hvals(_old(key("alerts", "alerts"))))
    texts = " ".join(f"{one.alert.query} {one.alert.filter}" for one in alerts)
    if not (named := {story for _, story in _STORY_CLAUSE.findall(texts)}):
        return
    stored = store.hgetall(_old(key("stories", "aliases")))
    aliases = {old.decode(): new.decode() for old, new in stored.items()}
    wanted = {aliases.get(story, story) for story in named}
    newest: dict[str, tuple[str, str]] = {}
    for partition in range(partitions):
        for records in _scan_records(store, partition):
            for document in map(document_of, filter(stamp_of, records.values())):
                if (story := aliases.get(document.story, document.story)) in wanted:
                    member = document.published or document.ingested, document.id
                    newest[story] = max(member, newest.get(story, member))
    note = script(store, "redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2])")
    for story in named:
        if found := newest.get(aliases.get(story, story)):
            note([_STORY_MEMBERS], [story, found[1]])


def _move_keys(store: Store) -> None:
    rename, empty_manifest = script(store, _RENAME), script(store, _EMPTY_MANIFEST)
    for old in set(store.scan_iter(f"{_OLD_PREFIX}*", count=1000)):
        rest = old.decode().removeprefix(_OLD_PREFIX)
        if _DERIVED.fullmatch(rest):
            store.unlink(old)
        else:
            move = empty_manifest if rest.endswith(":index:manifest") else rename
            move([old, f"wenliu{FORMAT_VERSION}:{rest}"], [])
