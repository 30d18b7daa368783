"""The frontier's Redis keys. They share a hash tag, so that a fetch is recorded atomically."""

from typing import NamedTuple

import xxhash

from wenliu.core.ids import qualified_id
from wenliu.storage.connection import key

TAG = "frontier"

# Source id to StoredSource.
SOURCES = key(TAG, "sources")
# Each host with work, by the Redis time in ms from which it may be leased.
HOSTS = key(TAG, "hosts")
# Host to the token of its lease.
LEASES = key(TAG, "leases")
# Host to its number of consecutive failures.
HOST_FAILURES = key(TAG, "troubles")
# Queue members to be queued again, scored by Unix time.
REVISITS = key(TAG, "revisits")

_ID_LENGTH = 12


def queue_key(host: str) -> str:
    """A sorted set of queue members, fetched lowest score first."""
    return key(TAG, "queue", host)


def robots_key(origin: str) -> str:
    return key(TAG, "robots", origin)


def times_key(collection: str) -> str:
    """The fingerprint of a document's id to the best StoredTime that any listing gave for it."""
    return key(TAG, "times", collection)


def fingerprint(url: str) -> bytes:
    return xxhash.xxh3_128_digest(url.encode())


def source_id(url: str, collection: str) -> str:
    return fingerprint(qualified_id(collection, url)).hex()[:_ID_LENGTH]


def queue_member(source: str, url_hash: bytes) -> bytes:
    """A URL's member in a host queue: the source id, then the URL's fingerprint."""
    return source.encode() + url_hash


def split_member(member: bytes) -> tuple[str, bytes]:
    return member[:_ID_LENGTH].decode(), member[_ID_LENGTH:]


class SourceKeys(NamedTuple):
    # Fingerprint to StoredUrl, for every URL that the source has seen.
    urls: str
    # The fingerprints of URLs that are waiting to be fetched.
    pending: str
    # The fingerprint of a document's id to its digests and that of the URL that gave it.
    documents: str
    # Host to the new pages reserved for its current fetch round, under `max_pages`.
    claims: str
    # Digests of texts, and shapes of URLs by the greatest depth that led to new text.
    texts: str
    shapes: str
    # Counters and errors.
    health: str
    # Partitions, by the last origin sent to each.
    origins: str
    # The fingerprint of a feed's URL to its StoredItems.
    items: str
    # The fingerprints of URLs that are later pages of an article.
    parts: str
    # The digest of a short, undated text to the first few URLs that gave it.
    notices: str

    @classmethod
    def of(cls, source: str) -> "SourceKeys":
        return cls(*(key(TAG, "source", source, name) for name in cls._fields))
