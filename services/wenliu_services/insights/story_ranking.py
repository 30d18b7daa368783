"""Ranks a period's stories by how new and how widely reported they are in it."""

from collections import Counter
from datetime import UTC
from functools import cached_property
from math import sqrt
from statistics import fmean

from wenliu.v1.search_pb2 import Hit, SearchResponse
from wenliu_services.insights.archive import MAX_HITS, Archive
from wenliu_services.insights.periods import latest_days, past_of
from wenliu_services.insights.scope import Scope, quoted, time_of

# So many of the largest stories are ranked, or three times as many as are wanted.
CANDIDATES = 60
# A story is judged and described from so many of its documents.
SAMPLED_DOCUMENTS = 30
# Its novelty is that of so many keywords, against so many days.
SUBJECTS, PAST_DAYS = 5, 28
# A past needs so many documents, or as many as the period.
PAST_DOCUMENTS = 2000
# The novelty of a keyword that is no commoner than in the past.
MIN_NOVELTY = 0.2
# A keyword in only a few documents may be new by chance.
PRIOR_DOCUMENTS = 3
# A story's rank is halved if this share of its text is digits, as in prices and results.
HALF_DIGITS = 0.06
# What is left for each higher story with the same first keyword.
REPEAT_DISCOUNT = 0.5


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

    @cached_property
    def subjects(self) -> dict[str, int]:
        """Queries for what it is about, each with its weight."""
        common = self.keywords.most_common(SUBJECTS)
        return {quoted(word): uses for word, uses in common} or {f"story:{self.story}": 1}

    @property
    def reach(self) -> float:
        """Distinct reports that are not spam, and one more for each further source."""
        honest = sum(not hit.document.spam for hit in self.hits)
        sampled = sum(1 + hit.duplicates for hit in self.hits)
        others = max(len(self.found.facets[0].values) - 1, 0)
        return honest * (self.found.total / sampled + others / len(self.hits))

    @property
    def burst(self) -> float:
        """The share of the hits in its busiest two days. Routine reports come evenly."""
        days = Counter(time_of(hit.document, UTC).toordinal() for hit in self.hits)
        return max(days[day] + days[day + 1] for day in days) / len(self.hits)

    @property
    def cohesion(self) -> float:
        """The share of the hits that have the commonest name or keyword."""
        names = Counter(one.text.lower() for hit in self.hits for one in hit.document.entities)
        return max((names | self.keywords).values(), default=1) / len(self.hits)

    @property
    def newsworthiness(self) -> float:
        """High for one sudden happening, higher for a bad one, and low for tables of figures."""
        text = "".join(hit.snippet for hit in self.hits)
        digits = sum(map(str.isdigit, text)) / max(len(text), 1)
        negative = fmean(hit.document.sentiment == "negative" for hit in self.hits)
        return self.cohesion * sqrt(self.burst) * (1 + negative) / (1 + (digits / HALF_DIGITS) ** 2)


def top_stories(archive: Archive, scope: Scope, limit: int) -> list[Reports]:
    found = archive.search(scope, limit=0, facets=["story"], facet_limit=max(3 * limit, CANDIDATES))
    largest = (Reports(archive, one.value, scope) for facet in found.facets for one in facet.values)
    stories = [story for story in largest if story.hits]
    subjects = list({subject for story in stories for subject in story.subjects})
    novelties = dict(zip(subjects, _novelties(archive, scope.everything(), subjects), strict=True))
    ranks: dict[Reports, float] = {}
    for story in stories:
        novelty = fmean([novelties[one] for one in story.subjects], story.subjects.values())
        ranks[story] = story.reach * story.newsworthiness * novelty**2
    repeats = Counter[str]()
    for story in sorted(stories, key=ranks.__getitem__, reverse=True):
        subject = next(iter(story.subjects))
        ranks[story] *= REPEAT_DISCOUNT ** repeats[subject]
        repeats[subject] += 1
    return sorted(stories, key=ranks.__getitem__, reverse=True)[:limit]


def _novelties(archive: Archive, period: Scope, subjects: list[str]) -> list[float]:
    """The share of each subject's documents that its share of the past would not predict."""
    size, counts = archive.total(period), archive.counts(period, subjects)
    past = latest_days(archive, past_of(period), 1, PAST_DAYS)
    if period.after and (usual_size := archive.total(past)) >= min(size, PAST_DOCUMENTS):
        usual = archive.counts(past, subjects)
    else:
        # The collection has barely begun, so all its other documents stand in for the past.
        usual_size, overall = archive.total(Scope()) - size, archive.counts(Scope(), subjects)
        usual = [everywhere - now for everywhere, now in zip(overall, counts, strict=True)]
    growth = size / max(usual_size, 1)
    return [
        max((now - growth * before) / (now + PRIOR_DOCUMENTS), MIN_NOVELTY)
        for now, before in zip(counts, usual, strict=True)
    ]
