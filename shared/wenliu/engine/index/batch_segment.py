"""A batch's own segment, built once for the indexer and the alerts that follow it in a process."""

from wenliu.core.batch import Batch
from wenliu.engine.index.searched import NO_WEIGHTS, Weights
from wenliu.engine.index.segment import Indexed, Segment, build_segment


def index_batch(batch: Batch, weights: Weights = NO_WEIGHTS) -> Segment:
    """Always rebuilds the segment, since a retried batch needs new stamps."""
    indexed = batch.cache[index_batch] = build_segment(batch, weights)
    return indexed.segment


def index_for_matching(batch: Batch, weights: Weights = NO_WEIGHTS) -> Indexed:
    """The indexer's segment if it ran in this process, else one built without scoring data.

    Only the first call for a batch needs its collection's `weights`.
    """
    if index_batch not in batch.cache:
        batch.cache[index_batch] = build_segment(batch, weights, scored=False)
    indexed: Indexed = batch.cache[index_batch]
    return indexed
