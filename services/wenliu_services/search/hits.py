"""A page's hits on one shard: their documents, highlights and explanations."""

from collections.abc import Iterator

import numpy as np

from wenliu.core.text.folding import as_text
from wenliu.engine.expansion.prefixes import phrases_among
from wenliu.engine.index.record_texts import RecordTexts, record_texts
from wenliu.engine.index.stored import parts_of
from wenliu.engine.meaning.explanation import explain_meaning, marked_wordings
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.marking import PIECE
from wenliu.engine.query.passages import best_passages
from wenliu.engine.query.serialized_hits import serialized_hits
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.native.deadlines import check_deadline, needs_thread
from wenliu.native.jit import F64, Records
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked

# Where each hit of the page is: its place there, its segment, and its number in that.
Located = list[tuple[int, int, int]]
_Parts = list[bytes | memoryview]


def describe(
    snapshot: Snapshot, query: Query, asked: shard.ShardQuery, page: Records, ranks: F64
) -> shard.DescribeHitsResponse:
    """Those hits of the page that are here, and still have their records."""
    request, answer, readers = asked.request, shard.DescribeHitsResponse(), snapshot.readers
    scores, hits = page["score"].astype(np.float64), list[bytes]()
    located = [one for one in _locate(snapshot, page) if readers[one[1]].core.records[one[2]]]
    for places, parts in _portions(snapshot, located):
        records = record_texts(parts)
        hits += _marked(snapshot, query, request, records, scores.take(places), ranks.take(places))
        answer.places.extend(places)
    for at, (_, segment, number) in enumerate(located if request.explain else ()):
        check_deadline()
        explanation = _explain(snapshot, query, asked, segment, number)
        hits[at] += pb.Hit(explanation=explanation).SerializeToString()
    answer.page.hits.extend(hits)
    return answer


def _portions(snapshot: Snapshot, located: Located) -> Iterator[tuple[list[int], _Parts]]:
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


def _locate(snapshot: Snapshot, page: Records) -> Located:
    """The index may have changed since the page was ranked."""
    located, moved, readers = Located(), [], snapshot.readers
    columns = page["stamp"].tolist(), page["segment"].tolist(), page["document"].tolist()
    for place, (stamp, segment, number) in enumerate(zip(*columns, strict=True)):
        stamps = readers[segment].core.segment.columns.stamps if segment < len(readers) else None
        if stamps is not None and number < len(stamps) and stamps.item(number) == stamp:
            located.append((place, segment, number))
        else:
            moved.append(place)
    for segment, reader in enumerate(readers if moved else ()):
        numbers = reader.core.stamps.find(page["stamp"][moved]).tolist()
        pairs = zip(moved, numbers, strict=True)
        located += ((place, segment, number) for place, number in pairs if number >= 0)
    return sorted(located)
