"""Starts Redis and the services, keeps them running, and stops them in order."""

import gc
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from wenliu.errors import Unavailable
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.topology import STAGES, enabled_services
from wenliu_services.cli.embedded.children import Child
from wenliu_services.cli.embedded.folder import Folder, locked_folder
from wenliu_services.cli.embedded.redis_server import prepare_folder, redis_command

# Queries never wait for the pipeline's GIL, and neither waits for work over the whole corpus.
PROCESSES = {"pipeline": STAGES, "gateway": ("search", "gateway")}
DEFAULT_PROCESS = "background"

# The processes already fill the cores, and idle BLAS threads spin.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def supervise(data: Path, settings: Settings, on_ready: Callable[[int, int], None]) -> None:
    """Runs until SIGINT, SIGTERM or SIGHUP. `on_ready` gets the gRPC and HTTP ports."""
    signal.signal(signal.SIGTERM, _interrupt_once)
    signal.signal(signal.SIGINT, _interrupt_once)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _interrupt_once)
    redis: list[Child] = []
    services: list[Child] = []
    with suppress(KeyboardInterrupt), locked_folder(data) as folder:
        try:
            os.environ.update(_ONE_THREAD | dict(os.environ))
            if not settings.redis_url:
                os.environ["WENLIU_REDIS_URL"] = f"unix://{quote(str(folder.run))}/redis.sock"
                redis.append(_start_redis(folder, settings))
            _preload()
            for label, names in _processes(settings).items():
                services.append(_start_services(folder, label, names))
            _await_ready(redis + services, folder)
            port, http_port = (folder.run / "gateway.ready").read_text().split()
            # A gateway that is restarted must come back where its clients are.
            os.environ.update(WENLIU_PORT=port, WENLIU_HTTP_PORT=http_port)
            on_ready(int(port), int(http_port))
            while True:
                time.sleep(0.2)
                for child in redis + services:
                    child.restart_if_dead()
        finally:
            for group in (services, redis):
                for child in group:
                    child.terminate()
                for child in group:
                    child.await_stop()


def _interrupt_once(*_: object) -> None:
    """A second Ctrl-C, or the SIGTERM that `make` repeats, must not cut the orderly stop short."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _processes(settings: Settings) -> dict[str, list[str]]:
    processes: dict[str, list[str]] = {}
    for name in enabled_services(settings.without):
        label = next(
            (label for label, names in PROCESSES.items() if name in names), DEFAULT_PROCESS
        )
        processes.setdefault(label, []).append(name)
    return processes


def _start_redis(folder: Folder, settings: Settings) -> Child:
    socket = folder.run / "redis.sock"
    prepare_folder(folder.data / "redis")
    command = redis_command(folder.data / "redis", socket, settings.max_memory)
    os.set_inheritable(folder.lock, True)
    child = Child("redis", partial(os.execv, command[0], command), socket.exists)
    _await_ready([child], folder)
    return child


def _preload() -> None:
    """Import shared modules once before forking, since imports dominate startup time."""
    gc.disable()
    import_module("wenliu.runtime.stream.embedded")
    import_module("wenliu_services.cli.process").start_logging("wenliu")
    # The first kernel brings in the rest of Numba.
    import_module("wenliu.core.text.folding").fold_text("")
    gc.freeze()
    gc.enable()


def _start_services(folder: Folder, label: str, names: list[str]) -> Child:
    from wenliu.runtime.host import Ports
    from wenliu.runtime.stream.embedded import Embedded
    from wenliu_services.cli.process import serve

    ready, socket = folder.run / f"{label}.ready", folder.run / f"{label}.sock"

    def on_ready(ports: Ports) -> None:
        (draft := ready.with_suffix(".draft")).write_text(f"{ports.grpc} {ports.http}")
        draft.replace(ready)

    return Child(
        label, lambda: serve(label, names, Settings(), Embedded, on_ready, socket), ready.exists
    )


def _await_ready(children: list[Child], folder: Folder) -> None:
    """A child that fails during startup is not restarted: it would fail again."""
    while not all(child.is_ready() for child in children):
        for child in children:
            if child.dead:
                where = (
                    f"see {folder.data}/redis/redis.log" if child.label == "redis" else "see above"
                )
                raise Unavailable(f"the {child.label} process could not start; {where}")
        time.sleep(0.02)
