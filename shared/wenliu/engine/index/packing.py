"""A segment as bytes: its arrays in the narrowest types that hold them, and maybe compressed."""

import itertools
from collections.abc import Iterator

import numpy as np
import zstandard

from wenliu.engine.index.columns import Columns, FieldTable
from wenliu.engine.index.segment import Segment
from wenliu.native.checks import dtype_of
from wenliu.native.jit import Records

# Each stored array's type in memory, and whether it is ascending and so delta-coded. The keys are
# stored as two arrays, their high and low halves.
_POSTINGS = [("i8", True), ("u4", False), ("u4", True), ("u2", False), ("u1", False)]
# The postings' documents ascend only within a term, so they are delta-coded only for compression.
_DOCUMENTS = 3
_COLUMNS = [(dtype_of(annotation).str, False) for annotation in Columns.__annotations__.values()]
_BYTE_ROWS = [("u1", False), ("i8", True)]
_FIELDS = [
    (dtype_of(annotation).str, name.endswith(("bounds", "starts")))
    for name, annotation in FieldTable.__annotations__.items()
]
_LAYOUT = [*_POSTINGS, *_COLUMNS, *_BYTE_ROWS, *_FIELDS, *_BYTE_ROWS, *_BYTE_ROWS]
# Byte planes have few long matches: nearly all the gain is from the Huffman code.
_COMPRESSION = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, hash_log=6, min_match=7, window_log=17
)


def pack_segment(segment: Segment, compress: bool) -> bytes:
    """A byte for `compress`, a byte for each array's item size, then length-prefixed pieces.

    A piece is a whole array or, if compressed, one byte plane of it: the same byte of every item.
    """
    keys = segment.postings.keys
    others = [array for part in segment for array in part][1:]
    arrays: list[Records] = [keys >> 32, keys.astype(np.uint32), *others]
    for number, (_, ascending) in enumerate(_LAYOUT):
        array = arrays[number]
        if ascending or (compress and number == _DOCUMENTS):
            arrays[number] = np.empty_like(array)
            arrays[number][:1] = array[:1]
            np.subtract(array[1:], array[:-1], out=arrays[number][1:])
        if ascending or number == _DOCUMENTS:
            narrowest = np.min_scalar_type(arrays[number].max())
            arrays[number] = arrays[number].astype(narrowest, copy=False)
    pieces: list[bytes | memoryview] = [bytes([compress, *(array.itemsize for array in arrays)])]
    for piece in _planes(arrays) if compress else (array.view(np.uint8).data for array in arrays):
        pieces += len(piece).to_bytes(8), piece
    return b"".join(pieces)


def unpack_segment(content: bytes) -> Segment:
    compressed, *widths = content[: 1 + len(_LAYOUT)]
    pieces = _pieces(memoryview(content)[1 + len(_LAYOUT) :])
    arrays = []
    for number, (width, (dtype, ascending)) in enumerate(zip(widths, _LAYOUT, strict=True)):
        if compressed:
            planes = (zstandard.decompress(piece) for piece in itertools.islice(pieces, width))
            stored = np.stack([np.frombuffer(plane, np.uint8) for plane in planes], axis=1).ravel()
        else:
            stored = np.frombuffer(next(pieces), np.uint8)
        narrowed = ascending or number == _DOCUMENTS
        array = stored.view(f"u{width}" if narrowed else dtype).astype(dtype)
        if ascending or (compressed and number == _DOCUMENTS):
            np.cumsum(array, dtype=dtype, out=array)
        arrays.append(array)
    keys, low, *others = arrays
    keys <<= 32
    keys |= low
    rest = iter([keys, *others])
    kinds = Segment.__annotations__.values()
    return Segment(*(kind(*itertools.islice(rest, len(kind._fields))) for kind in kinds))


def _planes(arrays: list[Records]) -> Iterator[bytes]:
    compressor = zstandard.ZstdCompressor(compression_params=_COMPRESSION)
    for array in arrays:
        for plane in array.view(np.uint8).reshape(-1, array.itemsize).T:
            yield compressor.compress(np.ascontiguousarray(plane).data)


def _pieces(content: memoryview) -> Iterator[memoryview]:
    while content:
        end = 8 + int.from_bytes(content[:8])
        yield content[8:end]
        content = content[end:]
