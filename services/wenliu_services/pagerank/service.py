"""The stage that records links, the worker that ranks them, and the RPCs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import id_hashes, qualified_id, split_id
from wenliu.core.urls import canonical_url
from wenliu.errors import InvalidInput, NotFound
from wenliu.native.jit import Records
from wenliu.runtime.service import Context, Service
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.connection import Store
from wenliu.storage.ranks import TAG
from wenliu.storage.reloadable import CHECK_SECONDS
from wenliu.storage.tombstones import Expiry
from wenliu.v1 import pagerank_pb2 as pb
from wenliu_services.pagerank.changes import Changes
from wenliu_services.pagerank.graph import Graph
from wenliu_services.pagerank.ranker import Ranker, links_journal, load_kernels

DEFAULT_LIMIT = 10
MAX_LIMIT = 10_000
# The worker sleeps this many times as long as it worked, so a bulk load is ranked in few rounds.
_SLEEP_RATIO = 3
# While there are no links, every page weighs the same and only their number changes.
_SECONDS_WITHOUT_LINKS = 1.0


class LinkStage(Stage):
    """Only appends: versions are compared when the journal is read, so replays change nothing."""

    def __init__(self, store: Store) -> None:
        self._journal = links_journal(store)
        self.saw_links = False

    def handle(self, batch: Batch) -> None:
        if batch.writes:
            changes = Changes.of(batch.writes)
            self._journal.append(changes.encode())
            if len(changes.links):
                self.saw_links = True

    def state_tag(self, partition: int) -> str:
        return TAG


class PageRank:
    def __init__(self, store: Store) -> None:
        self._ranker = Ranker(store)
        self._lock = threading.Lock()

    def follow(self, stopping: threading.Event, stage: LinkStage, expiry: Expiry) -> None:
        pause = due = 0.0
        while not stopping.wait(pause):
            started = time.thread_time()
            if stage.saw_links or time.monotonic() >= due:
                stage.saw_links = False
                with self._current() as graph:
                    if expiry.is_due():
                        self._ranker.expire(expiry)
                    self._ranker.compact()
                    due = (
                        0 if len(graph.tables.links) else time.monotonic() + _SECONDS_WITHOUT_LINKS
                    )
            pause = max(CHECK_SECONDS, _SLEEP_RATIO * (time.thread_time() - started))

    def get_rank(self, request: pb.GetRankRequest) -> pb.GetRankResponse:
        with self._current() as graph:
            return pb.GetRankResponse(
                page=_describe(graph, _page_named(graph, request.collection, request.id))
            )

    def list_inbound_links(
        self, request: pb.ListInboundLinksRequest
    ) -> pb.ListInboundLinksResponse:
        with self._current() as graph:
            sources = graph.sources_of(_page_named(graph, request.collection, request.id))
            return pb.ListInboundLinksResponse(**_ranked_listing(graph, sources, request))

    def list_top_pages(self, request: pb.ListTopPagesRequest) -> pb.ListTopPagesResponse:
        with self._current() as graph:
            pages = np.flatnonzero(graph.nodes["stored" if request.stored_only else "present"])
            pages = graph.in_collection(pages, request.collection)
            return pb.ListTopPagesResponse(**_ranked_listing(graph, pages, request))

    @contextmanager
    def _current(self) -> Iterator[Graph]:
        with self._lock:
            self._ranker.catch_up()
            yield self._ranker.graph


def _page_named(graph: Graph, collection: str, name: str) -> int:
    names = (qualified_id(collection, one) for one in (name, canonical_url(name) or name))
    for node in graph.index.find(id_hashes(names)):
        if node >= 0 and graph.nodes["present"][page := graph.page_of(node)]:
            return page
    raise NotFound(f"no document has the id or URL {name!r}, and none links to it")


def _describe(graph: Graph, page: int) -> pb.RankedPage:
    return pb.RankedPage(
        id=split_id(graph.spelling(page))[1],
        rank=graph.weights[page] / graph.total,
        stored=bool(graph.nodes["stored"][page]),
        inbound_links=graph.nodes["inbound"][page],
        outbound_links=graph.state.spans["degree"][page],
    )


def _ranked_listing(
    graph: Graph, pages: Records, request: pb.ListInboundLinksRequest | pb.ListTopPagesRequest
) -> dict[str, Any]:
    """The fields of one page of a listing by rank."""
    if request.limit > MAX_LIMIT:
        raise InvalidInput(f"limit is {request.limit}, and at most {MAX_LIMIT:,} is allowed")
    token = request.page_token or "0"
    if not (token.isdecimal() and len(token) <= 10):
        raise InvalidInput("page_token is not one that this listing gave")
    total, start = len(pages), int(token)
    end = start + (request.limit or DEFAULT_LIMIT)
    weights = graph.weights
    if end < total:
        pages = pages[weights[pages] >= np.partition(weights[pages], -end)[-end]]
    best = pages[np.lexsort((graph.index.keys[pages], -weights[pages]))[start:end]]
    return {
        "pages": [_describe(graph, page) for page in best],
        "total": total,
        "next_page_token": str(end) if end < total else "",
    }


def build(context: Context) -> Service:
    load_kernels()
    stage, servicer = LinkStage(context.store), PageRank(context.store)
    expiry = Expiry(StorageSettings().purge_seconds)
    return Service(
        stage=stage,
        servicers={"PageRank": servicer},
        workers=[lambda: servicer.follow(context.stopping, stage, expiry)],
    )
