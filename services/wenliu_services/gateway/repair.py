"""After damage, finds the stored documents that must go through the pipeline again."""

import numpy as np

from wenliu.core.ids import encoded_id_hashes, split_id
from wenliu.engine.index.manifest import discard_segment, read_manifest, read_segment
from wenliu.engine.index.stored import VERSION, is_intact, records_key, salvage, stamp_of
from wenliu.native.jit import I64
from wenliu.runtime.service import Context
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.storage.connection import Store, script
from wenliu.storage.damage import finish_rebuild, report_damage, requested_rebuild
from wenliu.storage.reindexing import SCAN, add_pending, finish_scan, pending_key

_RECORDS_PER_PAGE = 500
_REMOVE_IF_SAME = """
if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HDEL', KEYS[1], ARGV[1]) end
"""


def queue_repairs(context: Context) -> None:
    """Turn the requests for a scan or for a rebuild into pending ids."""
    store = context.store
    rebuild = requested_rebuild(store)
    for partition in range(context.partitions):
        scan = store.zscore(pending_key(partition), SCAN)
        if scan or rebuild:
            _scan(context, partition, everything=bool(rebuild))
        if scan:
            finish_scan(store, partition, scan)
    if rebuild:
        finish_rebuild(store, rebuild)


def _scan(context: Context, partition: int, everything: bool) -> None:
    store = context.store
    versions, stamps, damaged = {}, {}, {}
    for name, record in store.hscan_iter(records_key(partition), count=_RECORDS_PER_PAGE):
        if not is_intact(name, record):
            damaged[name] = record
        elif stamp := stamp_of(record):
            versions[name], stamps[name] = VERSION.unpack_from(record)[0], stamp
    # Segments are read last, so that they hold all that was stored meanwhile.
    indexed = _indexed_stamps(store, partition, list(damaged))
    found = np.isin(np.frombuffer(b"".join(stamps.values()), np.int64), indexed)
    for present in (False, True) if everything else (False,):
        pairs = zip(versions.items(), found.tolist(), strict=True)
        add_pending(store, partition, dict(p for p, own in pairs if own == present), present)
    for name, record in damaged.items():
        _set_aside(context, partition, name, record)


def _indexed_stamps(store: Store, partition: int, damaged: list[bytes]) -> I64:
    """Of the documents that search can find. A segment that lists a damaged record is discarded."""
    manifest, unwanted = read_manifest(store, partition), encoded_id_hashes(damaged)
    stamps = [manifest.deleted[:0]]
    for name, meta in manifest.segments.items():
        if not (segment := read_segment(store, partition, name, meta)):
            continue
        if np.isin(segment.columns.identities.view(np.uint64), unwanted).any():
            discard_segment(store, partition, name, "lists a damaged document")
        else:
            stamps.append(segment.columns.stamps)
    return np.setdiff1d(np.concatenate(stamps), manifest.deleted)


def _set_aside(context: Context, partition: int, name: bytes, record: bytes) -> None:
    """Nothing can rebuild a stored document, so what can be read of it becomes a dead letter."""
    collection, document_id = split_id(name.decode(errors="replace"))
    reason = "its stored copy is damaged; send it again"
    if write := salvage(record):
        # Its version may be damaged too. This one is older than any write's, and its own.
        write.version = int(encoded_id_hashes([name])[0]) >> 12
        write.document.id, write.document.collection = document_id, collection
        DeadLetters(context.store, context.partitions).add(partition, write, "store", reason)
    report_damage(context.store, f"the document {document_id!r} was removed: {reason}")
    script(context.store, _REMOVE_IF_SAME)([records_key(partition)], [name, record])
