"""A page's hits on one shard: their documents, highlights, explanations and copies."""

from collections import Counter
from collections.abc import Container

import numpy as np

from wenliu.engine.expansion.prefixes import highlight_expanded
from wenliu.engine.index.stored import read_into
from wenliu.engine.meaning.explanation import explain_meaning, marked_wordings
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.group_sizes import count_postings
from wenliu.engine.query.highlights import highlight_phrases, phrases_of
from wenliu.engine.query.marking import PIECE
from wenliu.engine.query.matching import list_matches
from wenliu.engine.query.passages import best_passages
from wenliu.engine.query.program import with_label_filter
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.native.deadlines import check_deadline, needs_thread
from wenliu.native.jit import Records
from wenliu.v1 import search_pb2 as pb
from wenliu.v1 import shard_pb2 as shard
from wenliu_services.search.requests import unpacked

# Where each hit of the page is: its segment, and its number there.
Located = dict[int, tuple[int, int]]


def describe(
    snapshot: Snapshot,
    query: Query,
    asked: shard.ShardQuery,
    located: Located,
    ranks: list[float],
    answer: shard.DescribeHitsResponse,
) -> None:
    """Add the hits to `answer`. One whose record is gone is taken out of `located`."""
    request, all_hits = asked.request, answer.hits
    hits, texts, size, with_text = list[pb.Hit](), list[str](), 0, request.with_text
    for place, (segment, number) in tuple(located.items()):
        if not (record := snapshot.readers[segment].core.records[number]):
            del located[place]
            continue
        hits.append(hit := all_hits[place])
        text = read_into(record, document := hit.document)
        if with_text:
            document.text = text
        else:
            document.ClearField("text")
            document.ClearField("links")
        document.rank = ranks[place]
        texts.append(text)
        # Long texts are let go as soon as they are marked.
        if (size := size + len(text)) > 4 * PIECE:
            needs_thread()
            _mark(snapshot, query, request, hits, texts)
            hits, texts, size = [], [], 0
    if hits:
        _mark(snapshot, query, request, hits, texts)
    for place, where in located.items() if request.explain else ():
        check_deadline()
        all_hits[place].explanation.extend(_explain(snapshot, query, asked, *where))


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


def locate(snapshot: Snapshot, page: Records) -> Located:
    """The segment and number of each hit that is here. The index may have changed since ranking."""
    located, moved, readers = {}, [], snapshot.readers
    columns = page["stamp"].tolist(), page["segment"].tolist(), page["document"].tolist()
    for place, (stamp, segment, number) in enumerate(zip(*columns, strict=True)):
        stamps = readers[segment].core.segment.columns.stamps if segment < len(readers) else None
        if stamps is not None and number < len(stamps) and stamps.item(number) == stamp:
            located[place] = segment, number
        else:
            moved.append(place)
    for segment, reader in enumerate(readers if moved else ()):
        for place, number in zip(
            moved, reader.core.stamps.find(page["stamp"][moved]).tolist(), strict=True
        ):
            if number >= 0:
                located[place] = segment, number
    return located


def count_copies(
    snapshot: Snapshot, query: Query, page: Records, located: Container[int]
) -> list[int]:
    """For each hit, the matches in its group."""
    groups = np.ascontiguousarray(page["group"])
    group_sizes: list[int] = count_postings(snapshot.table, groups).tolist()
    # Usually each hit is alone in its group, and the query need not be run again.
    if group_sizes == [place in located for place in range(len(page))]:
        return group_sizes
    counts = Counter(
        list_matches(snapshot.table, with_label_filter(query.program, groups))["group"].tolist()
    )
    return [counts[group] for group in groups.tolist()]
