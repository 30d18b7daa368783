"""Chooses among the times that an article's page, feeds and list pages give for it."""

from wenliu.v1.document_pb2 import Document
from wenliu.v1.frontier_pb2 import StoredTime, StoredUrl

# Who states a time, the least trusted first. Any time of day beats any bare date.
_LIST, _PAGE, _FEED = 1, 2, 3
_WITH_CLOCK = 3


def better_time(record: StoredUrl, on_page: str) -> str:
    return on_page if _rank(on_page, _PAGE) > _listed_rank(record) else record.published


def reconcile(document: Document, record: StoredUrl, source_id: str, held: StoredTime) -> bool:
    """Gives both the document and `held`, which all sources share, the better of their times.

    Returns whether `held` changed. A time that only the page states needs no keeping.
    """
    is_listed = document.published == record.published
    rank = _listed_rank(record) if is_listed else _rank(document.published, _PAGE)
    if record.published and (rank > held.rank or held.source_id == source_id):
        held.published, held.rank, held.source_id = document.published, rank, source_id
        return True
    if held.rank >= max(rank, 1):
        document.published = held.published
    return False


def _listed_rank(record: StoredUrl) -> int:
    return _rank(record.published, _LIST if record.role == StoredUrl.LINK else _FEED)


def _rank(time: str, stated_by: int) -> int:
    return stated_by + _WITH_CLOCK * ("T00:00:00" not in time) if time else 0
