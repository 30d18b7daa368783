"""Completes the URL records of format 1 as they come up, so that their documents keep their ids."""

from collections.abc import Iterator
from datetime import datetime

from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier import items, obstacles
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.queues import CHUNK, Queues
from wenliu_services.frontier.redirects import MAX_REDIRECTS
from wenliu_services.frontier.sending import stored_document


def is_old(record: StoredUrl) -> bool:
    return bool(record.fetch_time) and not record.format


def complete(context: Context, queues: Queues, source: pb.StoredSource, record: StoredUrl) -> None:
    # There, each target of a redirect has a record of its own, with the role of its origin.
    target = _target(queues, source.id, record)
    if record.role == StoredUrl.SEED:
        record.is_listing = target.state == pb.URL_FETCHED and not target.text_digest
        if record.url != source.settings.url and record.document_id:
            record.role, record.site = StoredUrl.LINK, ""
    if record.role == StoredUrl.ITEM and target.title == record.title:
        record.document_id = record.document_id or target.document_id
    if record.document_id and target.text_digest:
        record.article.SetInParent()
        if document := stored_document(context, source.settings, record.document_id):
            article = obstacles.article_of(document.title, document.text, document.published)
            record.article.CopyFrom(article)
            record.article.salt = source.salt


def known_items(
    queues: Queues, source_id: str, listed: list[StoredUrl], feed_url: str
) -> Iterator[StoredUrl]:
    """The items that a feed had. There, one with no link has no record, but only a document."""
    own = SourceKeys.of(source_id)
    for _, stored in queues.store.hscan_iter(own.urls, count=CHUNK):
        record = StoredUrl.FromString(stored)
        if record.role == StoredUrl.ITEM and not record.redirects:
            record.link = record.link or record.url
            yield items.remembered(record)
    for item in listed:
        if not item.link:
            urls = [items.unlinked_url(feed_url, time, item) for time in _readings(item.published)]
            held = queues.store.hmget(own.documents, list(map(fingerprint, urls)))
            if url := next((url for url, entry in zip(urls, held, strict=True) if entry), None):
                known = items.remembered(item)
                known.url = url
                yield known


def _readings(published: str) -> list[str]:
    """The id holds the time as it was read then, perhaps without its zone or its clock."""
    if not published:
        return [""]
    clocks = (published[:19], f"{datetime.fromisoformat(published).date()}T00:00:00")
    zones = (published[-6:], "+00:00", "+08:00")
    return [published, *(clock + zone for clock in clocks for zone in zones), ""]


def _target(queues: Queues, source_id: str, record: StoredUrl) -> StoredUrl:
    for _ in range(MAX_REDIRECTS):
        if record.state == pb.URL_REDIRECTED:
            [found] = queues.records(source_id, [fingerprint(record.reason.removeprefix("to "))])
            record = found or record
    return record
