"""Sets each document's `story`."""

import numpy as np

from wenliu.ranks import rank_keys
from wenliu.story_aliases import TAG
from wenliu.stream.batch import Batch
from wenliu.stream.stage import Stage
from wenliu.text.hashing import GOLDEN
from wenliu_services.stories.aliases import story_name
from wenliu_services.stories.centroids import stories_of_one
from wenliu_services.stories.state import StoryState

_NO_STORY = story_name(0)


class StoriesStage(Stage):
    def __init__(self, state: StoryState) -> None:
        self._state = state

    def handle(self, batch: Batch) -> None:
        if not batch.writes:
            return
        keys = rank_keys([document.id for document in batch.documents])
        versions = np.array([write.version for write in batch.writes], np.int64)
        documents = stories_of_one(batch)
        documents["id"] = (keys ^ versions.view(np.uint64)) * GOLDEN
        documents["size"] = sizes = [not write.delete for write in batch.writes]
        # Only the highest version of an id counts.
        order = versions.argsort(kind="stable")
        winners = dict(zip(keys[order].tolist(), order.tolist(), strict=True))
        places = np.fromiter(winners.values(), np.int64)
        stories = self._state.assign(keys[places], documents.take(places), versions[places])
        names = stories.astype(">u8").tobytes().hex(" ", 8).split()
        name_of = dict(zip(winners, names, strict=True))
        for document, key, size in zip(batch.documents, keys.tolist(), sizes, strict=True):
            if size and name_of[key] != _NO_STORY:
                document.story = name_of[key]

    def state_tag(self, partition: int) -> str:
        return TAG
