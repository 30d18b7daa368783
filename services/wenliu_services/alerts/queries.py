"""The alerts' queries, compiled: all of them for matching, and one for showing its matches."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from wenliu.engine.expansion.prefixes import phrases_among
from wenliu.engine.expansion.rewriter import Rewriter, may_expand
from wenliu.engine.expansion.synonyms import NO_SYNONYMS, Synonyms, synonyms_of
from wenliu.engine.index.stored import read_stored
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.query.compiler import Query, compile_query
from wenliu.engine.query.postfix import StoryIds
from wenliu.engine.query.relative_times import parse_zone
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import current_stories, resolve_stories, story_ids
from wenliu.v1.alerts_pb2 import Alert, AlertMatch
from wenliu.v1.search_pb2 import MATCH_ANY, MATCH_MEANING, Hit
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.expansion import ExpandingPercolator
from wenliu_services.alerts.matches import Found, time_of


def query_of(
    alert: Alert, zone: tzinfo, synonyms: Synonyms = NO_SYNONYMS, stories: StoryIds | None = None
) -> Query:
    """Its prefixes and relative times are left to the percolator."""
    if alert.match == MATCH_MEANING:
        raise InvalidInput(
            "an alert or watcher cannot match by meaning, which weighs a document against the "
            "whole collection; for both languages, add synonyms: `wenliu synonyms propose NAME`"
        )
    zone, match_any = parse_zone(alert.time_zone, zone), alert.match == MATCH_ANY
    expands = synonyms.longest or may_expand(alert.query, alert.filter)
    rewriter = Rewriter(zone, synonyms) if expands else None
    try:
        return compile_query(alert.query, zone, match_any, alert.filter, stories, rewriter)
    except InvalidInput as error:
        if synonyms is NO_SYNONYMS:
            raise
        # It was valid when it was saved, and must not stop the other alerts.
        logging.getLogger("wenliu").warning("alert %s runs without synonyms: %s", alert.id, error)
        return query_of(alert, zone, NO_SYNONYMS, stories)


class SavedQuery(NamedTuple):
    alert_id: str
    query: Query
    since: tuple[int, ...]
    collection: str
    edits: int


class CompiledQueries(NamedTuple):
    revision: bytes | None
    saved: list[SavedQuery]
    # For each collection that has any: its saved queries, and their percolator.
    percolators: dict[str, tuple[list[SavedQuery], ExpandingPercolator]]
    # For each story that a query names, the story that it had merged into at compile time.
    stories: dict[str, str]


class SavedQueries:
    def __init__(self, store: Store, catalog: Catalog, zone: tzinfo) -> None:
        self._store = store
        self._catalog = catalog
        self._zone = zone
        self._lock = threading.Lock()
        self._compiled = CompiledQueries(None, [], {}, {})
        # Those that each collection's queries were compiled with.
        self._synonyms: dict[str, Synonyms] = {}

    def current(self) -> CompiledQueries:
        """Asks Redis each time, so that no replica misses a query that has just been saved."""
        changed = self._catalog.revision() != self._compiled.revision
        if changed or self._have_merged() or self._new_synonyms():
            with self._lock:
                revision, have_merged = self._catalog.revision(), self._have_merged()
                if revision != self._compiled.revision or have_merged or self._new_synonyms():
                    self._compiled, self._synonyms = self._load(revision)
        return self._compiled

    def _have_merged(self) -> bool:
        stories = self._compiled.stories
        return current_stories(self._store, list(stories)) != list(stories.values())

    def _new_synonyms(self) -> set[str]:
        """The collections whose synonyms have changed."""
        used = self._synonyms
        return {name for name in used if synonyms_of(self._store, name) is not used[name]}

    def _load(self, revision: bytes | None) -> tuple[CompiledQueries, dict[str, Synonyms]]:
        ids, edits = set(self._catalog.ids()), self._catalog.edits()
        # Queries that name a story are always compiled again: it may have merged, or got a new id.
        stories: dict[str, str] = {}
        changed = self._new_synonyms()
        synonyms = {n: own for n, own in self._synonyms.items() if n not in changed}
        kept = [
            entry
            for entry in self._compiled.saved
            if entry.alert_id in ids
            and entry.edits == edits.get(entry.alert_id, 0)
            and entry.collection not in changed
            and not entry.query.names_story
        ]

        def expanded(story: str) -> list[str]:
            names = story_ids(self._store, story)
            stories.setdefault(story, names[0])
            return names

        for stored in self._catalog.read(list(ids.difference(entry.alert_id for entry in kept))):
            name = stored.alert.collection
            own = synonyms.setdefault(name, synonyms_of(self._store, name))
            query = query_of(stored.alert, self._zone, own, expanded)
            kept.append(SavedQuery(stored.alert.id, query, tuple(stored.since), name, stored.edits))
        by_collection = defaultdict(list)
        for entry in kept:
            by_collection[entry.collection].append(entry)
        percolators = {
            collection: (own, ExpandingPercolator([entry.query for entry in own]))
            for collection, own in by_collection.items()
        }
        return CompiledQueries(revision, kept, percolators, stories), synonyms


def cursor_at(alert_id: str, number: int) -> str:
    return f"{alert_id}.{number}"


def show_matches(context: Context, alert: Alert, found: Sequence[Found]) -> dict[int, AlertMatch]:
    """By number, in order. Those whose documents are gone are left out."""
    numbers = {entry.document_id: entry.number for entry in found}
    writes = read_stored(context.store, context.partitions, numbers, alert.collection)
    documents = [write.document for write in writes]
    if not documents:
        return {}
    resolve_stories(context.store, documents)
    stored = StoredFields.of([(one.SerializeToString(), b"") for one in documents])
    query = query_of(alert, context.settings.timezone, synonyms_of(context.store, alert.collection))
    texts, ranks, shown = stored.texts(), np.zeros(len(documents)), {}
    phrases = phrases_among(query, texts)
    hits = serialized_hits(phrases, stored.documents, texts, ranks.astype(np.float32), ranks)
    for hit in map(Hit.FromString, hits):
        number = numbers[hit.id]
        shown[number] = AlertMatch(
            hit=hit, time=time_of(number), cursor=cursor_at(alert.id, number)
        )
    return shown
