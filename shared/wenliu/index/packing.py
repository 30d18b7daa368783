"""A segment as bytes."""

from collections.abc import Iterator

import numpy as np
import zstandard

from wenliu.index.postings import Postings
from wenliu.index.ragged import Ragged
from wenliu.index.segment import Columns, Segment
from wenliu.kernels import Records

# The type of each array of a segment, and whether it mostly rises, so that its steps are smaller.
_POSTINGS = [("<i8", True), ("<u4", True), ("<u2", True), ("u1", False)]
_COLUMNS = [(name, False) for name in ("<i8", "<i8", "<i8", "<i8", "<f4", "<f4", "?")]
_LAYOUT = [*_POSTINGS, *_COLUMNS, ("u1", False), ("<i8", True), ("<i8", False), ("<i8", True)]


def pack_segment(segment: Segment, compress: bool) -> bytes:
    """A header of int64 (the flag, then the size of each piece), and the pieces.

    A piece is an array as it lies in memory, or one byte of each of its values, compressed.
    """
    arrays = [array for part in segment for array in part]
    pieces = list(_compressed(arrays)) if compress else [array.view(np.uint8) for array in arrays]
    header = np.array([compress, *map(len, pieces)], "<i8")
    return b"".join([header.data, *pieces])


def unpack_segment(content: bytes) -> Segment:
    compressed = content[0]
    widths = [np.dtype(dtype).itemsize if compressed else 1 for dtype, _ in _LAYOUT]
    header = np.frombuffer(content, "<i8", 1 + sum(widths))
    bounds = np.cumsum([header.nbytes, *header[1:]]).tolist()
    pieces = (memoryview(content)[a:b] for a, b in zip(bounds, bounds[1:], strict=False))
    arrays = []
    for width, (dtype, rising) in zip(widths, _LAYOUT, strict=True):
        if compressed:
            planes = [np.frombuffer(zstandard.decompress(next(pieces)), "u1") for _ in range(width)]
            array = np.stack(planes, axis=1).reshape(-1).view(dtype)
            arrays.append(np.cumsum(array, dtype=dtype, out=array) if rising else array)
        else:
            arrays.append(np.frombuffer(next(pieces), dtype).copy())
    return Segment(
        Postings(*arrays[:4]), Columns(*arrays[4:-4]), Ragged(*arrays[-4:-2]), Ragged(*arrays[-2:])
    )


def _compressed(arrays: list[Records]) -> Iterator[bytes]:
    # Planes have few repeats worth finding: nearly all the gain is from the Huffman code.
    parameters = zstandard.ZstdCompressionParameters(
        strategy=zstandard.STRATEGY_FAST, hash_log=6, min_match=7, window_log=17
    )
    compressor = zstandard.ZstdCompressor(compression_params=parameters)
    for array, (_, rising) in zip(arrays, _LAYOUT, strict=True):
        values = array
        if rising:
            values = array.copy()
            values[1:] -= array[:-1]
        for plane in values.view(np.uint8).reshape(-1, values.itemsize).T:
            yield compressor.compress(np.ascontiguousarray(plane).data)
