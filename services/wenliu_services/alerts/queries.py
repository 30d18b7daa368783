"""The alerts' queries, compiled: all of them for matching, and one for showing its matches."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from wenliu.engine.index.stored import read_stored
from wenliu.engine.query.compiler import Query, compile_query
from wenliu.engine.query.highlights import highlight
from wenliu.runtime.service import Context
from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import current_stories, resolve_stories, story_ids
from wenliu.v1.alerts_pb2 import Alert, AlertMatch
from wenliu.v1.search_pb2 import MATCH_ANY, Hit
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.matches import Found, time_of
from wenliu_services.alerts.percolator import Percolator


def _query_arguments(alert: Alert, zone: tzinfo) -> tuple[str, tzinfo, bool, str]:
    return alert.query, zone, alert.match == MATCH_ANY, alert.filter


def query_of(alert: Alert, zone: tzinfo) -> Query:
    """For validation and highlighting. It does not expand merged stories."""
    return compile_query(*_query_arguments(alert, zone))


class SavedQuery(NamedTuple):
    alert_id: str
    query: Query
    since: tuple[int, ...]
    collection: str


class CompiledQueries(NamedTuple):
    revision: bytes | None
    saved: list[SavedQuery]
    # For each collection that has any: its saved queries, and their percolator.
    percolators: dict[str, tuple[list[SavedQuery], Percolator]]
    # For each story that a query names, the story that it had merged into at compile time.
    stories: dict[str, str]


class SavedQueries:
    def __init__(self, store: Store, catalog: Catalog, zone: tzinfo) -> None:
        self._store = store
        self._catalog = catalog
        self._zone = zone
        self._lock = threading.Lock()
        self._compiled = CompiledQueries(None, [], {}, {})

    def current(self) -> CompiledQueries:
        """Asks Redis each time, so that no replica misses a query that has just been saved."""
        if self._catalog.revision() != self._compiled.revision or self._have_merged():
            with self._lock:
                revision, have_merged = self._catalog.revision(), self._have_merged()
                if revision != self._compiled.revision or have_merged:
                    self._compiled = self._load(revision, have_merged)
        return self._compiled

    def _have_merged(self) -> bool:
        stories = self._compiled.stories
        return current_stories(self._store, list(stories)) != list(stories.values())

    def _load(self, revision: bytes | None, have_merged: bool) -> CompiledQueries:
        ids = set(self._catalog.ids())
        stories = {} if have_merged else dict(self._compiled.stories)
        kept = [
            entry
            for entry in self._compiled.saved
            if entry.alert_id in ids and not (have_merged and entry.query.names_story)
        ]

        def expanded(story: str) -> list[str]:
            names = story_ids(self._store, story)
            stories.setdefault(story, names[0])
            return names

        for stored in self._catalog.read(list(ids.difference(entry.alert_id for entry in kept))):
            query = Query(*_query_arguments(stored.alert, self._zone), expanded)
            kept.append(
                SavedQuery(stored.alert.id, query, tuple(stored.since), stored.alert.collection)
            )
        by_collection = defaultdict(list)
        for entry in kept:
            by_collection[entry.collection].append(entry)
        percolators = {
            collection: (own, Percolator([entry.query for entry in own]))
            for collection, own in by_collection.items()
        }
        return CompiledQueries(revision, kept, percolators, stories)


def cursor_at(alert_id: str, number: int) -> str:
    return f"{alert_id}.{number}"


def show_matches(context: Context, alert: Alert, found: Sequence[Found]) -> dict[int, AlertMatch]:
    """By number, in order. Those whose documents are gone are left out."""
    numbers = {entry.document_id: entry.number for entry in found}
    writes = read_stored(context.store, context.partitions, numbers, alert.collection)
    documents = [write.document for write in writes]
    hits, texts = [Hit() for _ in documents], [document.text for document in documents]
    resolve_stories(context.store, documents)
    for hit, document in zip(hits, documents, strict=True):
        document.ClearField("text")
        document.ClearField("links")
        hit.document.CopyFrom(document)
    if hits:
        highlight(query_of(alert, context.settings.timezone), hits, texts)
    shown = {}
    for hit in hits:
        number = numbers[hit.id]
        shown[number] = AlertMatch(
            hit=hit, time=time_of(number), cursor=cursor_at(alert.id, number)
        )
    return shown
