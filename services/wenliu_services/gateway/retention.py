"""Deletes documents by age."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from wenliu.engine.index.stored import read_stored
from wenliu.runtime.service import Context
from wenliu.runtime.settings import FromEnvironment
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import ExportRequest, ExportResponse
from wenliu_services.gateway.receipts import Receipts


class RetentionSettings(FromEnvironment):
    # By `published`, or else by the time of ingest. Without it, documents stay for good.
    retention_days: float | None = Field(default=None, gt=0, le=36500)
    retention_check_seconds: float = Field(default=600, gt=0)


def enforce_retention(context: Context, receipts: Receipts, settings: RetentionSettings) -> None:
    while settings.retention_days and not context.stopping.wait(settings.retention_check_seconds):
        limit = datetime.now(UTC).replace(microsecond=0) - timedelta(days=settings.retention_days)
        request = ExportRequest(filter=f'before:"{limit.isoformat()}"')
        for page in context.peers.stream(request, ExportResponse):
            stored = read_stored(
                context.store, context.partitions, [one.id for one in page.documents]
            )
            deletes = [_delete(write) for write in stored if _time(write.document) < limit]
            receipts.wait_for(context.intake.resubmit(deletes))


def _time(document: Document) -> datetime:
    return datetime.fromisoformat(document.published or document.ingested)


def _delete(stored: Write) -> Write:
    """Versioned just above the expired write, so that a concurrent update survives."""
    return Write(document=Document(id=stored.document.id), delete=True, version=stored.version + 1)
