"""Checksums of Redis's append-only files, which have none of their own.

Redis starts without complaint on a file that was cut short, or whose values were changed.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson
import xxhash

# Small enough to stay in the processor's cache between reading and hashing.
_BLOCK_BYTES = 1 << 18


class Prefix(NamedTuple):
    """The part of a file that is known to have been synced."""

    size: int
    checksum: int  # XXH3


class _Digest:
    """The checksum of the start of a file, which can be extended as the file grows."""

    def __init__(self, path: Path) -> None:
        self._path, self._state, self.size = path, xxhash.xxh3_64(), 0

    def extend(self, end: int) -> Prefix:
        if self.size < end:
            with self._path.open("rb", buffering=0) as file:
                file.seek(self.size)
                while block := file.read(min(end - self.size, _BLOCK_BYTES)):
                    self._state.update(block)
                    self.size += len(block)
        return Prefix(self.size, self._state.intdigest())


class Findings(NamedTuple):
    missing_bytes: int
    changed: bool


class AppendOnlyFiles:
    def __init__(self, folder: Path) -> None:
        self._files = folder / "appendonlydir"
        self._record = folder / "checksums.json"
        self._known: dict[str, Prefix] = {}
        self._digests: dict[str, _Digest] = {}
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
        for name, known in self._known.items():
            # A rewrite replaces files with others.
            if sizes and name not in sizes:
                continue
            if (size := sizes.get(name, 0)) < known.size:
                missing += known.size - size
            elif (digest := _Digest(self._files / name)).extend(known.size) != known:
                changed = True
            else:
                self._digests[name] = digest
        return Findings(missing, changed)

    def record(self, synced: dict[str, int], most_bytes: int) -> None:
        """Extend the checksums towards these sizes, reading at most so much of each file."""
        # Another rewrite, or a full disk. The last record still holds for the files that it names.
        with suppress(OSError):
            self._digests = {
                name: self._digests.get(name) or _Digest(self._files / name) for name in synced
            }
            known = {
                name: digest.extend(min(synced[name], digest.size + most_bytes))
                for name, digest in self._digests.items()
            }
            if known != self._known:
                draft = self._record.with_suffix(".draft")
                draft.write_bytes(orjson.dumps(known, default=list))
                draft.replace(self._record)
                self._known = known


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
