"""A segment's per-document values, which Lucene calls doc values and tantivy fast fields."""

from typing import NamedTuple

from wenliu.native.jit import F32, I64, Bools


class Columns(NamedTuple):
    """Packing, merging and the kernels' view of a segment all follow this declaration.

    Its order and types are part of the stored format.
    """

    stamps: I64  # random, so it identifies this copy of a document even after a Redis rollback
    identities: I64  # the hash of its id, which is also the key of its PageRank
    groups: I64  # the key of its duplicate group
    times: I64  # milliseconds since the epoch
    lengths: F32  # in tokens
    norms: F32  # of its vector of term frequencies
    spam: Bools
