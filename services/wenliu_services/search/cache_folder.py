"""The folder of one search process's files. They are only a cache, so no failure here is fatal."""

import errno
import fcntl
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Container, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
import xxhash

from wenliu import engine
from wenliu.storage.capacity import DISK_RESERVE_BYTES
from wenliu_services.search.array_files import MappedFile, Pieces, write_arrays

logger = logging.getLogger("wenliu")

RETRY_SECONDS = 30.0
_PREFIX, _SUFFIX = "search-", ".segment"


class CacheFolder:
    """With no `root`, or one that is in use, its files have no names and go with the process."""

    def __init__(self, root: Path | None = None, shard: str = "") -> None:
        self._root = root
        self._path: Path | None = None
        self._lock: int | None = None
        self._retry_at = 0.0
        self._opening: dict[str, Future[MappedFile | None]] = {}
        self._wanted = root / f"{_PREFIX}{shard}" if root else None
        with suppress(OSError):
            self._claim()
        # The checksums are verified on every core, while the process loads its kernels.
        pool = ThreadPoolExecutor(os.cpu_count())
        self._opening = {file.stem: pool.submit(_open, file) for file in _files(self._path)}
        pool.shutdown(wait=False)

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
        self._path = self._lock = None

    @property
    def writable(self) -> bool:
        """False for a while after a write has failed."""
        return time.monotonic() >= self._retry_at

    def take(self, name: str) -> MappedFile | None:
        """A file that an earlier process left, if it is intact."""
        opening = self._opening.pop(name, None)
        return opening.result() if opening else None

    def has_lost(self, name: str) -> bool:
        return self._path is not None and not os.access(self._path / f"{name}{_SUFFIX}", os.F_OK)

    def write(self, name: str, arrays: Iterable[Pieces], size: int) -> MappedFile | None:
        """Replace a file atomically. If that fails, its old content is removed all the same."""
        try:
            if self.writable:
                return self._write(name, arrays, size)
        except OSError as error:
            if not self._retry_at:
                logger.warning("search cannot write its cache, and uses more memory: %s", error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
        if self._path:
            _remove([self._path / f"{name}{_SUFFIX}"])
        return None

    def keep_only(self, names: Container[str]) -> None:
        self._opening = {}
        _remove(file for file in _files(self._path) if file.stem not in names)

    def clear_abandoned(self) -> None:
        """Nobody else would remove deleted text from the folder of a shard that has gone."""
        for folder in self._root.glob(f"{_PREFIX}*") if self._root else ():
            with suppress(OSError):
                lock = _lock(folder)
                _remove(_files(folder))
                os.close(lock)

    def _claim(self) -> None:
        """Lock the folder, or lock it again if it was removed."""
        if not self._wanted:
            return
        self._wanted.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock is None or not os.path.samestat(os.fstat(self._lock), self._wanted.stat()):
            self.close()
            if self._wanted.lstat().st_uid != os.geteuid():
                raise PermissionError(f"{self._wanted} belongs to another user")
            self._wanted.chmod(0o700)
            with suppress(BlockingIOError):
                self._lock, self._path = _lock(self._wanted), self._wanted

    def _write(self, name: str, arrays: Iterable[Pieces], size: int) -> MappedFile | None:
        self._claim()
        folder = self._wanted or platformdirs.user_cache_path("wenliu", ensure_exists=True)
        # Redis may share the disk, and needs room to rewrite its log, which is under half of this.
        held = sum(file.stat().st_size for file in _files(self._path))
        if shutil.disk_usage(folder).free < size + (held + size) // 2 + 2 * DISK_RESERVE_BYTES:
            raise OSError(errno.ENOSPC, "the disk is nearly full", str(folder))
        if not self._path:
            with tempfile.TemporaryFile(dir=folder) as unnamed:
                write_arrays(unnamed, arrays, _seed(name))
                return MappedFile(unnamed, _seed(name))
        descriptor, draft = tempfile.mkstemp(_SUFFIX, "draft-", folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                write_arrays(file, arrays, _seed(name))
            return _open(Path(draft).replace(folder / f"{name}{_SUFFIX}"))
        finally:
            _remove([Path(draft)])


def _files(folder: Path | None) -> list[Path]:
    with suppress(OSError):
        return list(folder.glob(f"*{_SUFFIX}")) if folder else []
    return []


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _open(path: Path) -> MappedFile | None:
    try:
        with path.open("rb") as file:
            return MappedFile(file, _seed(path.stem))
    except (OSError, ValueError) as error:
        logger.info("%s is built again from Redis: %s", path, error)
        _remove([path])
        return None


def _seed(name: str) -> int:
    """A file is valid only under its own name, and for the code that derived its arrays."""
    return xxhash.xxh3_64_intdigest(name.encode(), _engine_hash())


@cache
def _engine_hash() -> int:
    sources = [*sorted(Path(engine.__file__).parent.rglob("*.py"))]
    sources += sorted(Path(__file__).parent.glob("*.py"))
    return xxhash.xxh3_64_intdigest(b"".join(map(Path.read_bytes, sources)))
