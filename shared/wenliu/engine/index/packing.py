"""A segment as bytes: each array split into byte planes, as Blosc's shuffle does it.

A plane is the same byte of every item. Ascending arrays are delta-coded first, and high planes of
only zeros are left out.
"""

import itertools
import struct
from typing import Any

import numpy as np
import zstandard

from wenliu.engine.index.columns import Columns, FieldTable
from wenliu.engine.index.segment import Segment
from wenliu.native.checks import dtype_of
from wenliu.native.jit import U8, Records, kernel, noalloc

# Each array's type, and whether it is ascending.
_POSTINGS = [("i8", True), ("u4", True), ("u2", False), ("u1", False)]
_COLUMNS = [(dtype_of(annotation).str, False) for annotation in Columns.__annotations__.values()]
_BYTE_ROWS = [("u1", False), ("i8", True)]
_FIELDS = [
    (dtype_of(annotation).str, name.endswith(("bounds", "starts")))
    for name, annotation in FieldTable.__annotations__.items()
]
_LAYOUT = [*_POSTINGS, *_COLUMNS, *_BYTE_ROWS, *_FIELDS, *_BYTE_ROWS, *_BYTE_ROWS]
# The postings' documents ascend only within a term, so they are delta-coded only for compression.
_DOCUMENTS = 2
# Before each array: its items, the bytes that follow, and whether it is delta-coded and compressed.
_HEAD = struct.Struct(">QQ??")
# Byte planes have few long matches: nearly all the gain is from the Huffman code.
_COMPRESSION = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, hash_log=6, min_match=7, window_log=17
)
# So many items stay in the first cache while all their planes are done.
_BLOCK = 2048


def pack_segment(segment: Segment, compress: bool) -> bytes:
    compressor = zstandard.ZstdCompressor(compression_params=_COMPRESSION) if compress else None
    pieces: list[bytes | memoryview] = []
    arrays: list[Any] = [*itertools.chain(*segment)]
    for number, array in enumerate(arrays):
        deltas = _LAYOUT[number][1] or (compress and number == _DOCUMENTS)
        items = array.view(f"u{array.itemsize}")
        planes = (items if array.itemsize == 1 else _split(items, deltas)).data
        piece = compressor.compress(planes) if compressor else planes
        pieces += _HEAD.pack(len(array), len(piece), deltas, compress), piece
    return b"".join(pieces)


def unpack_segment(content: bytes) -> Segment:
    arrays, end = [], 0
    for dtype, _ in _LAYOUT:
        count, size, deltas, compressed = _HEAD.unpack_from(content, end)
        end += _HEAD.size + size
        piece = memoryview(content)[end - size : end]
        planes = np.frombuffer(zstandard.decompress(piece) if compressed else piece, np.uint8)
        arrays.append(array := np.empty(count, dtype))
        if array.itemsize == 1:
            array.view(np.uint8)[:] = planes
        elif count:
            _join(planes.reshape(-1, count), deltas, array.view(f"u{array.itemsize}"))
    rest, kinds = iter(arrays), Segment.__annotations__.values()
    return Segment(*(kind(*itertools.islice(rest, len(kind._fields))) for kind in kinds))


@kernel
def _split(items: Records, deltas: bool) -> U8:
    """The planes of unsigned items, or of their differences, the lowest plane first."""
    block, used = np.empty(_BLOCK, items.dtype), np.uint64(0)
    # The system allocates only the memory pages that are written.
    planes = np.empty((items.itemsize, len(items)), np.uint8)
    for first in range(0, len(items), _BLOCK):
        for item in _code_block(items, first, deltas, block):
            used |= item
    width = 1
    while width < items.itemsize and used >> np.uint64(8 * width):
        width += 1
    for first in range(0, len(items), _BLOCK):
        coded = _code_block(items, first, deltas, block)
        for plane in range(width):
            into, shift = planes[plane, first:], np.uint8(8 * plane)
            for at in range(len(coded)):
                into[at] = coded[at] >> shift
    return planes[:width].ravel()


@kernel
def _code_block(items: Records, first: int, deltas: bool, block: Records) -> Records:
    """Up to _BLOCK items from `first` on, or their differences, which are written to `block`."""
    own = items[first : first + _BLOCK]
    if not deltas:
        return own
    block[0] = own[0] - items[first - 1] if first else own[0]
    for at in range(len(own) - 1):
        block[at + 1] = own[at + 1] - own[at]
    return block[: len(own)]


@noalloc
def _join(planes: U8, deltas: bool, items: Records) -> None:
    """The inverse of `_split`. `planes` has a row for each plane, and at least one."""
    total = np.uint64(0)
    for first in range(0, len(items), _BLOCK):
        own = items[first : first + _BLOCK]
        for at in range(len(own)):
            own[at] = 0
        for plane in range(len(planes)):
            source, shift = planes[plane, first:], np.uint64(8 * plane)
            for at in range(len(own)):
                own[at] |= np.uint64(source[at]) << shift
        if deltas:
            for at in range(len(own)):
                own[at] = total = total + own[at]
