"""Finding, or installing, Apache Kvrocks, and running it durably and privately."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from redis import RedisError

from wenliu.errors import Full, InvalidInput
from wenliu.storage.capacity import DISK_FLOOR_BYTES, disk_shortage, free_bytes
from wenliu.storage.connection import connect
from wenliu.storage.damage import report_damage
from wenliu.storage.durability import KVROCKS_NO_ARCHIVE, KVROCKS_OLDEST, KVROCKS_REQUIRED
from wenliu_services.cli.embedded.children import Child
from wenliu_services.cli.embedded.conda import installed
from wenliu_services.cli.embedded.folder import Folder

CHECK_SECONDS = 0.5
_OPTIONS = {
    "workers": "2",
    "log-level": "warning",
    "log-retention-days": "7",
    # It would keep the arguments of slow commands, which are documents.
    "slowlog-log-slower-than": "-1",
    # In MB. Search reads its own files, so little is read from here twice.
    "rocksdb.block_cache_size": "128",
    "rocksdb.write_buffer_size": "32",
    "rocksdb.max_total_wal_size": "128",
    "rocksdb.target_file_size_base": "64",
    # Segments and English text are compressed already, and UTF-16 gains little.
    "rocksdb.compression": "no",
}


def keeps_on_disk(data: Path, asked: bool) -> bool:
    """Whether the folder is for Kvrocks. One that holds data stays what it is."""
    in_redis = any((data / "redis" / name).exists() for name in ("appendonlydir", "dump.rdb"))
    in_kvrocks = (data / "kvrocks/db").exists()
    if in_redis and in_kvrocks:
        raise InvalidInput(f"{data} holds both redis/ and kvrocks/; move one of them away")
    if in_redis and asked:
        raise InvalidInput(
            f"{data} was made without --on-disk. To move it, start it as it is, run "
            "`wenliu backup`, and restore that into a new folder that is started with --on-disk"
        )
    return asked or in_kvrocks


def find_kvrocks() -> Path:
    oldest = ".".join(map(str, KVROCKS_OLDEST))
    if found := shutil.which("kvrocks"):
        banner = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        version = re.search(r"(\d+)\.(\d+)", banner)
        if version and (int(version[1]), int(version[2])) >= KVROCKS_OLDEST:
            return Path(found)
        print(f"{found} is older than Kvrocks {oldest}, so it is not used.", file=sys.stderr)
    return installed("kvrocks", [f"kvrocks>={oldest},<3"]) / "bin/kvrocks"


def kvrocks_command(folder: Path, socket: Path) -> list[str]:
    # With a socket and no `bind`, it opens no port.
    place = {"dir": folder, "log-dir": folder, "unixsocket": socket, "unixsocketperm": "700"}
    options = KVROCKS_REQUIRED | KVROCKS_NO_ARCHIVE | _OPTIONS | place
    flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    return [str(find_kvrocks()), "--config", os.devnull, *flags]


class OwnKvrocks:
    """The Kvrocks of a data folder.

    RocksDB silently drops its log from the first damaged record on. So the number of its last
    write is recorded, and compared at the next start.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder, socket = folder.data / "kvrocks", folder.run / "redis.sock"
        self.url = f"unix://{quote(str(socket))}"
        if free_bytes(folder.data) < DISK_FLOOR_BYTES:
            raise Full(disk_shortage(folder.data))
        command = kvrocks_command(self.folder, socket)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._record = self.folder / "sequence"
        self._sequence, self._next_check = 0, 0.0
        # A power failure may leave it empty.
        with suppress(FileNotFoundError, ValueError):
            self._sequence = int(self._record.read_text())
        self._lost = False
        self._client = connect(self.url, timeout=1, kvrocks=True)
        self.child = Child("kvrocks", partial(_execute, command, folder.lock), socket.exists)
        # Before any service writes.
        while not self.child.dead and not self._compare():
            time.sleep(0.02)

    def check(self) -> None:
        """Call periodically."""
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + CHECK_SECONDS
            self._compare()

    def stop(self) -> None:
        self._compare()
        self.child.terminate()
        self.child.await_stop()

    def _compare(self) -> bool:
        """Whether Kvrocks answered."""
        try:
            sequence = self._client.info("keyspace")["sequence"]
        except RedisError:
            return False
        self._lost |= sequence < self._sequence
        with suppress(RedisError, OSError):
            if self._lost:
                report_damage(
                    self._client,
                    f"the log in {self.folder} was damaged or shortened, so the last acknowledged "
                    "writes are lost; send them again, or restore a backup",
                )
                self._lost = False
            if sequence != self._sequence:
                self._sequence = sequence
                (draft := self._record.with_suffix(".draft")).write_text(str(sequence))
                draft.replace(self._record)
        return True


def _execute(command: list[str], lock: "Connection[Any, Any]") -> None:
    os.set_inheritable(lock.fileno(), True)
    os.execv(command[0], command)
