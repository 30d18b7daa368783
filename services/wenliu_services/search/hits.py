"""A page's hits on one shard: their documents, highlights and explanations."""

from wenliu.engine.expansion.prefixes import highlight_expanded
from wenliu.engine.index.stored import read_into
from wenliu.engine.meaning.explanation import explain_meaning, marked_wordings
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.highlights import highlight_phrases, phrases_of
from wenliu.engine.query.marking import PIECE
from wenliu.engine.query.passages import best_passages
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.native.deadlines import check_deadline, needs_thread
from wenliu.native.jit import Records
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked

# Where each hit of the page is: its place there, its segment, and its number in that.
Located = list[tuple[int, int, int]]


def describe(
    snapshot: Snapshot, query: Query, asked: shard.ShardQuery, page: Records, ranks: list[float]
) -> shard.DescribeHitsResponse:
    """Those hits of the page that are here, and still have their records."""
    request, answer, readers = asked.request, shard.DescribeHitsResponse(), snapshot.readers
    hits, texts, size, with_text = list[pb.Hit](), list[str](), 0, request.with_text
    add_hit, scores, places = answer.page.hits.add, page["score"].tolist(), []
    for place, segment, number in _locate(snapshot, page):
        if not (record := readers[segment].core.records[number]):
            continue
        places.append(place)
        hits.append(hit := add_hit())
        text = read_into(record, document := hit.document)
        if with_text:
            document.text = text
        else:
            document.ClearField("text")
            document.ClearField("links")
        hit.score, document.rank = scores[place], ranks[place]
        texts.append(text)
        if request.explain:
            check_deadline()
            hit.explanation.extend(_explain(snapshot, query, asked, segment, number))
        # Long texts are let go as soon as they are marked.
        if (size := size + len(text)) > 4 * PIECE:
            needs_thread()
            _mark(snapshot, query, request, hits, texts)
            hits, texts, size = [], [], 0
    if hits:
        _mark(snapshot, query, request, hits, texts)
    answer.places.extend(places)
    return answer


def _mark(
    snapshot: Snapshot,
    query: Query,
    request: pb.SearchRequest,
    hits: list[pb.Hit],
    texts: list[str],
) -> None:
    if isinstance(snapshot, RelevantSnapshot):
        phrases, importance = marked_wordings(snapshot.relevance.scorer)
        highlight_phrases(phrases, hits, texts)
    else:
        phrases, importance = phrases_of(query), None
        highlight_expanded(query, hits, texts)
    for hit, text in zip(hits, texts, strict=True) if request.passages else ():
        check_deadline()
        wanted = request.passages, request.passage_length
        hit.passages.extend(best_passages(text, phrases, importance, *wanted))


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
