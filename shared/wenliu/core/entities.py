"""A batch's `Document.entities` in columns, read with no Python object for each."""

from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch, cached_on_batch
from wenliu.core.text.utf16 import Unfolded
from wenliu.native.jit import I32, I64, U8, U32, Bools, as_int64, kernel
from wenliu.native.protobuf import read_entry, read_utf8
from wenliu.native.ragged import Ragged
from wenliu.v1.document_pb2 import Document, Entity

_ENTITIES, _TEXT = Document.ENTITIES_FIELD_NUMBER, Entity.TEXT_FIELD_NUMBER
_LOCATION = tuple(b"LOC")


class Entities(NamedTuple):
    """Document `d` has the names from `bounds[d]` to `bounds[d + 1]`."""

    names: Unfolded
    is_location: Bools
    bounds: I32


@cached_on_batch
def entities_of(batch: Batch) -> Entities:
    """From the documents, since the tagger may have run in another process."""
    for document in batch.documents:
        # Another program may have written the batch, and the kernel trusts every field's type.
        document.DiscardUnknownFields()
    serialized = Ragged.of_bytes([document.SerializeToString() for document in batch.documents])
    count = sum(len(document.entities) for document in batch.documents)
    chars, lengths, is_location, bounds = _read_entities(*serialized, count)
    return Entities(Unfolded(chars, lengths), is_location, bounds)


@kernel
def _read_entities(wire: U8, wire_bounds: I64, total: int) -> tuple[U32, I32, Bools, I32]:
    chars = np.empty(len(wire), np.uint32)
    lengths, is_location = np.zeros(total, np.int32), np.zeros(total, np.bool_)
    bounds, count, size = np.zeros(len(wire_bounds), np.int32), 0, 0
    for document in range(len(bounds) - 1):
        at = as_int64(wire_bounds[document])
        while at < wire_bounds[document + 1]:
            number, inside, at = read_entry(wire, at)
            if number != _ENTITIES:
                continue
            while inside < at:
                number, start, inside = read_entry(wire, inside)
                if number == _TEXT:
                    lengths[count] = read_utf8(wire[start:inside], chars[size:])
                elif inside - start == len(_LOCATION):
                    kind = wire[start], wire[start + 1], wire[start + 2]
                    is_location[count] = kind == _LOCATION
            size, count = size + lengths[count], count + 1
        bounds[document + 1] = count
    return chars[:size].copy(), lengths, is_location, bounds
