"""A batch's own segment, built once for the indexer and the alerts that follow it in a process."""

from wenliu.core.batch import Batch
from wenliu.engine.index.segment import Segment, build_segment
from wenliu.engine.index.tokens import Tokens, tokenize


def index_batch(batch: Batch) -> Segment:
    """Always rebuilds the segment, since a retried batch needs new stamps."""
    tokens = tokenize(batch.folded)
    segment = build_segment(batch, tokens)
    batch.cache[index_batch] = tokens, segment
    return segment


def index_for_matching(batch: Batch) -> tuple[Tokens, Segment]:
    """The indexer's segment if it ran in this process, else one built without scoring data."""
    indexed: tuple[Tokens, Segment] | None = batch.cache.get(index_batch)
    if indexed:
        return indexed
    tokens = tokenize(batch.folded)
    return tokens, build_segment(batch, tokens, scored=False)
