"""The stories service. What a story says is read from the index, by `insights`."""

from wenliu.runtime.request_documents import segmented
from wenliu.runtime.service import Context, Service
from wenliu.storage.journal import Journal
from wenliu.storage.ledger import Ledger, headers_of
from wenliu.storage.story_aliases import TAG
from wenliu.v1.document_pb2 import Document
from wenliu_services.stories.centroids import singleton_stories
from wenliu_services.stories.members import Members
from wenliu_services.stories.stage import StoriesStage


def build(context: Context) -> Service:
    members, batch = Members(context.store), segmented([Document(text="文流")])
    members.restore(members.assign(headers_of(batch), singleton_stories(batch)).entry or b"")
    members.table.leave([])
    ledger = Ledger(Journal(context.store, TAG, "journal"), lambda: Members(context.store))
    return Service(StoriesStage(ledger), workers=[lambda: ledger.run_cleaner(context.stopping)])
