"""The answers that come from models of the whole corpus.

A model may be older than the index, so whatever it offers is first looked up there.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from wenliu.engine.query.syntax import check_length
from wenliu.errors import InvalidInput
from wenliu.v1 import insights_pb2 as pb
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.cached_model import CachedModel
from wenliu_services.insights.completions import completions
from wenliu_services.insights.corrections import corrections
from wenliu_services.insights.limits import checked_limit
from wenliu_services.insights.related import WordVectors, check_gensim
from wenliu_services.insights.scope import Scope
from wenliu_services.insights.vocabulary import Vocabulary

MODEL_CHARACTERS = 8_000_000
# A longer query gets no suggestions.
MAX_QUERY_LENGTH = 100
# A query that finds something is corrected only by a likelier one that finds this many times more.
MIN_HITS_RATIO = 10
# For a query with no hits, the log odds that a correction needs, and the most that others may fall
# below the best.
MIN_ODDS, MAX_SCORE_GAP = -12.0, 4.0


class Suggestions:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._vocabulary = CachedModel(
            archive, lambda: Vocabulary(archive.read(Scope(), MODEL_CHARACTERS))
        )
        self._vectors = CachedModel(
            archive, lambda: WordVectors(archive.read(Scope(), MODEL_CHARACTERS))
        )

    def complete_query(self, request: pb.CompleteQueryRequest) -> pb.CompleteQueryResponse:
        limit = checked_limit(request.limit, 8)
        if not _is_short(request.query):
            return pb.CompleteQueryResponse()
        candidates = completions(self._vocabulary.current(), request.query, 2 * limit)
        found = self._with_hits(candidates, self._scope(request), 1)
        return pb.CompleteQueryResponse(suggestions=islice(found, limit))

    def correct_query(self, request: pb.CorrectQueryRequest) -> pb.CorrectQueryResponse:
        limit = checked_limit(request.limit, 3)
        if not _is_short(request.query):
            return pb.CorrectQueryResponse()
        scope = self._scope(request)
        total = self._total(scope._replace(query=request.query))
        odds = dict(corrections(self._vocabulary.current(), request.query))
        likely = [query for query in odds if odds[query] > (0 if total else MIN_ODDS)]
        found = list(islice(self._with_hits(likely, scope, max(MIN_HITS_RATIO * total, 1)), limit))
        close = (one for one in found if odds[one.query] > odds[found[0].query] - MAX_SCORE_GAP)
        return pb.CorrectQueryResponse(suggestions=close)

    def list_related_words(
        self, request: pb.ListRelatedWordsRequest
    ) -> pb.ListRelatedWordsResponse:
        limit = checked_limit(request.limit, 10)
        check_gensim()
        if not _is_short(request.word):
            return pb.ListRelatedWordsResponse()
        near = self._vectors.current().nearest(request.word, 2 * limit)
        present = (
            pb.RelatedWord(word=w, similarity=s) for w, s in near if self._total(Scope(f'"{w}"'))
        )
        return pb.ListRelatedWordsResponse(words=islice(present, limit))

    def _scope(self, request: pb.CompleteQueryRequest | pb.CorrectQueryRequest) -> Scope:
        """Raises if the filter is wrong, which `_total` would take for an unfinished query."""
        scope = Scope(filter=request.filter, time_zone=request.time_zone)
        if scope != Scope():
            self._archive.total(scope)
        return scope

    def _with_hits(
        self, queries: Iterable[str], scope: Scope, min_hits: int
    ) -> Iterator[pb.Suggestion]:
        for query in queries:
            if (total := self._total(scope._replace(query=query))) >= min_hits:
                yield pb.Suggestion(query=query, total=total)

    def _total(self, scope: Scope) -> int:
        # What is being typed may not be a query yet.
        with suppress(InvalidInput):
            return self._archive.total(scope)
        return 0


def _is_short(query: str) -> bool:
    check_length(query)
    return bool(query.strip()) and len(query) <= MAX_QUERY_LENGTH
