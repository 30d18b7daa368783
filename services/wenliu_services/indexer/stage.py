"""Stores a batch's documents and their segment."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.index.batch_segment import index_batch
from wenliu.engine.index.segment import merge_segments
from wenliu.engine.index.stored import make_record
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.collections import Collections
from wenliu.storage.connection import partition_tag
from wenliu.v1.batch_pb2 import Write
from wenliu_services.indexer.merger import Merger
from wenliu_services.indexer.state import IndexState


class IndexStage(Stage):
    def __init__(self, state: IndexState, merger: Merger, collections: Collections) -> None:
        self._state = state
        self._merger = merger
        self._collections = collections

    def state_tag(self, partition: int) -> str:
        return partition_tag(partition)

    def handle(self, batch: Batch) -> None:
        winners = _winners(batch.writes)
        keep = np.zeros(len(batch.writes), np.bool_)
        keep[winners] = [not batch.writes[index].delete for index in winners]
        segment, stamps = None, b""
        if keep.any():
            segment = index_batch(batch, self._collections.get(batch.collection).searched)
            stamps = segment.columns.stamps.tobytes()
            if not keep.all():
                segment = merge_segments([segment], [keep])
        records = []
        for index in winners:
            write = batch.writes[index]
            record = make_record(write, stamps[8 * index : 8 * index + 8])
            records.append((batch.qualified_ids[index], record, write))
        upload = self._state.upload(batch.partition, batch.collection, segment)
        self._state.commit(batch.partition, batch.origin, upload, records)
        # On Kafka a quiet partition gets empty batches, which must not keep it from going idle.
        if batch.writes:
            self._merger.on_commit(batch.partition, upload.name, segment)


def _winners(writes: list[Write]) -> list[int]:
    """For each id, the index of its write with the highest version, or of a reprocess of it."""
    indexes: dict[str, int] = {}
    for index, write in enumerate(writes):
        best = writes[indexes.setdefault(write.document.id, index)]
        relabels = write.version == best.version and write.reprocess and not best.delete
        if write.version > best.version or relabels:
            indexes[write.document.id] = index
    return sorted(indexes.values())
