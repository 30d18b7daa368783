"""Matches each batch against every saved query."""

from collections import defaultdict

from wenliu.core.batch import Batch
from wenliu.core.versions import PLACE_BITS
from wenliu.engine.index.batch_segment import index_for_matching
from wenliu.engine.index.manifest import floor_key
from wenliu.engine.index.stored import VERSION, read_records
from wenliu.runtime.service import Context
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.story_aliases import resolve_stories
from wenliu_services.alerts.keys import TAG
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.queries import SavedQueries


class AlertStage(Stage):
    def __init__(self, context: Context, queries: SavedQueries, matches: Matches) -> None:
        self._store = context.store
        self._collections = context.collections
        self._queries = queries
        self._matches = matches

    def state_tag(self, partition: int) -> str:
        return TAG

    def handle(self, batch: Batch) -> None:
        if all((write.reprocess or write.silent) and not write.delete for write in batch.writes):
            return
        _, _, percolators, stories = self._queries.current()
        if batch.collection not in percolators:
            return
        saved, percolator = percolators[batch.collection]
        if stories:
            # A story may have merged into one that a query names. Build a new batch, because the
            # old one's cached columns are then stale.
            resolve_stories(self._store, batch.documents)
            batch = Batch(batch.writes, batch.partition)
        writes = batch.writes
        origins = [
            0 if write.reprocess or write.silent else write.version >> PLACE_BITS
            for write in writes
        ]
        matched: dict[int, list[str]] = defaultdict(list)
        matched.update((index, []) for index, write in enumerate(writes) if write.delete)
        index_for_matching(batch, self._collections.get(batch.collection).searched)
        for number, index in percolator.match(batch):
            alert_id, _, since, *_ = saved[number]
            if origins[index] > since[batch.partition]:
                matched[index].append(alert_id)
        indexes = self._not_superseded(batch, sorted(matched))
        self._matches.record([(writes[index], matched[index]) for index in indexes])

    def _not_superseded(self, batch: Batch, indexes: list[int]) -> list[int]:
        """Drop writes that the index has already replaced or deleted."""
        ids = [batch.qualified_ids[index] for index in indexes]
        records = read_records(self._store, batch.partition, ids)
        floor = self._store.get(floor_key(batch.partition)) if None in records else None
        return [
            index
            for index, record in zip(indexes, records, strict=True)
            if not (latest := record or floor)
            or VERSION.unpack_from(latest)[0] <= batch.writes[index].version
        ]
