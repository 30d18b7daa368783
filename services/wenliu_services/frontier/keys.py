"""The frontier's keys. All have one tag, so that a visit is recorded in one step."""

from typing import NamedTuple

import xxhash

from wenliu.storage.connection import key

TAG = "frontier"

# Source id to StoredSource.
SOURCES = key(TAG, "sources")
# Each host with work, by the Redis time in ms from which it may be leased.
HOSTS = key(TAG, "hosts")
# Host to the token of its lease.
LEASES = key(TAG, "leases")
# Host to how often in a row it has been in trouble.
TROUBLES = key(TAG, "troubles")
# Tickets to be queued again, by Unix time.
REVISITS = key(TAG, "revisits")

_ID_LENGTH = 12


def queue_key(host: str) -> str:
    """Tickets, the lowest score first."""
    return key(TAG, "queue", host)


def robots_key(origin: str) -> str:
    return key(TAG, "robots", origin)


def fingerprint(url: str) -> bytes:
    return xxhash.xxh3_128_digest(url.encode())


def source_id(url: str) -> str:
    return fingerprint(url).hex()[:_ID_LENGTH]


def make_ticket(source: str, url_print: bytes) -> bytes:
    """What stands for one source's URL in a queue."""
    return source.encode() + url_print


def split_ticket(ticket: bytes) -> tuple[str, bytes]:
    return ticket[:_ID_LENGTH].decode(), ticket[_ID_LENGTH:]


class SourceKeys(NamedTuple):
    # Fingerprint to StoredUrl, for every URL that the source has seen.
    urls: str
    # The fingerprints that await a visit.
    pending: str
    # The fingerprint of a document's id to its digest and the fingerprint of the URL that gave it.
    documents: str
    # Host to the new pages that its current turn may take, under `max_pages`.
    claims: str
    # Digests of texts, and shapes of URLs by the greatest depth that led to new text.
    texts: str
    shapes: str
    # Counters and errors.
    health: str
    # Partitions, by the last origin sent to each.
    origins: str

    @classmethod
    def of(cls, source: str) -> "SourceKeys":
        return cls(*(key(TAG, "source", source, name) for name in cls._fields))
