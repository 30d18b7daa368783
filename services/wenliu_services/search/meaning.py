"""A search by meaning across shards. Two rounds settle its weights and its cut-offs for all."""

from functools import lru_cache

import numpy as np

from wenliu.engine.expansion.synonyms import Synonyms, stems_of, synonyms_of
from wenliu.engine.index.tokens import FORM_BITS
from wenliu.engine.index.vectors import MAX_TOKENS, phrase_hash
from wenliu.engine.meaning.explanation import as_read
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.relevant import LEADER, Relevance, RelevantSnapshot
from wenliu.engine.meaning.scoring import Scorer
from wenliu.engine.meaning.weighting import Weights, measure, weigh
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.syntax import check_length
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked
from wenliu_services.search.routing import Route, Router

# Of one phrase of a question, so that a huge rule cannot make it slow.
MAX_SYNONYMS = 20

_Synonyms = tuple[tuple[int, tuple[str, ...]], ...]


def check_meaning_options(request: pb.SearchRequest) -> None:
    tfidf = request.scoring == pb.SCORING_TFIDF
    if request.match == pb.MATCH_MEANING and (request.prefix or request.fuzzy or tfidf):
        raise InvalidInput("a search by meaning takes no prefix, fuzzy or TF-IDF scoring")


def read_meaning(
    request: pb.SearchRequest, context: Context, router: Router, route: Route
) -> shard.Meaning:
    call = shard.MeasureMeaningRequest(query=shard.ShardQuery(request=request))
    text, meaning = check_length(request.query), call.query.expansion.meaning
    meaning.synonyms.extend(_synonyms_in(text, synonyms_of(context.store, request.collection)))
    answers = router.ask(route, call, shard.MeasureMeaningResponse)
    counts = np.add.reduce([unpacked(answer.counts) for answer in answers])
    meaning.weights = weigh(_question(text, _listed(meaning)), counts).pack()
    answers = router.ask(route, call, shard.MeasureMeaningResponse)
    leaders = (unpacked(answer.leaders, LEADER) for answer in answers)
    meaning.score, meaning.coverage = _relevance_of(text, meaning).cutoffs(leaders)
    return meaning


def measure_meaning(snapshot: Snapshot, query: shard.ShardQuery) -> shard.MeasureMeaningResponse:
    text, meaning = query.request.query, query.expansion.meaning
    if meaning.weights:
        leaders = _relevance_of(text, meaning).leaders(snapshot)
        return shard.MeasureMeaningResponse(leaders=leaders.tobytes())
    return shard.MeasureMeaningResponse(counts=measure(snapshot, _question(text, _listed(meaning))))


def narrowed(snapshot: Snapshot, text: str, expansion: shard.Expansion) -> Snapshot:
    """For a question by meaning, only what is relevant. For any other query, the same snapshot."""
    if not expansion.HasField("meaning"):
        return snapshot
    meaning = expansion.meaning
    return RelevantSnapshot(snapshot, _relevance_of(text, meaning), meaning.score, meaning.coverage)


def understood(request: pb.SearchRequest, expansion: shard.Expansion, query: Query) -> str:
    if not expansion.HasField("meaning"):
        return query.understood()
    question = as_read(_relevance_of(request.query, expansion.meaning).scorer)
    return question + query.understood().removeprefix("()")


def _synonyms_in(text: str, synonyms: Synonyms) -> list[shard.Meaning.Synonyms]:
    stems = stems_of([text])[0][:MAX_TOKENS] if synonyms.longest else ()
    sizes = range(1, synonyms.longest + 1)
    phrases = dict.fromkeys(stems[at : at + size] for at in range(len(stems)) for size in sizes)
    return [
        shard.Meaning.Synonyms(
            phrase=int(phrase_hash(np.array(phrase, np.int64) << FORM_BITS, 0, len(phrase))),
            wordings=[text for own, text in found.items() if own != phrase][:MAX_SYNONYMS],
        )
        for phrase in phrases
        if (found := synonyms.meanings.get(phrase))
    ]


def _listed(meaning: shard.Meaning) -> _Synonyms:
    return tuple((own.phrase, tuple(own.wordings)) for own in meaning.synonyms)


@lru_cache(64)
def _question(text: str, synonyms: _Synonyms) -> Question:
    return Question(text, dict(synonyms))


def _relevance_of(text: str, meaning: shard.Meaning) -> Relevance:
    return _relevance(text, _listed(meaning), meaning.weights)


# Each holds 32 bytes for each candidate.
@lru_cache(8)
def _relevance(text: str, synonyms: _Synonyms, weights: bytes) -> Relevance:
    question = _question(text, synonyms)
    return Relevance(Scorer(question, Weights.unpack(question, weights)))
