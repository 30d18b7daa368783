"""Ranks a period's stories by how new and how widely reported they are in it."""

import re
from collections import Counter
from datetime import UTC
from functools import cached_property
from math import sqrt
from statistics import fmean

from wenliu.v1.search_pb2 import Hit, SearchResponse
from wenliu_services.insights.archive import MAX_HITS, Archive
from wenliu_services.insights.periods import DAY, latest_days, moment_of, past_of
from wenliu_services.insights.scope import Scope, quoted, time_of

# So many of the largest stories are read, or three times as many as are wanted. The better half
# of them are compared with the past.
CANDIDATES = 120
# A story is judged and described from so many of its documents.
SAMPLED_DOCUMENTS = 30
# Its novelty is that of so many keywords, against so many days.
SUBJECTS, PAST_DAYS = 5, 28
# A past needs so many documents, or as many as the period.
PAST_DOCUMENTS = 2000
# The novelty of keywords that are no commoner than in the past.
MIN_NOVELTY = 0.1
# Keywords in only a few documents may be new by chance.
PRIOR_DOCUMENTS = 3
# A story's rank is halved if this share of its text is digits and the gaps between columns.
HALF_FIGURES = 0.06
_FIGURES = re.compile(r"\d|(?<=\S)[ \t]{2,}")
# News says who and where: its opening has a name in so many characters. Market reports have few.
CHARACTERS_A_NAME = 60
# A story gets most of its reports within this share of the period. One that broke later has had
# less time, and its reach is projected, by at most this factor.
LIFE_SHARE, MAX_PROJECTION = 1 / 3, 3
# What is left for each higher story whose first keyword is among its own.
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
    def subjects(self) -> list[str]:
        """Its commonest keywords: those that several hits have, if there are any."""
        common = self.keywords.most_common(SUBJECTS)
        return [word for word, uses in common if uses > 1] or [word for word, _ in common]

    @cached_property
    def queries(self) -> list[str]:
        """Its first subject with each other one. Ecuador is no news, but with a quake it is."""
        first, *others = [*map(quoted, self.subjects)] or [f"story:{self.story}"]
        return [f"{first} {other}" for other in others] or [first]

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
        """Low unless the hits share a name or keyword, and more keywords than that one."""
        names = Counter(one.text.lower() for hit in self.hits for one in hit.document.entities)
        commonest = max((names | self.keywords).values(), default=1)
        # Half a use is added, since a lone report has no other to agree with.
        repeats = 0.5 + sum(uses - 1 for _, uses in self.keywords.most_common(SUBJECTS)[1:])
        return commonest / len(self.hits) * sqrt(repeats / (SUBJECTS - 1) / len(self.hits))

    @property
    def prose(self) -> float:
        """Low for routine reports, which have many figures and few names."""
        text = "".join(hit.snippet for hit in self.hits)
        figures = sum(map(len, _FIGURES.findall(text))) / max(len(text), 1)
        sizes = ((len(hit.document.entities), len(hit.snippet)) for hit in self.hits)
        named = fmean(min((n + 0.5) / (size / CHARACTERS_A_NAME + 0.5), 1) for n, size in sizes)
        return named**2 / (1 + (figures / HALF_FIGURES) ** 2)

    @property
    def newsworthiness(self) -> float:
        """High for one sudden happening, and up to eight times as high for a bad one."""
        # A neutral report is added, or any one grim headline would lead.
        negative = fmean([0, *(max(-hit.document.sentiment_score, 0) for hit in self.hits)])
        return self.cohesion * sqrt(self.burst) * self.prose * (1 + negative) ** 3


def top_stories(archive: Archive, scope: Scope, limit: int) -> list[Reports]:
    read = max(3 * limit, CANDIDATES)
    found = archive.search(scope, limit=0, facets=["story"], facet_limit=read)
    largest = (Reports(archive, one.value, scope) for facet in found.facets for one in facet.values)
    stories = [story for story in largest if story.hits]
    ranks = {
        story: story.reach * projection * story.newsworthiness
        for story, projection in zip(stories, _projections(archive, scope, stories), strict=True)
    }
    stories = _best_first(stories, ranks)[: read // 2]
    queries = list({query for story in stories for query in story.queries})
    novelties = dict(zip(queries, _novelties(archive, scope.everything(), queries), strict=True))
    for story in stories:
        ranks[story] *= fmean(novelties[query] for query in story.queries)
    told = Counter[str]()
    for story in _best_first(stories, ranks):
        ranks[story] *= REPEAT_DISCOUNT ** sum(told[subject] for subject in story.subjects)
        told.update(story.subjects[:1])
    return _best_first(stories, ranks)[:limit]


def _best_first(stories: list[Reports], ranks: dict[Reports, float]) -> list[Reports]:
    return sorted(stories, key=ranks.__getitem__, reverse=True)


def _projections(archive: Archive, scope: Scope, stories: list[Reports]) -> list[float]:
    """Time is measured in the period's documents, as little is published at night or on Sunday."""
    starts = (min(time_of(hit.document, UTC) for hit in story.hits) for story in stories)
    period = scope.everything()
    since = archive.counts(period, [f"after:{quoted(start.isoformat())}" for start in starts])
    life = LIFE_SHARE * archive.total(period)
    return [min(max(life / max(documents, 1), 1), MAX_PROJECTION) for documents in since]


def _novelties(archive: Archive, period: Scope, queries: list[str]) -> list[float]:
    """The share of each query's documents that its share of the past would not predict."""
    size, counts = archive.total(period), archive.counts(period, queries)
    past = latest_days(archive, past_of(period), 1, PAST_DAYS)
    if period.after and (usual_size := archive.total(past)) >= min(size, PAST_DOCUMENTS):
        usual = archive.counts(past, queries)
    else:
        # The collection has barely begun, so its later documents stand in too. Not those of the
        # next weeks, in which a story that goes on would make itself look old.
        others = [past_of(period)] if period.after else []
        if period.before:
            end = moment_of(period.before, archive.zone(period)) + PAST_DAYS * DAY
            others.append(period._replace(after=end.isoformat(), before=""))
        usual_size = sum(map(archive.total, others))
        rows = [archive.counts(other, queries) for other in others]
        usual = [sum(row[at] for row in rows) for at in range(len(queries))]
    growth = size / max(usual_size, 1)
    return [
        max((now - growth * before) / (now + PRIOR_DOCUMENTS), MIN_NOVELTY)
        for now, before in zip(counts, usual, strict=True)
    ]
