"""Users' text files, compressed or not: the one place where their bytes become lines."""

import bz2
import gzip
import io
import lzma
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import zstandard

from wenliu.errors import InvalidInput

STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstandard.open,
}


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
    else:
        with path.open("rb") as file:
            yield file


def decoded(path: Path, file: BinaryIO, encoding: str = "utf-8") -> TextIO:
    """The text of an open file. Bytes that do not decode become lone surrogates."""
    decompress = _DECOMPRESSORS.get(path.suffix.lower())
    return io.TextIOWrapper(decompress(file) if decompress else file, encoding, "surrogateescape")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line with its number, without its line ending or a byte-order mark."""
    with open_binary(path) as file:
        for number, line in enumerate(decoded(path, file, encoding), 1):
            try:
                line.encode()
            except UnicodeError:
                raise InvalidInput(f"{path}:{number}: not {encoding} text") from None
            yield number, line.removeprefix("\ufeff").removesuffix("\n")
