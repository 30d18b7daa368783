"""Queues the URLs of a fetch round that are new, or that a listing says have changed."""

from itertools import islice

from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.links import MAX_LINK_TEXT
from wenliu_services.frontier import keys, policy, traps
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.queues import CHUNK, Queues, Transaction
from wenliu_services.frontier.results import FetchResult

# What a feed says of an item.
LISTED_FIELDS = ("link", "title", "summary", "published", "updated", "shared")


def discover(queues: Queues, source: pb.StoredSource, results: list[FetchResult]) -> set[str]:
    """Returns the URLs that gave any."""
    referrers = {link: result for result in reversed(results) for link in reversed(result.links)}
    referrers = {
        url: result
        for url, result in referrers.items()
        if policy.may_fetch(source.settings, url, StoredUrl.LINK, result.record.site)
        and not traps.is_growing_path(url)
    }
    entries = {entry.url: entry for result in results for entry in result.entries}
    referrers |= {entry.url: result for result in results for entry in result.entries}
    records_key, productive, remaining = SourceKeys.of(source.id).urls, set(), iter(referrers)
    while urls := list(islice(remaining, CHUNK)):
        url_hashes = list(map(fingerprint, urls))
        transaction, queued = Transaction().add("EXISTS", keys.SOURCES, source.id), {}
        known_records = queues.records(source.id, url_hashes)
        for url, url_hash, known in zip(urls, url_hashes, known_records, strict=True):
            entry, referrer = entries.get(url), referrers[url]
            if known is None:
                record = entry or linked_from(referrer, url)
                transaction.add("HSETNX", records_key, url_hash, record.SerializeToString())
            elif entry and not entry.redirects and _update(known, entry):
                record = known
                transaction.add("HSET", records_key, url_hash, record.SerializeToString())
                # A link that was only signed anew is kept for the next visit.
                if entry.role == StoredUrl.ITEM and not entry.changed:
                    continue
            else:
                is_circle = known.reason == f"to {referrer.record.url}"
                if is_circle and referrer.state == known.state == pb.URL_REDIRECTED:
                    referrer.state, referrer.reason = pb.URL_FAILED, "it redirects in a circle"
                continue
            queued[url_hash] = record
            productive.add(referrer.record.url)
        if queued:
            queues.enqueue(transaction, source.id, queued)
        if queued or entries:
            queues.apply(transaction)
    return productive


def _update(known: StoredUrl, entry: StoredUrl) -> bool:
    """Copies what has changed, and returns whether anything has."""
    if entry.role != StoredUrl.ITEM:
        is_updated = entry.updated not in ("", known.updated)
        known.updated = entry.updated
        return is_updated
    if not entry.changed and entry.link == known.link:
        return False
    for name in LISTED_FIELDS if entry.changed else ["link"]:
        setattr(known, name, getattr(entry, name))
    if entry.changed:
        known.etag = known.last_modified = ""
    return True


def linked_from(result: FetchResult, url: str) -> StoredUrl:
    parent = result.record
    record = StoredUrl(
        url=url,
        role=StoredUrl.LINK,
        depth=parent.depth + 1,
        site=parent.site,
        fruitful_depth=parent.fruitful_depth,
        parent_shape=traps.shape_of(parent.url),
        backlog=parent.backlog,
    )
    if url in result.labels:
        record.MergeFrom(result.labels[url])
    elif url in result.link_texts:
        record.link_text = " ".join(result.link_texts[url].split())[:MAX_LINK_TEXT]
    return record
