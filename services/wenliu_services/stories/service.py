"""The stories service. What a story says is read from the index, by `insights`."""

from functools import partial

from wenliu.runtime.request_documents import segmented
from wenliu.runtime.service import Context, Service
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.storage.journal import Journal
from wenliu.storage.ledger import Ledger, headers_of
from wenliu.storage.story_aliases import ABSORBED, ALIASES, TAG
from wenliu.storage.tombstones import Expiry
from wenliu.v1.document_pb2 import Document
from wenliu_services.stories.centroids import singleton_stories
from wenliu_services.stories.members import Members
from wenliu_services.stories.stage import StoriesStage


def build(context: Context) -> Service:
    members, batch = Members(context.store), segmented([Document(text="文流")])
    members.restore(members.assign(headers_of(batch), singleton_stories(batch)).entry or b"")
    members.table.leave([])
    journal = Journal(context.store, TAG, "journal", dependents=[ALIASES, ABSORBED])
    ledger = Ledger(journal, lambda: Members(context.store))
    cleaner = partial(ledger.run_cleaner, context.stopping, Expiry(StorageSettings().purge_seconds))
    return Service(StoriesStage(ledger), workers=[cleaner])
