import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS, Rows
from wenliu.engine.index.batch_segment import index_batch
from wenliu.engine.index.packing import pack_segment, unpack_segment
from wenliu.engine.index.segment import merge_segments
from wenliu.runtime.service import Context, Service
from wenliu.v1.document_pb2 import Document
from wenliu_services.indexer.merger import Merger
from wenliu_services.indexer.stage import IndexStage
from wenliu_services.indexer.state import IndexState
from wenliu_services.indexer.tombstones import Tombstones


def build(context: Context) -> Service:
    batch = Batch.of([Document(text="a")])
    batch[WORDS] = Rows(np.zeros(0, WORDS.dtype), np.zeros(3, np.int32))
    unpack_segment(pack_segment(merge_segments([index_batch(batch)], [np.ones(1, np.bool_)]), True))

    state = IndexState(context.store)
    merger = Merger(state, context.partitions, context.stopping)
    return Service(
        stage=IndexStage(state, merger, context.collections),
        workers=[merger.run, Tombstones(context).run],
    )
