"""Starts, runs and stops a server process, on either runner."""

import gc
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from wenliu.client.credentials import Credentials
from wenliu.client.methods import all_methods
from wenliu.errors import InvalidInput, WenliuError
from wenliu.runtime.migration import migrate
from wenliu.runtime.monitoring import ProcessMonitor, monitoring_routes, summarize
from wenliu.runtime.probe import Probe
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.server import Server
from wenliu.runtime.rpc.web import WebServer
from wenliu.runtime.service import Context, Service
from wenliu.runtime.settings import Settings, join_address
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.intake import Intake
from wenliu.runtime.stream.log import Log
from wenliu.runtime.stream.stage import SwitchedStage
from wenliu.runtime.stream.watchdog import Watchdog
from wenliu.storage.checks import check_durability, check_format, recorded_timezone
from wenliu.storage.collections import Collections
from wenliu.storage.connection import Store, open_store
from wenliu.storage.kvrocks import Kvrocks
from wenliu.storage.outages import OUTAGES, Stopping, retry_on_outage
from wenliu.storage.reindexing import count_pending
from wenliu.v1.status_pb2 import DescribeProcessRequest, StatusRequest, StatusResponse

logger = logging.getLogger("wenliu")

REGISTER_SECONDS = 1.0
STOP_SECONDS = 5.0

Builders = Mapping[str, Callable[[Context], Service]]


class Runner(Log, Protocol):
    def workers(
        self, stages: Mapping[str, GuardedStage], context: Context, names: list[str]
    ) -> list[Callable[[], None]]:
        """What must run to move batches through the stages that this process hosts."""


class Ports(NamedTuple):
    grpc: int = 0
    http: int = 0


GATEWAY_PORTS = Ports(7700, 7701)


def open_context(
    settings: Settings, open_runner: Callable[[Store, int], Runner]
) -> tuple[Context, Runner]:
    """Waits for Redis, and for the broker if there is one."""
    credentials = Credentials.from_environment()
    settings.check_exposure(credentials)
    stopping = threading.Event()

    def attempt() -> tuple[Context, Runner]:
        store = open_store(settings.redis_url, settings.redis_cluster)
        if settings.on_disk and not isinstance(store, Kvrocks):
            raise InvalidInput("--on-disk needs Kvrocks, and WENLIU_REDIS_URL names a Redis")
        check_durability(store)
        migrate(store)
        partitions = check_format(store, settings.partitions)
        runner = open_runner(store, partitions)
        chosen = settings.timezone if "timezone" in settings.model_fields_set else None
        own = settings.model_copy(update={"timezone": recorded_timezone(store, chosen)})
        collections = Collections(store)
        intake = Intake(runner, store, own, partitions, collections)
        peers = Peers(store, credentials, collections)
        return Context(own, store, partitions, intake, peers, stopping, collections), runner

    return retry_on_outage(attempt, stopping)


class Host:
    def __init__(self, context: Context, runner: Runner, builders: Builders) -> None:
        self._context = context
        self._runner = runner
        self._names = list(builders)
        self._is_gateway = "gateway" in builders
        self._watchdog = Watchdog(context.settings.stage_timeout)
        self._services = {
            name: retry_on_outage(partial(build, context), context.stopping)
            for name, build in builders.items()
        }
        self._stages = {
            name: GuardedStage(
                name,
                SwitchedStage(name, service.stage, context.collections),
                context.store,
                context.partitions,
                self._watchdog,
            )
            for name, service in self._services.items()
            if service.stage
        }
        self._finished, self._ends = Probe("Redis", runner.finished), Probe("the log", runner.ends)
        self._monitor = ProcessMonitor(self._names, self._stages)
        context.peers.local.servicers["MonitorShard"] = self._monitor
        for service in self._services.values():
            context.peers.local.servicers.update(service.servicers)

    def run(self, private_socket: Path | None, on_ready: Callable[[Ports], None]) -> None:
        """Serve until SIGINT or SIGTERM. With a private socket, only the gateway opens ports."""
        context, stopping = self._context, self._context.stopping
        settings, peers = context.settings, context.peers
        hosted = peers.local.servicers
        methods = [
            m for m in all_methods() if m.service in hosted or (self._is_gateway and m.public)
        ]
        server = Server(methods, peers, lambda: self._status().ready)
        workers = [worker for service in self._services.values() for worker in service.workers]
        ports, address = Ports(), f"unix:{private_socket}"
        if private_socket:
            server.listen(address, peers.credentials)
        if self._is_gateway or not private_socket:
            ports, web = self._open_ports(server)
            workers.append(partial(web.run, stopping))
        if not private_socket:
            address = join_address(_advertised_host(settings), ports.grpc)
        workers += retry_on_outage(
            lambda: self._runner.workers(self._stages, context, self._names), stopping
        )
        workers += [partial(self._watchdog.run, stopping), partial(self._keep_registered, address)]

        # Objects loaded so far are never freed, so exclude them from garbage collection.
        gc.freeze()
        server.start()
        retry_on_outage(partial(peers.register, address), stopping)
        threads = [threading.Thread(target=self._work, args=[w], daemon=True) for w in workers]
        for thread in threads:
            thread.start()
        with suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            while self._is_gateway and retry_on_outage(self._is_reindexing, stopping):
                time.sleep(0.1)
            on_ready(ports)
            stopping.wait()
        stopping.set()
        peers.deregister(address)
        server.stop()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _is_reindexing(self) -> bool:
        return count_pending(self._context.store, range(self._context.partitions)) > 0

    def _open_ports(self, server: Server) -> tuple[Ports, WebServer]:
        settings, credentials = self._context.settings, self._context.peers.credentials
        usual = GATEWAY_PORTS if self._is_gateway else Ports()
        port = usual.grpc if settings.port is None else settings.port
        http_port = usual.http if settings.http_port is None else settings.http_port
        routes = [route for service in self._services.values() for route in service.routes]
        routes += monitoring_routes(self._status, credentials)
        web = WebServer((settings.host, http_port), routes, credentials, settings)
        return Ports(server.listen(join_address(settings.host, port), credentials), web.port), web

    def _work(self, worker: Callable[[], None]) -> None:
        try:
            retry_on_outage(worker, self._context.stopping)
        except Stopping:
            pass
        except BaseException as error:
            # Exit without committing: the next start resumes from the stored positions.
            logger.critical("stopping: %s", error, exc_info=not isinstance(error, WenliuError))
            os._exit(1)

    def _keep_registered(self, address: str) -> None:
        while not self._context.stopping.wait(REGISTER_SECONDS):
            self._context.peers.register(address)

    def _status(self) -> StatusResponse:
        """The gateway reports the whole system's status; any other process reports its own."""
        try:
            if self._is_gateway:
                return self._context.peers.call(StatusRequest(), StatusResponse)
            own = self._monitor.describe_process(DescribeProcessRequest()).services
            floor, ends = self._finished(), self._ends()
        except OUTAGES as error:
            return StatusResponse(problems=[str(error)])
        services = [
            summarize(one.status.name, [one], {p: ends[p] for p in one.origins}, floor)
            for one in own
        ]
        problems = [one.problem for one in own if one.problem]
        return StatusResponse(ready=not problems, problems=problems, services=services)


def _advertised_host(settings: Settings) -> str:
    if settings.advertised_host or settings.host not in ("0.0.0.0", "::"):
        return settings.advertised_host or settings.host
    return socket.gethostbyname(socket.gethostname())
