"""Users' files, compressed or not: decompressed, decoded and split into lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO

from wenliu.errors import InvalidInput

# Not zstandard, which reads a file that was cut short without an error.
if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

STANDARD_INPUT = Path("-")
HEAD_BYTES = 1 << 18
# Room for the largest document with every character escaped.
MAX_LINE_CHARS = 32 << 20

_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
# In UTF-16 each ASCII character has a NUL beside it: those of a word, or a line's end.
_UTF16_TEXT = re.compile(rb"(?:[ -~]\0){3}|\n\0|\0\n")
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5hkscs", "cp1252"]


def _euro_or_escape(error: Any) -> tuple[str | bytes, int]:
    """Windows writes € in GBK as 0x80, a byte that Python's codecs lack."""
    if error.object[error.start] == 0x80:
        return "€", error.start + 1
    return codecs.lookup_error("surrogateescape")(error)


codecs.register_error("gbk_euro", _euro_or_escape)


def guess_encoding(content: bytes) -> str:
    # Text in another encoding is mostly invalid as UTF-8. A few bad bytes are damaged UTF-8.
    text = content.decode("utf-8", "replace")
    saved = len(content) - len(text)
    is_wide = b"\0" in content and bool(_UTF16_TEXT.search(content))
    # UTF-8 beyond ASCII does not come about by chance, so a NUL in it is only a NUL.
    if 2 * text.count("\ufffd") <= saved and (saved or not is_wide):
        return "utf-8"
    if not is_wide and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.replace(b"\0", b"")
    from charset_normalizer import from_bytes

    if b"\x80" in content:
        with suppress(UnicodeError):
            rest = content.decode("gb18030", "gbk_euro").replace("€", "").encode("gb18030")
            if len(rest) < len(content) and guess_encoding(rest) == "gb18030":
                return "gb18030"
    best = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    return best.encoding if best else "utf-8"


class UserFile:
    """An open file. Reading a damaged archive raises `InvalidInput`."""

    def __init__(self, path: Path, stored: io.FileIO) -> None:
        self.path = path
        self.stored = stored
        self.bytes: io.BufferedReader[Any] = io.BufferedReader(stored, HEAD_BYTES)
        for magic, decompress in _DECOMPRESSORS.items():
            if self.bytes.peek().startswith(magic):
                self.bytes = io.BufferedReader(decompress(self.bytes), HEAD_BYTES)
                break

    def text(self, encoding: str | None = None) -> io.TextIOWrapper:
        """With line endings as they are. A byte that does not decode becomes a lone surrogate."""
        head = self.bytes.peek()
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        whole_lines = head[: head.rfind(b"\n") + 1] if len(head) == HEAD_BYTES else head
        try:
            name = codecs.lookup(encoding or guess_encoding(whole_lines)).name
            name = "utf-8-sig" if name == "utf-8" else name
            errors = "gbk_euro" if name.startswith("gb") else "surrogateescape"
            return io.TextIOWrapper(self.bytes, name, errors, newline="")
        except LookupError:
            raise InvalidInput(f"there is no encoding {encoding!r}") from None


@contextmanager
def open_file(path: Path) -> Iterator[UserFile]:
    source = sys.stdin.fileno() if path == STANDARD_INPUT else str(path)
    with (
        io.FileIO(source, closefd=path != STANDARD_INPUT) as stored,
        reading(path, stored) as file,
    ):
        yield file


@contextmanager
def reading(path: Path, stored: io.FileIO) -> Iterator[UserFile]:
    try:
        yield UserFile(path, stored)
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InvalidInput(f"{path} is damaged or cut short: {error}") from error
    except UnicodeError as error:
        raise InvalidInput(f"{path} cannot be read as text: {error}") from error


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Lines with their endings. One past the limit is cut there, so that memory stays bounded."""
    read = partial(text.readline, MAX_LINE_CHARS)
    for line in iter(read, ""):
        yield line
        while len(line) == MAX_LINE_CHARS and not line.endswith("\n"):
            line = read()


def check_line(line: str, encoding: str) -> None:
    if len(line) >= MAX_LINE_CHARS:
        raise InvalidInput(f"a line may hold at most {MAX_LINE_CHARS:,} characters")
    try:
        line.encode("utf-32")
    except UnicodeError:
        name = encoding.removesuffix("-sig")
        raise InvalidInput(f"not {name} text; name the right encoding with --encoding") from None


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line with its number, without its line ending or a byte-order mark."""
    with open_file(path) as file:
        text = file.text(encoding)
        for number, line in enumerate(bounded_lines(text), 1):
            try:
                check_line(line, text.encoding)
            except InvalidInput as error:
                raise InvalidInput(f"{path}:{number}: {error}") from None
            yield number, line.removeprefix("\ufeff").rstrip("\r\n")
