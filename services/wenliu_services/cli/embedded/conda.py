"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import fcntl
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
            try:
                asyncio.run(_install(packages, prefix))
            except Exception as error:
                raise Unavailable(f"cannot install {name}; put it on PATH: {error}") from error
            done.touch()
    return prefix


async def _install(packages: list[str], prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
