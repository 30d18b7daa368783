"""A batch's own segment, built once for the indexer and the alerts that follow it in a process."""

from weakref import WeakKeyDictionary

from wenliu.core.batch import Batch
from wenliu.engine.index.segment import Segment, build_segment
from wenliu.engine.index.tokens import Tokens, tokenize

_indexed: WeakKeyDictionary[Batch, tuple[Tokens, Segment]] = WeakKeyDictionary()


def index_batch(batch: Batch) -> Segment:
    """Always afresh: a batch that is tried again needs new stamps."""
    tokens = tokenize(batch.folded)
    _, segment = _indexed[batch] = tokens, build_segment(batch, tokens)
    return segment


def index_for_matching(batch: Batch) -> tuple[Tokens, Segment]:
    """As the indexer saw the batch, if it did. Otherwise without its words."""
    if known := _indexed.get(batch):
        return known
    tokens = tokenize(batch.folded)
    return tokens, build_segment(batch, tokens, scored=False)
