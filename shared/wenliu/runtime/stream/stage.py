"""The contract between a stage and the runners."""

from abc import ABC, abstractmethod

from wenliu.core.batch import Batch


class Stage(ABC):
    @abstractmethod
    def handle(self, batch: Batch) -> None:
        """Add to the batch, or store it. Returning proves that its effects are in Redis.

        It may block, and runs for several partitions at once, in threads or replicas. Any write may
        come again, in other company and after later versions of its id: that must give the same
        verdict and no new effect. A Redis error or `Unavailable` is an outage, and the batch is
        tried again. After any other exception its documents are taken singly, and the one that
        fails goes to the dead letters.
        """

    def state_tag(self, partition: int) -> str | None:
        """The hash tag of what `handle` writes, if it writes.

        The runner keeps its position under the same tag, so that both roll back together.
        """
        return None
