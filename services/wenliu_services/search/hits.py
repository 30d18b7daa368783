"""A page's hits on one shard: their documents, highlights and explanations."""

from collections.abc import Iterator

import numpy as np

from wenliu.core.text.folding import as_text
from wenliu.engine.expansion.prefixes import phrases_among
from wenliu.engine.index.record_texts import RecordTexts, record_texts
from wenliu.engine.index.stored import parts_of
from wenliu.engine.meaning.explanation import explain_meaning, marked_wordings
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.fetching import locate
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.marking import PIECE
from wenliu.engine.query.passages import best_passages
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.native.deadlines import check_deadline, needs_thread
from wenliu.native.jit import F64
from wenliu.storage.ranks import Ranks
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked

_Parts = list[bytes | memoryview]


def describe(
    snapshot: Snapshot, query: Query, call: shard.DescribeHitsRequest, page_ranks: Ranks
) -> shard.DescribeHitsResponse:
    """Those hits of the page that are here, and still have their records."""
    asked, candidates, answer = call.query, call.candidates, shard.DescribeHitsResponse()
    request, page = asked.request, np.frombuffer(candidates, CANDIDATE)
    located, hits = locate(snapshot, candidates), list[bytes]()
    for places, parts in _portions(snapshot, located):
        own = page if len(places) == len(page) else page[places]
        ranks = page_ranks.ranks(own["identity"].astype(np.uint64))
        scores = own["score"].astype(np.float64)
        hits += _marked(snapshot, query, request, record_texts(parts), scores, ranks)
        answer.places.extend(places)
    for at, (_, segment, number) in enumerate(located if request.explain else ()):
        check_deadline()
        explanation = _explain(snapshot, query, asked, segment, number)
        hits[at] += pb.Hit(explanation=explanation).SerializeToString()
    answer.page.hits.extend(hits)
    return answer


def _portions(snapshot: Snapshot, located: list[list[int]]) -> Iterator[tuple[list[int], _Parts]]:
    """Hits' places and the parts of their records, in portions, so that long texts are let go."""
    places, parts, size = list[int](), _Parts(), 0
    for place, segment, number in located:
        document, utf16 = parts_of(snapshot.readers[segment].core.records[number])
        places.append(place)
        parts += document, utf16
        if (size := size + len(document) + len(utf16)) > 8 * PIECE:
            needs_thread()
            yield places, parts
            places, parts, size = [], [], 0
    if places:
        yield places, parts


def _marked(
    snapshot: Snapshot,
    query: Query,
    request: pb.SearchRequest,
    records: RecordTexts,
    scores: F64,
    ranks: F64,
) -> list[bytes]:
    if isinstance(snapshot, RelevantSnapshot):
        phrases, importance = marked_wordings(snapshot.relevance.scorer)
        marked = phrases
    else:
        phrases, importance = phrases_of(query), None
        marked = phrases_among(query, records.texts)
    hits = serialized_hits(marked, records, scores, ranks, request.with_text)
    if request.passages:
        chars, lengths = records.texts
        wanted = request.passages, request.passage_length
        for at, text in enumerate(np.split(chars, lengths.cumsum())[1::2]):
            check_deadline()
            passages = best_passages(as_text(text), phrases, importance, *wanted)
            hits[at] += pb.Hit(passages=passages).SerializeToString()
    return hits


def _explain(
    snapshot: Snapshot, query: Query, asked: shard.ShardQuery, segment: int, number: int
) -> list[pb.ScorePart]:
    if isinstance(snapshot, RelevantSnapshot):
        return explain_meaning(snapshot, segment, number)
    check_statistics(asked.statistics, len(query.program.payloads))
    cosine = asked.request.scoring == pb.SCORING_TFIDF
    return explain(snapshot, query, unpacked(asked.statistics), cosine, segment, number)
