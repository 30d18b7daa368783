"""The dedup service."""

from functools import partial

from wenliu.core.batch import Batch
from wenliu.runtime.service import Context, Service
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.storage.journal import Journal
from wenliu.storage.ledger import Ledger, headers_of
from wenliu.storage.tombstones import Expiry
from wenliu.v1.dedup_pb2 import CompareTextsRequest
from wenliu.v1.document_pb2 import Document
from wenliu_services.dedup.servicer import DedupServicer
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.stage import TAG, DedupStage
from wenliu_services.dedup.table import SketchTable


def build(context: Context) -> Service:
    ledger = Ledger(Journal(context.store, TAG, "journal"), SketchTable)
    servicer = DedupServicer(ledger, context.peers)

    table, batch = SketchTable(), Batch.of([Document(text="文流")])
    sample = sketch_documents(batch)
    table.restore(table.assign(headers_of(batch), sample).entry or b"")
    table.nearest(sample[0], 0.5, 1)
    servicer.compare_texts(CompareTextsRequest(first="文流", second="文流 2"))
    cleaner = partial(ledger.run_cleaner, context.stopping, Expiry(StorageSettings().purge_seconds))
    return Service(DedupStage(ledger), {"Dedup": servicer}, [cleaner])
