"""`wenliu ingest`: files to the server, with a progress bar and the place of each failure."""

import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from wenliu.client.bulk import send
from wenliu.client.client import Client
from wenliu.core.files import STANDARD_INPUT, UserFile, open_file
from wenliu.errors import InvalidInput, WenliuError
from wenliu.readers.fields import Columns, Numbered
from wenliu.readers.records import format_by_name
from wenliu_services.cli.app import printable

Item = TypeVar("Item")
# A file and a line in it.
Place = tuple[Path, int]
Reader = Callable[[UserFile], Iterator[Numbered]]

# How long a pipe may be silent before what it has given is sent.
PAUSE_SECONDS = 0.02


@dataclass
class Report:
    ingested: int = 0
    failures: list[dict[str, object]] = field(default_factory=list)


class Files:
    """Files in order, and how far they have been read."""

    def __init__(self, paths: list[Path], read: Reader, columns: Columns) -> None:
        self.paths = [file for path in paths for file in _files_in(path)]
        # A missing file stops the command here, before anything is sent.
        self._sizes = [0 if path == STANDARD_INPUT else path.stat().st_size for path in self.paths]
        self._read = read
        self._columns = columns
        self.piped = not all(path.is_file() for path in self.paths)
        self.size = None if self.piped else sum(self._sizes)
        self._bytes_done = 0
        self._open: UserFile | None = None

    def position(self) -> int:
        return self._bytes_done + (self._open.stored.tell() if self._open and self.size else 0)

    def __iter__(self) -> Iterator[tuple[Place, object]]:
        for path, size in zip(self.paths, self._sizes, strict=True):
            line = 0
            try:
                with open_file(path) as self._open:
                    for line, record in self._read(self._open):
                        if self._columns.notices:
                            self._notify(path, line)
                        yield (path, line), record
                if not line:
                    print(printable(f"{path}: holds no documents"), file=sys.stderr)
            except (InvalidInput, OSError) as error:
                yield (path, line + 1), InvalidInput(str(error))
            self._open, self._bytes_done = None, self._bytes_done + size

    def _notify(self, path: Path, line: int) -> None:
        for kind, message in self._columns.notices:
            place = f"{path}:{line}" if kind == "time" else path
            print(printable(f"{place}: {message}"), file=sys.stderr)
        self._columns.notices.clear()


def ingest_files(client: Client, files: Files, wait: bool) -> Report:
    report = Report()
    with _progress(files) as show:
        try:
            for outcome in send(client, _with_pauses(iter(files)) if files.piped else files, wait):
                report.ingested += len(outcome.ids)
                for (path, line), reason in sorted(outcome.failures):
                    print(printable(f"{path}:{line}: {reason}"), file=sys.stderr)
                    report.failures.append({"file": str(path), "line": line, "reason": reason})
                show(report.ingested)
        except WenliuError as error:
            if client.answered:
                error.args = (
                    f"{error}. At least {report.ingested:,} went in; running this again is safe",
                )
            raise
    return report


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        # Hidden files, and the lock files that Office leaves.
        if child.name.startswith((".", "~$", "__MACOSX")):
            continue
        if (child.is_dir() and not child.is_symlink()) or format_by_name(child):
            yield from _files_in(child)
        else:
            print(printable(f"{child}: passed over, as its format is unknown"), file=sys.stderr)


def _with_pauses(items: Iterator[Item]) -> Iterator[Item | None]:
    """The items, with a None wherever they stop coming for a while."""
    waiting: queue.Queue[Item | BaseException] = queue.Queue(256)

    def fill() -> None:
        try:
            while True:
                waiting.put(next(items))
        except BaseException as ending:
            waiting.put(ending)

    threading.Thread(target=fill, daemon=True).start()
    while True:
        try:
            item = waiting.get(timeout=PAUSE_SECONDS)
        except queue.Empty:
            yield None
            item = waiting.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, BaseException):
            raise item
        yield item


@contextmanager
def _progress(files: Files) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, "{task.description}", console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=files.size)
        yield lambda count: bar.update(
            task, completed=files.position(), description=f"{count:,} documents"
        )
