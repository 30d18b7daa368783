"""Finds walls of any wording: one short, undated text that comes in place of several articles."""

import re
import struct
from collections import defaultdict
from typing import NamedTuple

import xxhash

from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.pages import Page
from wenliu.web.walls import MAX_WALL_SIZE, Wall, is_index
from wenliu_services.frontier import obstacles, policy
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.queues import Queues, Transaction
from wenliu_services.frontier.results import FetchResult

MIN_REPEATS = 3

# Request ids, addresses and times of day, which a wall prints anew at each visit.
_CODES = re.compile(r"\b(?=[a-f-]*\d)[\da-f-]{12,}\b|\d+(?:[.:][\da-f]+){2,}", re.ASCII | re.I)
_NAME = re.compile(r"([^/]*?)(?:/(?:index|default))?(?:\.\w+)?/?$")
_IDS = re.compile(r"(?<=[?&])(?:\w*id|p|sn)=[^&]*|(?<=/)\d+(?=/)", re.IGNORECASE)


class _Sighting(NamedTuple):
    # Equal for the URLs of one article, such as /a, /a.html and /print/a?from=rss.
    article: int
    url_hash: bytes
    text_digest: int


_PACKED = struct.Struct("<Q16sQ")
_FIRST_PAGE = b"first"


def notice_digest(record: StoredUrl, page: Page, wall: Wall | None) -> bytes:
    """Empty unless the page could be a wall."""
    limit = MAX_WALL_SIZE if wall else obstacles.SHORT_PAGE_SIZE
    if page.published or page.selected or len(page.text.encode()) > limit:
        return b""
    is_named = obstacles.is_like_title(record.title or record.link_text, page.title)
    if is_named or record.shared or is_index(page):
        return b""
    words = _CODES.sub("", f"{page.title}\n{page.text}")
    # With the host, so that the lease on it covers every URL that gave the text.
    site = policy.site_of(policy.fetch_url(record))
    return xxhash.xxh3_64_digest(f"{site} {len(page.links)} {words}".encode())


def refuse_repeats(
    queues: Queues, source_id: str, results: list[FetchResult], transaction: Transaction
) -> list[FetchResult]:
    """Fails the results that are walls. Returns those that take back walls of earlier rounds."""
    groups: dict[bytes, list[FetchResult]] = defaultdict(list)
    for result in results:
        if result.notice and result.article:
            groups[result.notice].append(result)
    if not groups:
        return []
    key, earlier = SourceKeys.of(source_id).notices, []
    for (digest, group), stored in zip(
        groups.items(), queues.store.hmget(key, list(groups)), strict=True
    ):
        # Some sites answer every unknown path with their first page, which is no wall.
        if stored == _FIRST_PAGE or any(_is_first_page(one.record) for one in group):
            transaction.add("HSET", key, digest, _FIRST_PAGE)
            continue
        before = [_Sighting(*one) for one in _PACKED.iter_unpack(stored or b"")]
        seen = list({one.article: one for one in [*before, *map(_sighting, group)]}.values())
        if len(before) < MIN_REPEATS:
            packed = b"".join(_PACKED.pack(*one) for one in seen[:MIN_REPEATS])
            transaction.add("HSET", key, digest, packed)
        if len(seen) >= MIN_REPEATS:
            title = group[0].article.title if group[0].article else ""
            reason = f'it shows "{(title or group[0].documents[0].text)[:60]}", as other URLs do'
            if len(before) < MIN_REPEATS:
                earlier += _taken_earlier(queues, source_id, before, results, reason)
            for result in group:
                _refuse(result, reason, _sighting(result).text_digest)
    return earlier


def _is_first_page(record: StoredUrl) -> bool:
    return record.role == StoredUrl.SEED or policy.is_home(record.url)


def _sighting(result: FetchResult) -> _Sighting:
    url = result.record.url
    name = f"{_NAME.findall(url.partition('?')[0])[0]} {_IDS.findall(url)}"
    text_digest = result.digests.exact if result.digests else 0
    return _Sighting(xxhash.xxh3_64_intdigest(name.encode()), fingerprint(url), text_digest)


def _taken_earlier(
    queues: Queues,
    source_id: str,
    sightings: list[_Sighting],
    results: list[FetchResult],
    reason: str,
) -> list[FetchResult]:
    current = {result.record.url: result for result in results}
    records = queues.records(source_id, [one.url_hash for one in sightings])
    found = []
    for sighting, record in zip(sightings, records, strict=True):
        if record and record.text_digest == sighting.text_digest and record.url not in current:
            found.append(result := FetchResult(record, pb.URL_FAILED))
            _refuse(result, reason, sighting.text_digest)
    return found


def _refuse(result: FetchResult, reason: str, text_digest: int) -> None:
    record = result.record
    result.state, result.reason, result.blocked = pb.URL_FAILED, reason, True
    result.documents, result.entries, result.parts = [], [], []
    result.article, result.validators, result.moved = None, None, False
    if record.text_digest == text_digest and record.HasField("article"):
        result.stored_wall = True
        record.ClearField("article")
