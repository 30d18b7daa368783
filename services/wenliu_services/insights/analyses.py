"""The RPCs that analyse the documents of one query or period."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from itertools import islice
from math import isqrt
from typing import Any, TypeVar

from google.protobuf.message import Message
from google.protobuf.text_format import MessageToString

from wenliu.core.models.files import load_shipped
from wenliu.engine.query.relative_times import may_hold_relative
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.phrases import stored_phrases
from wenliu.v1 import insights_pb2 as pb
from wenliu_services.insights.archive import Archive, Scope
from wenliu_services.insights.corpus import headline_of
from wenliu_services.insights.divergence import Terms, distinctive_terms, rising_terms
from wenliu_services.insights.limits import checked_limit
from wenliu_services.insights.new_words import propose_words

Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response")

# How much is read, in characters.
SIDE_CHARACTERS = 3_000_000
TOPIC_CHARACTERS = NEW_WORD_CHARACTERS = 5_000_000
# By default a window is the latest days that have so many documents, or a tenth of all.
WINDOW_DOCUMENTS = 50
PAST_DOCUMENTS, PAST_DAYS = 500, 14
DEFAULT_TOPICS, EXAMPLES = 12, 5
CACHE_SIZE = 32
# An answer about a period such as the last 24h is reused for at most this long.
RELATIVE_SECONDS = 10


class Analyses:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        # One at a time, so that they never take more than one core from the stream.
        self._compute_lock = threading.Lock()
        # An LRU cache of one-element lists, each empty until its answer has been computed.
        self._cache: Callable[[Hashable], list[Any]] = lru_cache(CACHE_SIZE)(lambda _: [])

    def list_trends(self, request: pb.ListTrendsRequest) -> pb.ListTrendsResponse:
        return self._cached(self._trends, request)

    def compare_queries(self, request: pb.CompareQueriesRequest) -> pb.CompareQueriesResponse:
        return self._cached(self._comparison, request)

    def list_topics(self, request: pb.ListTopicsRequest) -> pb.ListTopicsResponse:
        return self._cached(self._topics, request)

    def propose_words(self, request: pb.ProposeWordsRequest) -> pb.ProposeWordsResponse:
        return self._cached(self._new_words, request)

    def _cached(self, compute: Callable[[Request], Response], request: Request) -> Response:
        """Compute a response, or reuse one while the index, dictionary and synonyms stand."""
        written = MessageToString(request, as_utf8=True)
        period = may_hold_relative(written) and time.time() // RELATIVE_SECONDS
        state = self._archive.revision(), self._archive.synonyms(), period
        cached: list[Response] = self._cache((request.DESCRIPTOR.name, written, state))
        if not cached:
            with self._compute_lock:
                if not cached:
                    cached.append(compute(request))
        return cached[0]

    def _terms(self, scope: Scope) -> Terms:
        return Terms(self._archive.read(scope, SIDE_CHARACTERS))

    def _trends(self, request: pb.ListTrendsRequest) -> pb.ListTrendsResponse:
        limit = checked_limit(request.limit, 20)
        window = Scope(request.query, request.after, request.before, request.time_zone)
        if not window.after:
            window = self._latest_window(window)
        past = self._archive.latest_days(_past_of(window), PAST_DOCUMENTS, PAST_DAYS)
        now, before = self._terms(window), self._terms(past)
        risen = rising_terms(now, before, limit)
        return pb.ListTrendsResponse(
            terms=risen.first_terms,
            divergence=risen.divergence,
            after=window.after,
            past_after=past.after,
            documents=now.size,
            past_documents=before.size,
        )

    def _latest_window(self, scope: Scope) -> Scope:
        total = self._archive.total(scope)
        window = self._archive.latest_days(scope, min(WINDOW_DOCUMENTS, total // 10))
        if total < WINDOW_DOCUMENTS or self._archive.total(_past_of(window)):
            return window
        # All documents are from one day, so the newest quarter is compared with the rest.
        times = self._archive.newest_times(scope, total // 4)
        return scope._replace(after=times[-1].isoformat()) if times else window

    def _comparison(self, request: pb.CompareQueriesRequest) -> pb.CompareQueriesResponse:
        limit = checked_limit(request.limit, 20)
        sides = []
        for query in (request.first, request.second):
            sides.append(
                self._terms(Scope(query, request.after, request.before, request.time_zone))
            )
            if not len(sides[-1].hashes):
                raise InvalidInput(f"{query[:200]!r} finds no words to compare")
        difference = distinctive_terms(sides[0], sides[1], limit)
        return pb.CompareQueriesResponse(
            **difference._asdict(), first_documents=sides[0].size, second_documents=sides[1].size
        )

    def _topics(self, request: pb.ListTopicsRequest) -> pb.ListTopicsResponse:
        # scikit-learn takes a second and 100 MB to load.
        from wenliu_services.insights.topics import find_topics

        count = checked_limit(request.count, 0, 100)
        scope = Scope(request.query, request.after, request.before, request.time_zone)
        corpus = self._archive.read(scope, TOPIC_CHARACTERS)
        size = len(corpus.documents)
        response = pb.ListTopicsResponse(documents=size)
        for words, members in find_topics(
            corpus, count or min(isqrt(size // 2) + 1, DEFAULT_TOPICS)
        ):
            topic = response.topics.add(words=words, share=len(members) / size)
            topic.documents = len(members)
            for member in members if request.all_documents else members[:EXAMPLES]:
                document = corpus.documents[member]
                topic.examples.add(id=document.id, title=headline_of(document))
        return response

    def _new_words(self, request: pb.ProposeWordsRequest) -> pb.ProposeWordsResponse:
        limit = checked_limit(request.limit, 20)
        scope = Scope(request.query, request.after, request.before, request.time_zone)
        batch = self._archive.read(scope, NEW_WORD_CHARACTERS).batch
        known = {*stored_phrases(load_shipped("lexicon")), *self._archive.words.entries()}
        return pb.ProposeWordsResponse(
            words=islice(propose_words(batch, known.__contains__), limit)
        )


def _past_of(window: Scope) -> Scope:
    return window._replace(after="", before=window.after)
