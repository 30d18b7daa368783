"""Checksums of Redis's append-only files, which have none of their own.

Redis starts without complaint on a file that was cut short, or whose values were changed.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

_BLOCK_BYTES = 1 << 20


class Prefix(NamedTuple):
    """The part of a file that is known to have been synced."""

    size: int = 0
    crc: int = 0


class Findings(NamedTuple):
    missing_bytes: int
    changed: bool


class AppendOnlyFiles:
    def __init__(self, folder: Path) -> None:
        self._files = folder / "appendonlydir"
        self._record = folder / "checksums.json"
        self._known: dict[str, Prefix] = {}
        # A power failure may leave it empty.
        with suppress(FileNotFoundError, ValueError):
            stored = orjson.loads(self._record.read_bytes())
            self._known = {name: Prefix(*prefix) for name, prefix in stored.items()}

    def sizes(self) -> dict[str, int]:
        sizes = {}
        for file in self._files.glob("appendonly*.aof"):
            with suppress(FileNotFoundError):
                sizes[file.name] = file.stat().st_size
        return sizes

    def verify(self) -> Findings:
        """Compare the files with what was recorded. Call it while Redis is not running."""
        for file in self._files.glob("*.incr.aof"):
            _cut_zero_tail(file)
        sizes, missing, changed = self.sizes(), 0, False
        for name, known in list(self._known.items()):
            # A rewrite replaces files with others.
            if sizes and name not in sizes:
                continue
            if (size := sizes.get(name, 0)) < known.size:
                missing += known.size - size
            elif self._extended(name, Prefix(), known.size) != known:
                changed = True
            else:
                continue
            del self._known[name]
        return Findings(missing, changed)

    def record(self, synced: dict[str, int], most_bytes: int) -> None:
        """Extend the checksums towards these sizes, reading at most so much of each file."""
        # Another rewrite, or a full disk. The last record still holds for the files that it names.
        with suppress(OSError):
            known = {}
            for name, size in synced.items():
                prefix = self._known.get(name, Prefix())
                known[name] = self._extended(name, prefix, min(size, prefix.size + most_bytes))
            if known != self._known:
                draft = self._record.with_suffix(".draft")
                draft.write_bytes(orjson.dumps(known, default=list))
                draft.replace(self._record)
                self._known = known

    def _extended(self, name: str, prefix: Prefix, end: int) -> Prefix:
        size, crc = prefix
        if size < end:
            with (self._files / name).open("rb") as file:
                file.seek(size)
                while block := file.read(min(end - size, _BLOCK_BYTES)):
                    size, crc = size + len(block), zlib.crc32(block, crc)
        return Prefix(size, crc)


def _cut_zero_tail(log: Path) -> None:
    """A power failure can leave zeros in place of writes that were never acknowledged.

    Redis will not start on those. Every whole command ends in a line break, so none is cut.
    """
    with log.open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(end - 65536, 0))
            end = start + len(file.read(end - start).rstrip(b"\0"))
            if end > start:
                break
        if end < size:
            file.truncate(end)
