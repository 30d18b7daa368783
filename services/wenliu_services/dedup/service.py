"""The dedup service."""

from functools import partial

from pydantic import Field

from wenliu.core.batch import Batch
from wenliu.runtime.service import Context, Service
from wenliu.runtime.settings import FromEnvironment
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.storage.journal import Journal
from wenliu.storage.kvrocks import Kvrocks
from wenliu.storage.ledger import Ledger, headers_of
from wenliu.storage.tombstones import Expiry
from wenliu.v1.dedup_pb2 import CompareTextsRequest
from wenliu.v1.document_pb2 import Document
from wenliu_services.dedup.servicer import DedupServicer
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.stage import TAG, DedupStage
from wenliu_services.dedup.table import SketchTable

ON_DISK_WINDOW = 1_000_000


class DedupSettings(FromEnvironment):
    # How many of the newest documents a new one is compared with; 0 for all.
    dedup_window: int | None = Field(default=None, ge=0)


def build(context: Context) -> Service:
    if (window := DedupSettings().dedup_window) is None:
        window = ON_DISK_WINDOW if isinstance(context.store, Kvrocks) else 0
    ledger = Ledger(Journal(context.store, TAG, "journal"), partial(SketchTable, window))
    servicer = DedupServicer(ledger, context.peers)

    table, batch = SketchTable(), Batch.of([Document(text="文流")])
    sample = sketch_documents(batch)
    table.restore(table.assign(headers_of(batch), sample).entry or b"")
    table.nearest(sample[0], 0.5, 1)
    servicer.compare_texts(CompareTextsRequest(first="文流", second="文流 2"))
    cleaner = partial(ledger.run_cleaner, context.stopping, Expiry(StorageSettings().purge_seconds))
    return Service(DedupStage(ledger), {"Dedup": servicer}, [cleaner])
