"""A worker process's side of search: the same servicers, over a mirror of the segments."""

import threading
from contextlib import suppress
from typing import Any

from wenliu.engine.expansion.synonyms import synonyms_of
from wenliu.native.deadlines import NeedsThread
from wenliu.runtime.rpc.dispatch import answer_in_worker
from wenliu.runtime.service import Context
from wenliu_services.search.mirror import Entry, Mirror
from wenliu_services.search.service import SearchSettings, query_servicers, warm_up


class SearchWorker:
    def __init__(self, context: Context) -> None:
        warm_up()
        own = SearchSettings().partitions(context.partitions)
        self._context, self._mirror = context, Mirror(context.store, own)
        self._updating = threading.Lock()
        context.peers.local.servicers.update(query_servicers(context, self._mirror, own))

    def answer(self, version: bytes, *call: Any) -> bytes | None:
        """It declines on any failure. The search process then meets that too, and reports it."""
        with suppress(Exception):
            if len(call) == 1:
                return self._update(version, *call)
            return self._search(version, call)
        return None

    def on_disconnect(self) -> None:
        self._update(None, [])

    def _update(self, version: bytes | None, entries: list[Entry]) -> bytes:
        with self._updating:
            self._mirror.update(version, entries)
        return b""

    def _search(self, version: bytes, call: tuple[Any, ...]) -> bytes | None:
        if version != self._mirror.version:
            return None
        self._mirror.ranks.refresh()
        try:
            content = answer_in_worker(self._context.peers, *call)
        except NeedsThread:
            self._reload()
            return None
        return content if version == self._mirror.version else None

    def _reload(self) -> None:
        """What a search reads from Redis when its copy has expired."""
        self._context.collections.get("")
        for collection in {name for own in self._mirror.held.values() for name in own}:
            synonyms_of(self._context.store, collection)
