"""Sets each document's `duplicate_group`."""

from wenliu.core.batch import Batch
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.ledger import Ledger, headers_of, hex_ids
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.table import SketchTable

TAG = "dedup"


class DedupStage(Stage):
    def __init__(self, ledger: Ledger[SketchTable]) -> None:
        self.ledger = ledger

    def handle(self, batch: Batch) -> None:
        if not batch.writes:
            return
        headers, sketches = headers_of(batch), sketch_documents(batch)
        groups = self.ledger.commit(lambda table: table.assign(headers, sketches))
        for document, group in zip(batch.documents, hex_ids(groups), strict=True):
            document.duplicate_group = group

    def state_tag(self, partition: int) -> str:
        return TAG
