"""The data folder, which one server at a time may hold."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from wenliu.errors import InvalidInput

# The children of a server that was just killed may take a moment to go.
LOCK_WAIT_SECONDS = 2
_RUN_PREFIX = "wenliu-run-"


class Folder(NamedTuple):
    data: Path
    run: Path  # private, for sockets
    # Redis inherits it, so the folder stays locked while that lives. As a Connection, a file
    # descriptor reaches a spawned child too.
    lock: "Connection[Any, Any]"


@contextmanager
def locked_folder(data: Path) -> Iterator[Folder]:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (data / "lock").open("a") as lock:
        _acquire(lock.fileno(), data)
        # Elsewhere, because the path of a socket may not pass about 100 bytes.
        run, link = Path(tempfile.mkdtemp(prefix=_RUN_PREFIX)), data / "run"
        owner = str(data.resolve())
        _clear_leftover(link, owner)
        (run / "owner").write_text(owner)
        link.symlink_to(run)
        try:
            with Connection(os.dup(lock.fileno())) as shared:
                yield Folder(data.resolve(), run, shared)
        finally:
            _clear_leftover(link, owner)


def _acquire(lock: int, data: Path) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise InvalidInput(f"another Wenliu is using the data folder {data}") from None
            time.sleep(0.05)


def _clear_leftover(link: Path, owner: str) -> None:
    if link.is_symlink():
        # In a copy of a data folder, the link still points at the original's sockets.
        if (link / "owner").exists() and (link / "owner").read_text() == owner:
            shutil.rmtree(link.resolve())
        link.unlink()
