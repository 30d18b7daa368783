"""Finding, or installing, a real Redis, and the command that runs it durably and privately."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from wenliu.errors import InvalidInput
from wenliu.storage.durability import REQUIRED
from wenliu_services.cli.embedded.conda import installed

OLDEST_MAJOR = 7
# The search process takes about twice as much as Redis.
SHARE_OF_MEMORY = 0.25


def find_redis() -> Path:
    if found := shutil.which("redis-server"):
        banner = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        if (version := re.search(r"v=(\d+)", banner)) and int(version[1]) >= OLDEST_MAJOR:
            return Path(found)
        print(f"{found} is older than Redis {OLDEST_MAJOR}, so it is not used.", file=sys.stderr)
    return installed("redis", ["redis-server>=8,<9"]) / "bin/redis-server"


def redis_command(folder: Path, socket: Path, max_memory: int | None) -> list[str]:
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    options = REQUIRED | {
        "dir": str(folder),
        "logfile": "redis.log",
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "700",
        "maxmemory": str(max_memory or int(machine * SHARE_OF_MEMORY)),
        "save": "",
        # Plain commands, which an older Redis reads too.
        "aof-use-rdb-preamble": "no",
        "auto-aof-rewrite-min-size": "256mb",
    }
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return [str(find_redis()), *flags]


def prepare_folder(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    if (folder / "dump.rdb").exists() and not (folder / "appendonlydir").exists():
        raise InvalidInput(
            f"Redis would ignore {folder / 'dump.rdb'} and start empty; move it away"
        )
    for log in folder.glob("appendonlydir/*.incr.aof"):
        _cut_zero_tail(log)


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
