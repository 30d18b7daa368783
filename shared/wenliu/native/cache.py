"""Compiled kernels on disk.

Numba's own cache looks only at a kernel's file, so after an upgrade it would run the old code of
whatever that imports. And processes that compile at once can mix up its numbered files.
"""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba.core.caching import FunctionCache, IndexDataCacheFile

from wenliu.native.checks import CHECKED

_LIBRARY = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (wenliu\w*(?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


class KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        stamp = _stamp(Path(function.__code__.co_filename), function.__module__)
        if shared := os.environ.get("NUMBA_CACHE_DIR"):
            # Named by content and not by the source's path, so that checkouts can share it.
            self._cache_path = str(Path(shared, stamp))
            Path(self._cache_path).mkdir(parents=True, exist_ok=True)
        self._cache_file = _Files(self._cache_path, self._impl.filename_base, stamp)


class _Files(IndexDataCacheFile):
    """One file for each signature and mode, named by a hash of its inputs, with no index file.

    Saving deletes the files of older sources, and keeps those of the other mode.
    """

    def load(self, key: object) -> Any:
        with suppress(FileNotFoundError):
            return self._load_data(self._name(key))

    def save(self, key: object, compiled: object) -> None:
        for file in Path(self._cache_path).glob(f"{self._index_name.partition('-')[0]}-*.nb[ic]"):
            if self._source_stamp not in file.name:
                file.unlink(missing_ok=True)
        self._save_data(self._name(key), compiled)

    def _name(self, key: object) -> str:
        signature = xxhash.xxh3_64_hexdigest(repr((key, CHECKED)).encode())
        return f"{self._index_name.removesuffix('.nbi')}.{self._source_stamp}.{signature}.nbc"


@cache
def _stamp(file: Path, module: str) -> str:
    """A hash of this module and of every Wenliu module that it imports, however indirectly."""
    roots = (_LIBRARY.parent, file.parents[module.count(".")])
    reached, waiting = {file}, [file]
    while waiting:
        fresh = _imports(waiting.pop(), roots) - reached
        reached |= fresh
        waiting += fresh
    sources = b"".join(sorted(map(_source, reached)))
    return xxhash.xxh3_64_hexdigest(numba.__version__.encode() + sources)


@cache
def _source(file: Path) -> bytes:
    return file.read_bytes()


@cache
def _imports(file: Path, roots: tuple[Path, ...]) -> frozenset[Path]:
    modules = [
        module
        for package, names in _IMPORT.findall(_source(file).decode())
        if not package.startswith("wenliu.v1")
        for module in (package, *(f"{package}.{name}" for name in re.findall(r"\w+", names)))
    ]
    files = (root / f"{module.replace('.', '/')}.py" for module in modules for root in set(roots))
    return frozenset(filter(Path.is_file, files))
