"""The dedup service."""

from wenliu.service import Context, Service
from wenliu.stream.batch import Batch
from wenliu.v1.dedup_pb2 import CompareTextsRequest
from wenliu.v1.document_pb2 import Document
from wenliu_services.dedup.servicer import DedupServicer
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.stage import DedupStage
from wenliu_services.dedup.state import Sketches
from wenliu_services.dedup.table import SketchTable

# Well within the time for which Redis keeps changes, so that an idle replica never loads it all.
CATCH_UP_SECONDS = 5.0


def build(context: Context) -> Service:
    sketches = Sketches(context.store)
    servicer = DedupServicer(sketches, context.peers)

    table, sample = SketchTable(), sketch_documents(Batch.of([Document(text="文流")]))
    table.assign([""], sample, [False])
    table.nearest(sample[0], 0.5, 1)
    servicer.compare_texts(CompareTextsRequest(first="文流", second="文流 2"))

    def keep_up() -> None:
        sketches.catch_up()
        while not context.stopping.wait(CATCH_UP_SECONDS):
            sketches.catch_up()

    return Service(DedupStage(sketches), {"Dedup": servicer}, [keep_up])
