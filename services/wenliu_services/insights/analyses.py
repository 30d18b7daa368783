"""The RPCs that analyse the documents of one query or period."""

from itertools import islice
from math import isqrt

from wenliu.core.models.files import load_shipped
from wenliu.nlp.segmenter.phrases import stored_phrases
from wenliu.v1 import insights_pb2 as pb
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.corpus import headline_of
from wenliu_services.insights.limits import checked_limit
from wenliu_services.insights.new_words import propose_words
from wenliu_services.insights.response_cache import ResponseCache
from wenliu_services.insights.scope import Scope
from wenliu_services.insights.trends import compare, find_trends

# How much is read, in characters.
TOPIC_CHARACTERS = NEW_WORD_CHARACTERS = 5_000_000
DEFAULT_TOPICS, EXAMPLES = 12, 5


class Analyses:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._cached = ResponseCache(archive).answer

    def list_trends(self, request: pb.ListTrendsRequest) -> pb.ListTrendsResponse:
        return self._cached(self._trends, request)

    def compare_queries(self, request: pb.CompareQueriesRequest) -> pb.CompareQueriesResponse:
        return self._cached(self._comparison, request)

    def list_topics(self, request: pb.ListTopicsRequest) -> pb.ListTopicsResponse:
        return self._cached(self._topics, request)

    def propose_words(self, request: pb.ProposeWordsRequest) -> pb.ProposeWordsResponse:
        return self._cached(self._new_words, request)

    def _trends(self, request: pb.ListTrendsRequest) -> pb.ListTrendsResponse:
        return find_trends(self._archive, Scope.of(request), checked_limit(request.limit, 20))

    def _comparison(self, request: pb.CompareQueriesRequest) -> pb.CompareQueriesResponse:
        first, second = (Scope.of(request, query) for query in (request.first, request.second))
        return compare(self._archive, first, second, checked_limit(request.limit, 20))

    def _topics(self, request: pb.ListTopicsRequest) -> pb.ListTopicsResponse:
        # scikit-learn takes a second and 100 MB to load.
        from wenliu_services.insights.topics import find_topics

        count = checked_limit(request.count, 0, 100)
        scope = Scope.of(request)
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
        scope = Scope.of(request)
        batch = self._archive.read(scope, NEW_WORD_CHARACTERS).batch
        words = self._archive.words
        known = {*stored_phrases(load_shipped("lexicon")), *words.entries(), *words.dismissed()}
        return pb.ProposeWordsResponse(
            words=islice(propose_words(batch, known.__contains__), limit)
        )
