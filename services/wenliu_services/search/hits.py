"""A page's hits on one shard: their documents, highlights and explanations."""

import numpy as np

from wenliu.core.text.folding import as_text
from wenliu.engine.expansion.prefixes import phrases_among
from wenliu.engine.meaning.explanation import explain_meaning, marked_wordings
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.fetching import NUMBER, PLACE, SEGMENT, Portion, fetch
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.passages import best_passages
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.native.deadlines import check_deadline
from wenliu.native.jit import F64
from wenliu.storage.ranks import Ranks
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked


def describe(
    snapshot: Snapshot,
    query: Query,
    request: pb.SearchRequest,
    candidates: bytes,
    statistics: bytes,
    ranks: Ranks,
) -> shard.DescribeHitsResponse:
    """Those hits of the page that are here."""
    answer = shard.DescribeHitsResponse()
    for portion in fetch(snapshot, candidates):
        hits = _marked(snapshot, query, request, portion, ranks.ranks(portion.identities))
        for at, row in enumerate(portion.rows.tolist() if request.explain else ()):
            check_deadline()
            explanation = _explain(snapshot, query, request, statistics, row[SEGMENT], row[NUMBER])
            hits[at] += pb.Hit(explanation=explanation).SerializeToString()
        answer.places.extend(portion.rows[:, PLACE].tolist())
        answer.page.hits.extend(hits)
    return answer


def _marked(
    snapshot: Snapshot, query: Query, request: pb.SearchRequest, portion: Portion, ranks: F64
) -> list[bytes]:
    _, _, scores, documents, texts = portion
    if isinstance(snapshot, RelevantSnapshot):
        marked, importance = marked_wordings(snapshot.relevance.scorer)
    else:
        marked, importance = phrases_among(query, texts), None
    hits = serialized_hits(marked, documents, texts, scores, ranks, request.with_text)
    if request.passages:
        phrases = marked if isinstance(snapshot, RelevantSnapshot) else phrases_of(query)
        wanted = phrases, importance, request.passages, request.passage_length
        for at, text in enumerate(np.split(texts.chars, texts.lengths.cumsum())[1::2]):
            check_deadline()
            passages = best_passages(as_text(text), *wanted)
            hits[at] += pb.Hit(passages=passages).SerializeToString()
    return hits


def _explain(
    snapshot: Snapshot,
    query: Query,
    request: pb.SearchRequest,
    statistics: bytes,
    segment: int,
    number: int,
) -> list[pb.ScorePart]:
    if isinstance(snapshot, RelevantSnapshot):
        return explain_meaning(snapshot, segment, number)
    check_statistics(statistics, len(query.program.payloads))
    cosine = request.scoring == pb.SCORING_TFIDF
    return explain(snapshot, query, unpacked(statistics), cosine, segment, number)
