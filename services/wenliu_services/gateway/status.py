"""The state of the whole system, asked of every process."""

from collections import defaultdict
from contextlib import suppress

from wenliu.errors import Unavailable
from wenliu.runtime.monitoring import summarize
from wenliu.runtime.service import Context
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.topology import enabled_services
from wenliu.storage.checks import memory
from wenliu.storage.connection import FORMAT_VERSION
from wenliu.storage.reindexing import count_pending, rebuilding
from wenliu.v1 import status_pb2 as pb
from wenliu.v1.search_pb2 import CountDocumentsRequest, CountDocumentsResponse

TIMEOUT_SECONDS = 5


class MonitorServicer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._dead = DeadLetters(context.store, context.partitions)

    def status(self, _: pb.StatusRequest) -> pb.StatusResponse:
        context = self._context
        status = pb.StatusResponse(
            dead_letters=self._dead.count(),
            partitions=context.partitions,
            format_version=FORMAT_VERSION,
            redis_megabytes=sum(used for used, _ in memory(context.store)) >> 20,
        )
        ends, floor = {}, context.intake.log.finished()
        try:
            ends = dict(enumerate(context.intake.log.ends()))
            count = context.peers.call(CountDocumentsRequest(), CountDocumentsResponse)
            status.documents = count.documents
        except Unavailable as error:
            status.problems.append(str(error))
        if pending := count_pending(context.store, range(context.partitions)):
            status.problems.append(rebuilding(pending))
        replicas = self._replicas()
        for name in enabled_services(context.settings.without):
            status.services.append(summarize(name, replicas[name], ends, floor))
            if not replicas[name]:
                status.problems.append(f"the {name} service is missing")
        status.ready = not status.problems
        return status

    def _replicas(self) -> dict[str, list[pb.ServiceProgress]]:
        by_name, request = defaultdict(list), pb.DescribeProcessRequest()
        for process in self._context.peers.replicas("MonitorShard", fresh=True):
            with suppress(Unavailable):
                answer = process.call(request, pb.DescribeProcessResponse, TIMEOUT_SECONDS)
                for service in answer.services:
                    by_name[service.status.name].append(service)
        return by_name
