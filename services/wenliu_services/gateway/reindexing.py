"""The worker that sends the documents which the index lacks through the pipeline again."""

import logging
import time

from wenliu.engine.index.stored import read_records, stored_writes
from wenliu.runtime.migration import finish_migration
from wenliu.runtime.service import Context
from wenliu.storage.reindexing import count_pending, pending_key, rebuilding
from wenliu_services.gateway.receipts import Receipts
from wenliu_services.gateway.repair import queue_repairs

logger = logging.getLogger("wenliu")

POLL_SECONDS = 2.0
PROGRESS_SECONDS = 3.0
# A round takes this many from each partition. Its documents pass dedup and stories in about their
# first order, and a crash repeats only the last round.
ROUND_DOCUMENTS = 1000
ROUND_BYTES = 16 << 20
_READ_DOCUMENTS = 50


def reindex(context: Context, receipts: Receipts) -> None:
    while True:
        next_report = 0.0
        queue_repairs(context)
        while left := count_pending(context.store, range(context.partitions)):
            if context.stopping.is_set():
                return
            if time.monotonic() >= next_report:
                logger.info(rebuilding(left))
                next_report = time.monotonic() + PROGRESS_SECONDS
            _round(context, receipts, indexed=False)
            queue_repairs(context)
        if next_report:
            logger.info("the index is rebuilt")
        finish_migration(context.store, context.partitions)
        if left := count_pending(context.store, range(context.partitions), indexed=True):
            _round(context, receipts, indexed=True)
        if context.stopping.wait(0 if left else POLL_SECONDS):
            return


def _round(context: Context, receipts: Receipts, indexed: bool) -> None:
    store, sent, taken = context.store, [], {}
    for partition in range(context.partitions):
        ids = store.zrangebyscore(pending_key(partition, indexed), 0, "+inf", 0, ROUND_DOCUMENTS)
        records: list[bytes | None] = []
        while len(records) < len(ids) and sum(len(one or b"") for one in records) < ROUND_BYTES:
            records += read_records(store, partition, ids[len(records) :][:_READ_DOCUMENTS])
        writes = stored_writes(records)
        for write in writes:
            write.reprocess = True
        # The index needs them to answer at all, so a full store must not hold them back.
        sent.append(context.intake.resubmit(writes, even_if_full=True))
        taken[partition] = ids[: len(records)]
    receipts.wait_for(",".join(sent))
    for partition, ids in taken.items():
        if ids:
            store.zrem(pending_key(partition, indexed), *ids)
