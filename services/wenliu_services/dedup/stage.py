"""Sets each document's `duplicate_group`."""

from wenliu.stream.batch import Batch
from wenliu.stream.stage import Stage
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.state import TAG, Sketches


class DedupStage(Stage):
    def __init__(self, sketches: Sketches) -> None:
        self._sketches = sketches

    def handle(self, batch: Batch) -> None:
        if not batch.writes:
            return
        ids = [document.id for document in batch.documents]
        deletes = [write.delete for write in batch.writes]
        groups = self._sketches.assign(ids, sketch_documents(batch), deletes)["group"].tolist()
        for document, group, delete in zip(batch.documents, groups, deletes, strict=True):
            if not delete:
                document.duplicate_group = f"{group:016x}"

    def state_tag(self, partition: int) -> str:
        return TAG
