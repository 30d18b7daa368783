"""The state of the whole system, asked of every process."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from wenliu.errors import Unavailable
from wenliu.runtime.monitoring import summarize
from wenliu.runtime.probe import TIMEOUT_SECONDS, Probe
from wenliu.runtime.rpc.peers import Replica
from wenliu.runtime.service import Context
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.topology import enabled_services
from wenliu.storage.capacity import disk_shortage, memory_shortage
from wenliu.storage.checks import memory
from wenliu.storage.connection import FORMAT_VERSION
from wenliu.storage.damage import recent_warnings
from wenliu.storage.outages import OUTAGES
from wenliu.storage.reindexing import count_pending, rebuilding
from wenliu.v1 import status_pb2 as pb
from wenliu.v1.search_pb2 import CountDocumentsRequest, CountDocumentsResponse


class _FromRedis(NamedTuple):
    status: pb.StatusResponse
    finished: list[int]
    processes: list[Replica]


class MonitorServicer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._folder = StorageSettings().redis_folder
        self._dead = DeadLetters(context.store, context.partitions)
        self._from_redis = Probe("Redis", self._read_redis)
        self._ends = Probe("the log", context.intake.log.ends)
        count = partial(context.peers.call, CountDocumentsRequest(), CountDocumentsResponse)
        self._count = Probe("search", count)

    def status(self, _: pb.StatusRequest) -> pb.StatusResponse:
        try:
            status, floor, processes = self._from_redis()
        except OUTAGES as error:
            cause = str(error) if isinstance(error, Unavailable) else f"Redis: {error}"
            return pb.StatusResponse(problems=filter(None, [disk_shortage(self._folder), cause]))
        ends = {}
        try:
            ends = dict(enumerate(self._ends()))
            status.documents = self._count().documents
        except OUTAGES as error:
            status.problems.append(str(error))
        replicas = _progress_by_service(processes)
        for name in enabled_services(self._context.settings.without):
            status.services.append(summarize(name, replicas[name], ends, floor))
            status.problems.extend({one.problem for one in replicas[name] if one.problem})
            if not replicas[name]:
                status.problems.append(f"the {name} service is missing")
        status.ready = not status.problems
        return status

    def _read_redis(self) -> _FromRedis:
        context, store = self._context, self._context.store
        status = pb.StatusResponse(
            dead_letters=self._dead.count(),
            partitions=context.partitions,
            format_version=FORMAT_VERSION,
            redis_megabytes=sum(used for used, _ in memory(store)) >> 20,
            problems=filter(None, [memory_shortage(store), disk_shortage(self._folder, store)]),
            warnings=recent_warnings(store),
        )
        if pending := count_pending(store, range(context.partitions)):
            status.problems.append(rebuilding(pending))
        if pending := count_pending(store, range(context.partitions), indexed=True):
            status.warnings.append(f"{pending:,} documents are yet to be labelled again")
        processes = context.peers.replicas("MonitorShard", fresh=True)
        return _FromRedis(status, context.intake.log.finished(), processes)


def _progress_by_service(processes: list[Replica]) -> dict[str, list[pb.ServiceProgress]]:
    by_name, request = defaultdict(list), pb.DescribeProcessRequest()
    for process in processes:
        with suppress(Unavailable):
            answer = process.call(request, pb.DescribeProcessResponse, TIMEOUT_SECONDS)
            for service in answer.services:
                by_name[service.status.name].append(service)
    return by_name
