"""Files of arrays that are checked once and then mapped into memory.

A file is its arrays, a JSON list of their types, shapes and offsets, that list's length, and a
checksum of it all. Nothing is synced, since a file that fails its checksum is only built again.
"""

import ctypes
import fcntl
import mmap
import os
import signal
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np
import orjson
import xxhash

from wenliu.native.jit import Records

_ALIGNMENT = 64
_NUMBER_BYTES = 8

# An array, or at least one piece of a flat array that is too large to hold at once.
Pieces = Records | Iterable[Records]


def write_arrays(file: IO[bytes], arrays: Iterable[Pieces], seed: int) -> None:
    digest, table = xxhash.xxh3_64(seed=seed), []

    def write(content: bytes | memoryview) -> None:
        digest.update(content)
        file.write(content)

    for array in arrays:
        write(bytes(-file.tell() % _ALIGNMENT))
        offset, size = file.tell(), 0
        for piece in [array] if isinstance(array, np.ndarray) else array:
            write(piece.ravel().view(np.uint8).data)
            size += piece.size
        table.append((piece.dtype.str, piece.shape if piece is array else [size], offset))
    write(encoded := orjson.dumps(table))
    write(len(encoded).to_bytes(_NUMBER_BYTES))
    file.write(digest.digest())
    file.flush()


class MappedFile:
    """Its arrays stay valid after the file is replaced or removed."""

    def __init__(self, file: IO[bytes], seed: int) -> None:
        """Raises ValueError if the file is damaged, or was written with another seed."""
        self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        self._leased = _take_lease(self._descriptor)
        self.status = os.fstat(self._descriptor)
        content, digest = _mapped(self._descriptor), xxhash.xxh3_64(seed=seed)
        digest.update(content[:-_NUMBER_BYTES])
        if digest.digest() != content[-_NUMBER_BYTES:]:
            raise ValueError("it fails its checksum")
        # A number, if the file has no name.
        self.name: str | int = file.name
        self.arrays = _arrays_in(content)

    def map_again(self) -> list[Records]:
        """The same arrays at other addresses, so with no `advise_random_access`."""
        return _arrays_in(_mapped(self._descriptor))

    def is_disturbed(self) -> bool:
        """Whether another program has changed the file, or is waiting to."""
        if sys.platform == "linux" and self._leased:
            return fcntl.fcntl(self._descriptor, fcntl.F_GETLEASE) != fcntl.F_RDLCK
        now = os.fstat(self._descriptor)
        return (now.st_size, now.st_mtime_ns) != (self.status.st_size, self.status.st_mtime_ns)


def map_verified(name: str, status: os.stat_result) -> list[Records]:
    """The arrays of another process's `MappedFile`. Raises OSError if the file was replaced."""
    with Path(name).open("rb") as file:
        if not os.path.samestat(os.fstat(file.fileno()), status):
            raise FileNotFoundError(name)
        return _arrays_in(_mapped(file.fileno()))


def advise_random_access(arrays: Iterable[Records]) -> None:
    """A miss in these mapped arrays then reads one page from disk, and not megabytes around it."""
    for array in arrays:
        start = array.ctypes.data // mmap.PAGESIZE * mmap.PAGESIZE
        size = ctypes.c_size_t(array.ctypes.data + array.nbytes - start)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), size, mmap.MADV_RANDOM)


def _mapped(descriptor: int) -> memoryview:
    # Nothing writes to it, but Numba would compile each kernel again for read-only arrays.
    return memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))


def _arrays_in(content: memoryview) -> list[Records]:
    end = len(content) - 2 * _NUMBER_BYTES
    table = orjson.loads(content[end - int.from_bytes(content[end:-_NUMBER_BYTES]) : end])
    return [
        np.frombuffer(content, dtype, np.prod(shape), offset).reshape(shape)
        for dtype, shape, offset in table
    ]


def _take_lease(descriptor: int) -> bool:
    """A program that opens a leased file for writing waits until the file is unmapped."""
    if sys.platform != "linux":
        return False
    try:
        # The default signal would end the process. This one is ignored, and the lease is polled.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError:
        return False
    return True
