"""Finding, or installing, a real Redis, and running it durably and privately."""

import logging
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
from wenliu.runtime.machine import usable_memory
from wenliu.storage.capacity import DISK_FLOOR_BYTES, disk_shortage, free_bytes
from wenliu.storage.connection import connect
from wenliu.storage.damage import report_damage, request_rebuild
from wenliu.storage.durability import REQUIRED
from wenliu.storage.rewrites import has_room_to_rewrite
from wenliu_services.cli.embedded.append_only import AppendOnlyFiles, Findings
from wenliu_services.cli.embedded.children import Child
from wenliu_services.cli.embedded.conda import installed
from wenliu_services.cli.embedded.folder import Folder

OLDEST_MAJOR = 7
# The search process takes about twice as much as Redis.
SHARE_OF_MEMORY = 0.25
CHECK_SECONDS = 0.5
# Read for checksums at one check, so that a large file does not hold up restarts.
_CHECKSUM_BYTES = 128 << 20
# In percent. A load logs each byte about twice, so at Redis's 100 it would mostly be rewriting.
_REWRITE_GROWTH = 200


def find_redis() -> Path:
    if found := shutil.which("redis-server"):
        banner = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        if (version := re.search(r"v=(\d+)", banner)) and int(version[1]) >= OLDEST_MAJOR:
            return Path(found)
        print(f"{found} is older than Redis {OLDEST_MAJOR}, so it is not used.", file=sys.stderr)
    return installed("redis", ["redis-server>=8,<9"]) / "bin/redis-server"


def redis_command(folder: Path, socket: Path, max_memory: int | None) -> list[str]:
    options = REQUIRED | {
        "dir": str(folder),
        "logfile": "redis.log",
        "loglevel": "warning",
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "700",
        "maxmemory": str(max_memory or int(usable_memory() * SHARE_OF_MEMORY)),
        "save": "",
        # Plain commands, which an older Redis reads too.
        "aof-use-rdb-preamble": "no",
        "auto-aof-rewrite-min-size": "1gb",
    }
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return [str(find_redis()), *flags]


class OwnRedis:
    """The Redis of a data folder. It is kept from writing to a full disk, which would end it."""

    def __init__(self, folder: Folder, max_memory: int | None) -> None:
        self.folder, socket = folder.data / "redis", folder.run / "redis.sock"
        self.url = f"unix://{quote(str(socket))}"
        if _is_disk_full(folder.data):
            raise Full(disk_shortage(folder.data))
        _prepare(self.folder)
        self._files = AppendOnlyFiles(self.folder)
        self._unreported: Findings | None = self._files.verify()
        self._client = connect(self.url, timeout=1)
        self._next_check, self._read_only = 0.0, False
        command = redis_command(self.folder, socket, max_memory)
        run = partial(_execute, command, self.folder, folder.lock)
        self.child = Child("redis", run, socket.exists)

    def check(self) -> None:
        """Call periodically."""
        if time.monotonic() < self._next_check:
            return
        self._next_check = time.monotonic() + CHECK_SECONDS
        with suppress(RedisError):
            self._guard_disk()
            if self._read_only:
                return
            # Before anything is recorded, so that a kill cannot lose the findings.
            if self._unreported:
                self._report(self._unreported)
                self._unreported = None
            sizes = self._files.sizes()
            # Redis answers only once it has synced what it was writing.
            self._client.ping()
            self._files.record(sizes, _CHECKSUM_BYTES)

    def stop(self) -> None:
        self.child.terminate()
        self.child.await_stop()
        if self.child.exit_code == 0 and not self._unreported:
            self._files.record(self._files.sizes(), _CHECKSUM_BYTES)

    def _guard_disk(self) -> None:
        if (full := _is_disk_full(self.folder)) != self._read_only:
            self._read_only = full
            message = f"{disk_shortage(self.folder)}; Redis takes no writes until then"
            logging.getLogger("wenliu").warning(message if full else "Redis takes writes again")
        rewrites = has_room_to_rewrite(self.folder, self._client.info("memory")["used_memory"])
        # It has no replicas, so this refuses every write.
        self._client.config_set("min-replicas-to-write", int(full))
        self._client.config_set("auto-aof-rewrite-percentage", _REWRITE_GROWTH if rewrites else 0)

    def _report(self, findings: Findings) -> None:
        # It fails while Redis loads its data, and so nothing is logged twice.
        self._client.ping()
        if findings.missing_bytes:
            report_damage(
                self._client,
                f"the append-only file in {self.folder} was shortened by "
                f"{findings.missing_bytes:,} bytes, so the last acknowledged writes are lost; "
                "send them again, or restore a backup",
            )
        if findings.changed:
            request_rebuild(self._client)
            report_damage(
                self._client,
                f"bytes of the append-only file in {self.folder} have changed; the index is "
                "rebuilt from the stored documents. Check the disk, and your words and alerts",
            )


def _is_disk_full(folder: Path) -> bool:
    return free_bytes(folder) < DISK_FLOOR_BYTES


def _execute(command: list[str], folder: Path, lock: "Connection[Any, Any]") -> None:
    os.set_inheritable(lock.fileno(), True)
    os.execv(command[0], [*command, "--min-replicas-to-write", str(int(_is_disk_full(folder)))])


def _prepare(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    if (folder / "dump.rdb").exists() and not (folder / "appendonlydir").exists():
        raise InvalidInput(
            f"Redis would ignore {folder / 'dump.rdb'} and start empty; move it away"
        )
