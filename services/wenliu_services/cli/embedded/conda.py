"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import fcntl
import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from wenliu.errors import Unavailable


def installed(name: str, packages: list[str]) -> Path:
    """The prefix that holds these packages."""
    cache = platformdirs.user_cache_path("wenliu", ensure_exists=True)
    prefix, done = cache / name, cache / name / ".installed"
    with (cache / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            print(f"Installing {name} from conda-forge into {prefix}", file=sys.stderr)
            # In a process of its own, since rattler starts threads and the caller goes on to fork.
            command = [sys.executable, "-P", "-m", __name__, str(prefix), *packages]
            if (run := subprocess.run(command, stderr=subprocess.PIPE, text=True)).returncode:
                cause = run.stderr.strip() or f"the installer ended with {run.returncode}"
                raise Unavailable(f"cannot install {name}; put it on PATH: {cause}")
            done.touch()
    return prefix


async def _install(packages: list[str], prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[2:], Path(sys.argv[1])))
    except Exception as error:
        sys.exit(str(error))
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
