"""Deletes documents by age."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import Field

from wenliu.errors import NotFound
from wenliu.runtime.service import Context
from wenliu.runtime.settings import FromEnvironment
from wenliu.v1.search_pb2 import ExportRequest
from wenliu_services.gateway.deletion import delete_matches
from wenliu_services.gateway.receipts import Receipts


class RetentionSettings(FromEnvironment):
    # By `published`, or else by the time of ingest. Without it, documents stay for good.
    retention_days: float | None = Field(default=None, gt=0, le=36500)
    retention_check_seconds: float = Field(default=600, gt=0)


def enforce_retention(context: Context, receipts: Receipts, settings: RetentionSettings) -> None:
    while settings.retention_days and not context.stopping.wait(settings.retention_check_seconds):
        limit = datetime.now(UTC).replace(microsecond=0) - timedelta(days=settings.retention_days)
        for collection in context.collections.names():
            expired = ExportRequest(filter=f'before:"{limit.isoformat()}"', collection=collection)
            with suppress(NotFound):  # dropped meanwhile
                delete_matches(context, receipts, expired)
