"""What the index knows about each story."""

from wenliu.errors import NotFound
from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import current_stories
from wenliu.v1 import search_pb2 as search
from wenliu.v1 import stories_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.corpus import headline_of
from wenliu_services.insights.limits import checked_limit
from wenliu_services.insights.periods import latest_days
from wenliu_services.insights.response_cache import ResponseCache
from wenliu_services.insights.scope import Scope
from wenliu_services.insights.story_ranking import Reports, top_stories

# With no period, stories are those of the latest days that have this many documents.
LATEST_DOCUMENTS = 500
LISTED = 8  # keywords, entities and sources
HITS = 100


class Stories:
    def __init__(self, archive: Archive, store: Store) -> None:
        self._archive = archive
        self._store = store
        self._cached = ResponseCache(archive).answer

    def list_stories(self, request: pb.ListStoriesRequest) -> pb.ListStoriesResponse:
        return self._cached(self._list, request)

    def _list(self, request: pb.ListStoriesRequest) -> pb.ListStoriesResponse:
        limit, scope = checked_limit(request.limit, 10, 100), Scope.of(request)
        if not (scope.after or scope.before):
            scope = latest_days(self._archive, scope, LATEST_DOCUMENTS)
        stories = (describe(self._archive, one) for one in top_stories(self._archive, scope, limit))
        return pb.ListStoriesResponse(stories=stories, after=scope.after)

    def get_story(self, request: pb.GetStoryRequest) -> pb.GetStoryResponse:
        (story,) = current_stories(self._store, [request.id])
        if not story.isalnum() or not self._archive.total(Scope(f"story:{story}")):
            raise NotFound(f"no story has the id {request.id[:200]!r}")
        reports = Reports(self._archive, story, Scope.of(request))
        page = self._archive.search(
            reports.scope,
            limit=checked_limit(request.limit, HITS),
            sort=search.SORT_OLDEST,
            page_token=request.page_token,
        )
        return pb.GetStoryResponse(
            story=describe(self._archive, reports),
            hits=page.hits,
            next_page_token=page.next_page_token,
        )


def describe(archive: Archive, reports: Reports) -> pb.Story:
    counted = archive.search(
        reports.scope,
        limit=0,
        facets=["entity"],
        facet_limit=LISTED,
        histogram=search.INTERVAL_AUTO,
    )
    sources = reports.found.facets[0].values
    # Capitals sort first, so a lower-case spelling overwrites one from a headline.
    written = sorted(word for hit in reports.hits for word in hit.document.keywords)
    spelled = {word.lower(): word for word in written}
    story = pb.Story(
        id=reports.story,
        keywords=[spelled[word] for word, _ in reports.keywords.most_common(LISTED)],
        entities=counted.facets[0].values,
        documents=counted.total,
        matches=counted.total,
        all_documents=archive.total(Scope(f"story:{reports.story}")),
        sources=len(sources),
        top_sources=sources[:LISTED],
        timeline=counted.histogram,
        interval=counted.interval,
        query=reports.scope.as_query(),
    )
    for hit in reports.typical[:1]:
        story.headline, story.headline_id = title_of(hit), hit.id
    return story


def title_of(hit: search.Hit) -> str:
    return headline_of(Document(title=hit.title, text=hit.document.text or hit.snippet))
