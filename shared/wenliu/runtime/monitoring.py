"""What a process reports: its services' progress, /readyz and /metrics."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

from wenliu.client.credentials import Credentials
from wenliu.runtime.rpc.web import json_response
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.log import entries_between
from wenliu.runtime.stream.topology import STAGES
from wenliu.v1.status_pb2 import (
    DescribeProcessRequest,
    DescribeProcessResponse,
    ServiceProgress,
    ServiceStatus,
    StatusResponse,
)

_TOTALS = ("documents", "batches", "seconds", "dead_letters")


class ProcessMonitor:
    def __init__(self, names: Sequence[str], stages: Mapping[str, GuardedStage]) -> None:
        self._names = names
        self._stages = stages

    def describe_process(self, _: DescribeProcessRequest) -> DescribeProcessResponse:
        response = DescribeProcessResponse()
        for name in self._names:
            progress = response.services.add()
            if name in self._stages:
                progress.CopyFrom(self._stages[name].progress)
            progress.status.name = name
        return response


def summarize(
    name: str, replicas: Sequence[ServiceProgress], ends: Mapping[int, int], floor: Sequence[int]
) -> ServiceStatus:
    """Sum a service's replicas. `floor` is the position for partitions that none reports."""
    status = ServiceStatus(name=name, replicas=len(replicas), stage=name in STAGES)
    for total in _TOTALS:
        setattr(status, total, sum(getattr(replica.status, total) for replica in replicas))
    if not status.stage:
        return status
    for partition, end in ends.items():
        reported = [
            replica.origins[partition] for replica in replicas if partition in replica.origins
        ]
        status.lag += entries_between(max(reported, default=floor[partition]), end)
    return status


def monitoring_routes(
    status: Callable[[], StatusResponse], credentials: Credentials
) -> list[web.RouteDef]:
    async def readyz(_: web.Request) -> web.Response:
        ready = (await asyncio.to_thread(status)).ready
        return json_response({"ready": ready}, 200 if ready else 503)

    async def metrics(request: web.Request) -> web.Response:
        credentials.authorize(request.headers.get("Authorization", ""), None)
        body = generate_latest(_Metrics(await asyncio.to_thread(status)))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/readyz", readyz), web.get("/metrics", metrics)]


class _Metrics(Collector):
    def __init__(self, status: StatusResponse) -> None:
        self._status = status

    def collect(self) -> Iterable[Metric]:
        status = self._status
        yield GaugeMetricFamily("wenliu_ready", "1 when nothing is amiss.", status.ready)
        if status.partitions:
            yield GaugeMetricFamily("wenliu_stored_documents", "Searchable.", status.documents)
            yield GaugeMetricFamily("wenliu_stored_dead_letters", "Waiting.", status.dead_letters)
            yield GaugeMetricFamily("wenliu_warnings", "Recent damage.", len(status.warnings))
        yield from self._by_service()

    def _by_service(self) -> Iterator[Metric]:
        label = ["service"]
        replicas = GaugeMetricFamily("wenliu_replicas", "Running replicas.", labels=label)
        lag = GaugeMetricFamily("wenliu_lag_batches", "Admitted, not yet handled.", labels=label)
        documents = CounterMetricFamily("wenliu_documents", "Writes handled.", labels=label)
        dead = CounterMetricFamily("wenliu_dead_letters", "Writes given up.", labels=label)
        seconds = SummaryMetricFamily("wenliu_batch_seconds", "Time a batch.", labels=label)
        for service in self._status.services:
            replicas.add_metric([service.name], service.replicas)
            if service.stage:
                lag.add_metric([service.name], service.lag)
                documents.add_metric([service.name], service.documents)
                dead.add_metric([service.name], service.dead_letters)
                seconds.add_metric([service.name], int(service.batches), service.seconds)
        yield from (replicas, lag, documents, dead, seconds)
