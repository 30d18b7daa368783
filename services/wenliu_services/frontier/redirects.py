"""Redirects. Each step is queued like any URL, so that its own host's rules and delay hold.

A page that has moved for good hands over to a record of its target. Any other record goes along
itself, by its `trail`, and starts from its own URL again at the next visit.
"""

from wenliu.core.urls import canonical_url
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier import policy
from wenliu_services.frontier.results import FetchResult

MAX_REDIRECTS = 10
PERMANENT = (301, 308)
_INHERITED = (
    *("role", "depth", "site", "fruitful_depth", "parent_shape", "backlog"),
    *("updated", "published", "title", "summary", "link_text"),
)


def follow(
    settings: pb.SourceSettings, record: StoredUrl, url: str, permanent: bool
) -> FetchResult:
    if url == policy.fetch_url(record) or record.redirects + len(record.trail) >= MAX_REDIRECTS:
        return FetchResult(record, pb.URL_FAILED, f"it redirects more than {MAX_REDIRECTS} times")
    if url == record.url or url in record.trail:
        return FetchResult(record, pb.URL_FAILED, "it redirects in a circle")
    target = canonical_url(url) or url
    if not policy.may_fetch(settings, target, record.role, record.site):
        state = pb.URL_FAILED if record.document_id else pb.URL_SKIPPED
        return FetchResult(record, state, f"it redirects out of bounds, to {url[:200]}")
    record.temporary |= not permanent
    # A stored article is not given up before its target is known to be no wall.
    if can_hand_over(record) and not record.document_id and target != record.url:
        return hand_over(record, target)
    record.trail.append(url)
    return FetchResult(record, pb.URL_QUEUED, f"to {url}")


def can_hand_over(record: StoredUrl) -> bool:
    return not record.temporary and record.role not in (StoredUrl.SEED, StoredUrl.ITEM)


def hand_over(record: StoredUrl, url: str) -> FetchResult:
    target = StoredUrl(url=url, redirects=record.redirects + 1)
    for name in _INHERITED:
        setattr(target, name, getattr(record, name))
    # An article that has moved is no news.
    target.backlog |= bool(record.document_id)
    return FetchResult(record, pb.URL_REDIRECTED, f"to {url}", entries=[target])
