"""The contract between a stage and the runners."""

from abc import ABC, abstractmethod

from wenliu.core.batch import Batch
from wenliu.storage.collections import Collections


class Stage(ABC):
    @abstractmethod
    def handle(self, batch: Batch) -> None:
        """Add to the batch, or store it. Returning proves that its effects are in Redis.

        It may block, and runs for several partitions at once, in threads or replicas. It must be
        idempotent: any write may be redelivered, in a different batch and after later versions of
        its id. A Redis error or `Unavailable` is an outage, and the batch is retried. After any
        other exception the writes are retried one by one, and those that fail become dead letters.
        """

    def state_tag(self, partition: int) -> str | None:
        """The hash tag of what `handle` writes, if it writes.

        The runner keeps its position under the same tag, so that both roll back together.
        """
        return None


class SwitchedStage(Stage):
    """A stage that a collection can switch off."""

    def __init__(self, name: str, stage: Stage, collections: Collections) -> None:
        self._name = name
        self._stage = stage
        self._collections = collections

    def handle(self, batch: Batch) -> None:
        if self._name not in self._collections.get(batch.collection).without:
            self._stage.handle(batch)
        elif deletes := [batch.single(at) for at, one in enumerate(batch.writes) if one.delete]:
            # The stage may hold these documents from when it was on.
            self._stage.handle(batch.emptied().joined(deletes))

    def state_tag(self, partition: int) -> str | None:
        return self._stage.state_tag(partition)
