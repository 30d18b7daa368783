"""Matches each batch against every standing query."""

from collections import defaultdict

from wenliu.core.batch import Batch
from wenliu.core.versions import PLACE_BITS
from wenliu.engine.index.stored import VERSION, read_records
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import resolve_stories
from wenliu_services.alerts.keys import TAG
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.queries import StandingQueries


class AlertStage(Stage):
    def __init__(self, store: Store, queries: StandingQueries, matches: Matches) -> None:
        self._store = store
        self._queries = queries
        self._matches = matches

    def state_tag(self, partition: int) -> str:
        return TAG

    def handle(self, batch: Batch) -> None:
        if all(write.reprocess for write in batch.writes):
            return
        _, standing, queries, stories = self._queries.current()
        if not standing:
            return
        if stories:
            # A story may since have merged into one that a query names. In a new batch, as what
            # was worked out from the old one no longer holds.
            resolve_stories(self._store, batch.documents)
            batch = Batch(batch.writes, batch.partition)
        writes = batch.writes
        origins = [0 if write.reprocess else write.version >> PLACE_BITS for write in writes]
        matched: dict[int, list[str]] = defaultdict(list)
        matched.update((place, []) for place, write in enumerate(writes) if write.delete)
        for number, place in queries.match(batch):
            alert_id, _, since = standing[number]
            if origins[place] > since[batch.partition]:
                matched[place].append(alert_id)
        places = self._not_overtaken(batch, sorted(matched))
        self._matches.record([(writes[place], matched[place]) for place in places])

    def _not_overtaken(self, batch: Batch, places: list[int]) -> list[int]:
        """A write that the index has replaced or deleted is one that no search would find."""
        ids = [batch.documents[place].id for place in places]
        records = read_records(self._store, batch.partition, ids)
        return [
            place
            for place, record in zip(places, records, strict=True)
            if not record or VERSION.unpack_from(record)[0] <= batch.writes[place].version
        ]
