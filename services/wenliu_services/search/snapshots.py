"""The segment readers that a process holds, and the snapshots of them that queries get."""

import threading
from collections.abc import Iterable, Mapping
from itertools import chain

from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import Unavailable
from wenliu.storage.connection import Store
from wenliu.storage.ranks import Ranks

AWAIT_SECONDS = 1.0

ByCollection = dict[str, list[SegmentReader]]


class Snapshots:
    def __init__(self, store: Store, partitions: Iterable[int]) -> None:
        self.ranks = Ranks(store)
        # By partition. It is replaced, never changed.
        self.held: dict[int, ByCollection] = {number: {} for number in partitions}
        self._changed = threading.Condition()
        self._origins = dict.fromkeys(self.held, 0)
        self._snapshots: dict[tuple[str, tuple[int, ...]], Snapshot] = {}

    def publish(self, partition: int, readers: ByCollection, origin: int = 0) -> None:
        with self._changed:
            self.held, self._snapshots = self.held | {partition: readers}, {}
            self._origins[partition] = origin
            self._changed.notify_all()

    def snapshot(self, partitions: Iterable[int], collection: str = "") -> Snapshot:
        numbers = tuple(partitions)
        with self._changed:
            if not (snapshot := self._snapshots.get((collection, numbers))):
                if foreign := set(numbers) - self.held.keys():
                    raise Unavailable(f"this shard does not hold partitions {sorted(foreign)}")
                held = (self.held[number].get(collection, ()) for number in numbers)
                snapshot = self._snapshots[collection, numbers] = Snapshot([*chain(*held)])
            return snapshot

    def collection_counts(self, partition: int) -> dict[str, int]:
        return {
            collection: sum(reader.num_docs for reader in readers)
            for collection, readers in self.held[partition].items()
        }

    def counts(self) -> dict[int, int]:
        return {number: sum(self.collection_counts(number).values()) for number in self.held}

    def await_origins(self, origins: Mapping[int, int]) -> dict[int, int]:
        """Wait up to a second for these origins, and return each partition's current one."""

        def reached() -> bool:
            return all(self._origins.get(number, at) >= at for number, at in origins.items())

        with self._changed:
            self._changed.wait_for(reached, AWAIT_SECONDS)
            return dict(self._origins)
