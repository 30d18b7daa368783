"""What the index knows about each story."""

from collections import Counter

from wenliu.errors import NotFound
from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import current_stories
from wenliu.v1 import search_pb2 as search
from wenliu.v1 import stories_pb2 as pb
from wenliu_services.insights.archive import MAX_HITS, Archive, Scope
from wenliu_services.insights.corpus import headline_of
from wenliu_services.insights.limits import checked_limit

# With no period, stories are those of the latest days that have this many documents.
LATEST_DOCUMENTS = 500
# The headline and the keywords come from so many of a story's newest documents.
DESCRIBING_DOCUMENTS = 30
LISTED = 8  # keywords, entities and sources
HITS = 100


class Stories:
    def __init__(self, archive: Archive, store: Store) -> None:
        self._archive = archive
        self._store = store

    def list_stories(self, request: pb.ListStoriesRequest) -> pb.ListStoriesResponse:
        limit = checked_limit(request.limit, 10, 100)
        scope = Scope(request.query, request.after, request.before, request.time_zone)
        if not scope.filter:
            scope = self._archive.latest_days(scope, LATEST_DOCUMENTS)
        # More than are wanted, since some may be parts of one story.
        found = self._archive.search(scope, limit=0, facets=["story"], facet_limit=5 * limit)
        parts = [value for facet in found.facets for value in facet.values]
        sizes: Counter[str] = Counter()
        for story, part in zip(self._current(*(p.value for p in parts)), parts, strict=True):
            sizes[story] += part.count
        stories = []
        for story, matches in sizes.most_common(limit):
            if described := self._describe(story, request.time_zone):
                described.matches = matches
                stories.append(described)
        return pb.ListStoriesResponse(stories=stories, after=scope.after)

    def get_story(self, request: pb.GetStoryRequest) -> pb.GetStoryResponse:
        story = (
            self._describe(self._current(request.id)[0], request.time_zone)
            if request.id.isalnum()
            else None
        )
        if not story:
            raise NotFound(f"no story has the id {request.id[:200]!r}")
        found = self._archive.search(_scope(story.id), limit=HITS, sort=search.SORT_OLDEST)
        return pb.GetStoryResponse(story=story, hits=found.hits)

    def _current(self, *stories: str) -> list[str]:
        return current_stories(self._store, stories)

    def _describe(self, story: str, time_zone: str) -> pb.Story | None:
        found = self._archive.search(
            _scope(story)._replace(time_zone=time_zone),
            limit=DESCRIBING_DOCUMENTS,
            sort=search.SORT_NEWEST,
            facets=["entity"],
            facet_limit=LISTED,
            histogram=search.INTERVAL_AUTO,
        )
        if not found.hits:
            return None
        by_source = self._archive.search(
            _scope(story), limit=0, facets=["source"], facet_limit=MAX_HITS
        )
        sources = by_source.facets[0].values
        keywords = [word for hit in found.hits for word in hit.document.keywords]
        uses = Counter(word.lower() for word in keywords)
        # Capitals sort first, so a lower-case spelling overwrites one from a headline.
        spelled = {word.lower(): word for word in sorted(keywords)}
        typical = max(
            found.hits,
            key=lambda hit: sum(uses[word.lower()] for word in hit.document.keywords),
        )
        if not typical.title.strip():
            typical.document.text = typical.snippet
        return pb.Story(
            id=story,
            headline=headline_of(typical.document),
            headline_id=typical.id,
            keywords=[spelled[word] for word, _ in uses.most_common(LISTED)],
            entities=found.facets[0].values,
            documents=found.total,
            sources=len(sources),
            top_sources=sources[:LISTED],
            timeline=found.histogram,
            interval=found.interval,
        )


def _scope(story: str) -> Scope:
    return Scope(f"story:{story}")
