"""Which search process to ask about which partitions."""

from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from wenliu.client.connection import Response
from wenliu.errors import Unavailable
from wenliu.native.deadlines import check_deadline, current_caller, needs_thread
from wenliu.runtime.rpc.peers import Peers, Replica
from wenliu.v1.shard_pb2 import DescribeShardRequest, DescribeShardResponse

SERVICE = "IndexShard"
# So that a hung shard cannot block a search for ever.
TIMEOUT_SECONDS = 30.0

Result = TypeVar("Result")
# Each partition is assigned to exactly one replica.
Route = dict[Replica, list[int]]


class Router:
    def __init__(
        self, peers: Peers, partitions: int, own: Collection[int], query_timeout: float = 0
    ) -> None:
        self._timeout = max(TIMEOUT_SECONDS, 2 * query_timeout)
        self._peers = peers
        self._partitions = partitions
        self._alone: Route | None = {peers.local: list(own)} if len(own) == partitions else None
        self._route = self._alone
        self._pool = ThreadPoolExecutor(64, "shards")

    def routed(self, work: Callable[[Route], Result]) -> Result:
        """Run `work` on the current route. If a shard has gone, find a new route and retry."""
        if route := self._route:
            try:
                return work(route)
            except Unavailable:
                check_deadline()
                self._route = self._alone
        return work(self._alone or self._cover(self.survey({})))

    def only_local(self, route: Route) -> list[int]:
        """All partitions if this process has them, or else none."""
        return route[self._peers.local] if route is self._alone else []

    def ask(self, route: Route, call: Any, response: type[Response]) -> list[Response]:
        """Send the call to each shard at once, with the partitions that it is to answer for."""
        if len(route) == 1:
            ((replica, call.partitions[:]),) = route.items()
            return [replica.call(call, response, self._timeout)]

        def ask_one(replica: Replica) -> Response:
            own = type(call)(partitions=route[replica])
            own.MergeFrom(call)
            return replica.call(own, response, self._timeout)

        return self._each(route, ask_one)

    def survey(
        self, origins: Mapping[int, int], by_collection: bool = False
    ) -> dict[Replica, DescribeShardResponse]:
        """What every live search process holds, once it has reached these origins."""

        def describe(replica: Replica) -> DescribeShardResponse | None:
            try:
                call = DescribeShardRequest(origins=origins, by_collection=by_collection)
                return replica.call(call, DescribeShardResponse, TIMEOUT_SECONDS)
            except Unavailable:
                return None

        for fresh in False, True:
            replicas = self._peers.replicas(SERVICE, fresh)
            answers = zip(replicas, self._each(replicas, describe), strict=True)
            shards = {replica: answer for replica, answer in answers if answer is not None}
            held = {partition for answer in shards.values() for partition in answer.documents}
            if not (missing := sorted(set(range(self._partitions)) - held)):
                return shards
        names = ", ".join(map(str, missing))
        raise Unavailable(
            f"no running search shard holds partition{'s' * (len(missing) > 1)} {names}"
        )

    def _cover(self, shards: Mapping[Replica, DescribeShardResponse]) -> Route:
        route: Route = {}
        left = set(range(self._partitions))
        for replica, answer in shards.items():
            if own := sorted(left.intersection(answer.documents)):
                route[replica] = own
                left.difference_update(own)
        self._route = route
        return route

    def _each(self, replicas: Iterable[Replica], work: Callable[[Replica], Result]) -> list[Result]:
        needs_thread()
        first, *others = replicas
        if caller := current_caller():
            work = partial(caller.run, work)
        pending = [self._pool.submit(work, replica) for replica in others]
        return [work(first), *(future.result() for future in pending)]
