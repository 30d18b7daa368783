"""A service's parts and its context, independent of the runner and the process."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.settings import Settings
from wenliu.runtime.stream.intake import Intake
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.collections import Collections
from wenliu.storage.connection import Store

if TYPE_CHECKING:
    from aiohttp.web import AbstractRouteDef


@dataclass(frozen=True)
class Context:
    settings: Settings
    store: Store
    partitions: int
    intake: Intake
    peers: Peers
    stopping: threading.Event
    collections: Collections


@dataclass(frozen=True)
class Service:
    """What `wenliu_services.NAME.service.build(context)` returns, with its kernels compiled."""

    stage: Stage | None = None
    # By the name of the protobuf service, such as "Spam". A servicer has one method for each RPC,
    # named in snake_case, from request to response (or to an iterator of them). Many threads call
    # it. It refuses by raising one of `wenliu.errors`.
    servicers: Mapping[str, object] = field(default_factory=dict)
    # Each runs in its own thread until `stopping` is set, and is called again after an outage.
    # Any other exception ends the process.
    workers: Sequence[Callable[[], None]] = ()
    # Pages beside /readyz and /metrics.
    routes: Sequence["AbstractRouteDef"] = ()
