"""A segment's per-document values, which Lucene calls doc values and tantivy fast fields."""

from typing import NamedTuple

from wenliu.native.jit import F32, I32, I64, U8, U32, Bools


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


class FieldTable(NamedTuple):
    """All own fields and counted labels in one dictionary, like Lucene's sorted set doc values.

    A field costs only its values, so new names need no limit. A value's ordinal is its place in
    the order of the keys, which `field_values` defines.
    """

    sections: I64  # ascending
    section_starts: I64  # the first ordinal of each, and the end of the last
    names: U8  # of each section's field, in UTF-8
    name_bounds: I64
    majors: I64  # by ordinal
    minors: I32
    texts: U8  # each value as a document wrote it, in UTF-8
    text_bounds: I64
    ordinals: U32  # each document's, ascending, and repeated where a list repeats a value
    bounds: I64
