"""Ranks a period's stories by how new and how widely reported they are in it."""

from collections import Counter
from functools import cached_property

from wenliu.v1.search_pb2 import Hit, SearchResponse
from wenliu_services.insights.archive import MAX_HITS, Archive
from wenliu_services.insights.periods import latest_days, past_of
from wenliu_services.insights.scope import Scope, quoted

# So many of the largest stories are ranked, or three times as many as are wanted.
CANDIDATES = 60
# A story is judged and described from so many of its documents.
SAMPLED_DOCUMENTS = 30
PAST_DAYS = 28
# What is left of a story's rank if its subject is no commoner than in the past.
MIN_NOVELTY = 0.05


class Reports:
    """A story's documents within a scope."""

    def __init__(self, archive: Archive, story: str, scope: Scope) -> None:
        self.story = story
        self.scope = scope.narrowed(f"story:{story}")
        self.found: SearchResponse = archive.search(
            self.scope, limit=SAMPLED_DOCUMENTS, facets=["source"], facet_limit=MAX_HITS
        )
        self.hits = list(self.found.hits)

    @cached_property
    def keywords(self) -> Counter[str]:
        """In lower case, each with the number of hits that have it."""
        return Counter(word.lower() for hit in self.hits for word in hit.document.keywords)

    @cached_property
    def typical(self) -> list[Hit]:
        """The hits, first those whose titles have most of what the others are about."""

        def typicality(hit: Hit) -> tuple[bool, float]:
            title, own = (hit.title or hit.snippet).lower(), hit.document.keywords
            in_title = sum(uses - 1 for word, uses in self.keywords.items() if word in title)
            shared = sum(self.keywords[word.lower()] - 1 for word in own)
            return not hit.document.spam, in_title + shared / 2

        return sorted(self.hits, key=typicality, reverse=True)

    @property
    def subject(self) -> str:
        """A query for reports like these, at any time."""
        common = self.keywords.most_common(2)
        shared = [word for word, uses in common if 2 * uses >= common[0][1]]
        return " ".join(map(quoted, shared)) or f"story:{self.story}"

    @property
    def reach(self) -> float:
        """Distinct reports that are not spam, and one more for each further source."""
        honest = sum(not hit.document.spam for hit in self.hits)
        sampled = sum(1 + hit.duplicates for hit in self.hits)
        others = max(len(self.found.facets[0].values) - 1, 0)
        return honest * (self.found.total / sampled + others / len(self.hits))

    @property
    def cohesion(self) -> float:
        """The share of the hits that have the commonest name or keyword."""
        names = Counter(one.text.lower() for hit in self.hits for one in hit.document.entities)
        return max((names | self.keywords).values(), default=1) / len(self.hits)


def top_stories(archive: Archive, scope: Scope, limit: int) -> list[Reports]:
    found = archive.search(scope, limit=0, facets=["story"], facet_limit=max(3 * limit, CANDIDATES))
    largest = (Reports(archive, one.value, scope) for facet in found.facets for one in facet.values)
    stories = [story for story in largest if story.hits]
    novelties = _novelties(archive, scope.everything(), [story.subject for story in stories])
    ranks = [one.reach * one.cohesion * new for one, new in zip(stories, novelties, strict=True)]
    return [stories[at] for at in sorted(range(len(ranks)), key=lambda at: -ranks[at])[:limit]]


def _novelties(archive: Archive, period: Scope, subjects: list[str]) -> list[float]:
    """The share of each subject's documents that its share of the past would not predict."""
    past = latest_days(archive, past_of(period), 1, PAST_DAYS) if period.after else period
    if not past.before or not period.after or not (past_size := archive.total(past)):
        return [1.0] * len(subjects)
    growth = archive.total(period) / past_size
    counts = zip(archive.counts(period, subjects), archive.counts(past, subjects), strict=True)
    return [max(1 - growth * before / max(now, 1), MIN_NOVELTY) for now, before in counts]
