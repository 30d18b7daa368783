"""Starts Redis and the services, keeps them running, and stops them in order."""

import gc
import json
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from wenliu.errors import Unavailable
from wenliu.runtime.machine import usable_cores
from wenliu.runtime.rpc.workers import Handler, serve_calls
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.topology import STAGES, enabled_services
from wenliu_services.cli.embedded import children
from wenliu_services.cli.embedded.children import Child
from wenliu_services.cli.embedded.compiling import (
    NOT_COMPILED,
    NotCompiled,
    before_compiling,
    compile_services,
)
from wenliu_services.cli.embedded.folder import Folder, locked_folder
from wenliu_services.cli.embedded.kvrocks_server import OwnKvrocks, keeps_on_disk
from wenliu_services.cli.embedded.redis_server import OwnRedis
from wenliu_services.cli.logs import start_logging
from wenliu_services.cli.resources import return_freed_memory

# Queries never wait for the pipeline's GIL, and neither waits for work over the whole corpus.
PROCESSES = {"pipeline": STAGES, "gateway": ("search", "gateway")}
DEFAULT_PROCESS = "background"
# The gateway spends a quarter of a search on its connection, so it could not keep more busy.
MAX_SEARCH_WORKERS = 3

_ENVIRONMENT = {
    # The processes already fill the cores, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # Huge pages make no stage faster, and keep freed memory from going back.
    "NUMPY_MADVISE_HUGEPAGE": "0",
}


def supervise(data: Path, settings: Settings, on_ready: Callable[[int, int], None]) -> None:
    """Runs until SIGINT, SIGTERM or SIGHUP. `on_ready` gets the gRPC and HTTP ports."""
    signal.signal(signal.SIGTERM, _interrupt_once)
    signal.signal(signal.SIGINT, _interrupt_once)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _interrupt_once)
    os.environ.update(_ENVIRONMENT | dict(os.environ))
    with suppress(KeyboardInterrupt), locked_folder(data) as folder:
        supervisor = _Supervisor(folder, settings)
        try:
            supervisor.start()
            port, http_port = (folder.run / "gateway.ready").read_text().split()
            # A gateway that is restarted must come back where its clients are.
            os.environ.update(WENLIU_PORT=port, WENLIU_HTTP_PORT=http_port)
            on_ready(int(port), int(http_port))
            supervisor.keep_running()
        finally:
            supervisor.stop()


class _Supervisor:
    def __init__(self, folder: Folder, settings: Settings) -> None:
        self._folder = folder
        self._settings = settings
        self._redis: OwnRedis | OwnKvrocks | None = None
        self._services: list[Child] = []

    def start(self) -> None:
        start_logging("wenliu")
        if not self._settings.redis_url:
            redis = self._redis = (
                OwnKvrocks(self._folder)
                if keeps_on_disk(self._folder.data, self._settings.on_disk)
                else OwnRedis(self._folder, self._settings.max_memory)
            )
            os.environ.update(WENLIU_REDIS_URL=redis.url, WENLIU_REDIS_FOLDER=str(redis.folder))
        if not os.environ.get("WENLIU_CACHE_FOLDER"):
            os.environ["WENLIU_CACHE_FOLDER"] = str(self._folder.data / "cache")
        try:
            self._start_services()
        except NotCompiled:
            self._stop_services()
            compile_services(enabled_services(self._settings.without), self._check_redis)
            (self._folder.run / "compiled").touch()
            self._start_services()

    def keep_running(self) -> None:
        while True:
            time.sleep(0.2)
            if self._redis:
                self._redis.child.restart_if_dead()
                self._redis.check()
            for child in self._services:
                child.restart_if_dead()

    def stop(self) -> None:
        self._stop_services()
        if self._redis:
            self._redis.stop()

    def _start_services(self) -> None:
        """A child that fails during startup is not restarted: it would fail again."""
        run = self._folder.run
        if children.START_METHOD == "fork":
            _preload(run)
        if (count := self._settings.search_workers) is None:
            count = min(usable_cores() - 1, MAX_SEARCH_WORKERS)
        workers = {f"search-{n}": run / f"search-{n}.sock" for n in range(1, count + 1)}
        os.environ["WENLIU_WORKER_SOCKETS"] = json.dumps([*map(str, workers.values())])
        for label, path in workers.items():
            self._services.append(Child(label, partial(_search, label, path), path.exists))
        for label, names in _processes(self._settings).items():
            (ready := run / f"{label}.ready").unlink(missing_ok=True)
            self._services.append(Child(label, partial(_serve, run, label, names), ready.exists))
        while not all(child.is_ready() for child in self._services):
            self._check_redis()
            for child in self._services:
                if child.exit_code == NOT_COMPILED:
                    raise NotCompiled
                if child.dead:
                    raise Unavailable(f"the {child.label} process could not start; see above")
            time.sleep(0.02)
        # From now on a child that is restarted compiles what it lacks.
        (run / "compiled").touch()

    def _check_redis(self) -> None:
        if redis := self._redis:
            if redis.child.dead:
                raise Unavailable(
                    f"{redis.child.label.title()} could not start; see its log in {redis.folder}"
                )
            redis.check()

    def _stop_services(self) -> None:
        for child in self._services:
            child.terminate()
        while self._services:
            self._services.pop().await_stop()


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


def _preload(run: Path) -> None:
    """Load what the children share once, before forking. That saves memory and startup time."""

    def refuse() -> None:
        if not (run / "compiled").exists():
            raise NotCompiled

    gc.disable()
    try:
        import_module("wenliu.runtime.stream.embedded")
        import_module("wenliu_services.cli.process")
        # The pipeline uses many of search's models and kernels, and search then restarts quickly.
        with before_compiling(refuse):
            import_module("wenliu_services.search.service").warm_up()
            import_module("wenliu_services.gateway.service")
        gc.collect()
        return_freed_memory()
    finally:
        gc.freeze()
        gc.enable()


def _serve(run: Path, label: str, names: list[str]) -> None:
    from wenliu.runtime.host import Ports
    from wenliu.runtime.stream.embedded import Embedded
    from wenliu_services.cli.process import serve

    ready, starting = run / f"{label}.ready", ExitStack()
    if not (run / "compiled").exists():
        starting.enter_context(before_compiling(partial(os._exit, NOT_COMPILED)))

    def on_ready(ports: Ports) -> None:
        starting.close()
        (draft := ready.with_suffix(".draft")).write_text(f"{ports.grpc} {ports.http}")
        draft.replace(ready)

    serve(label, names, Settings(), Embedded, on_ready, run / f"{label}.sock")


def _search(label: str, path: Path) -> None:
    def start() -> Handler:
        from wenliu.runtime.host import open_context
        from wenliu.runtime.stream.embedded import Embedded
        from wenliu.storage.outages import retry_on_outage
        from wenliu_services.cli.process import set_up_process
        from wenliu_services.search.worker import SearchWorker

        set_up_process(label)
        context, _ = open_context(Settings(), Embedded)
        return retry_on_outage(partial(SearchWorker, context), context.stopping)

    serve_calls(path, start)
