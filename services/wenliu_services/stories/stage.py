"""Sets each document's `story`."""

from wenliu.core.batch import Batch
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.ledger import Ledger, headers_of, hex_ids
from wenliu.storage.story_aliases import TAG
from wenliu_services.stories.centroids import singleton_stories
from wenliu_services.stories.members import Members


class StoriesStage(Stage):
    def __init__(self, ledger: Ledger[Members]) -> None:
        self.ledger = ledger

    def handle(self, batch: Batch) -> None:
        if not batch.writes:
            return
        headers, documents = headers_of(batch), singleton_stories(batch)
        stories = self.ledger.commit(lambda members: members.assign(headers, documents))
        for document, story in zip(batch.documents, hex_ids(stories), strict=True):
            document.story = story

    def state_tag(self, partition: int) -> str:
        return TAG
