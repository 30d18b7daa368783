"""A score, term by term."""

import numpy as np

from wenliu.engine.index.terms import run_key
from wenliu.engine.index.tokens import WORD
from wenliu.engine.index.weights import OCCURRENCES, TITLED
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import (
    FIRST_TERM,
    add_scores,
    gather_payloads,
    make_scorer,
    no_cached_payloads,
)
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.term_dictionary import find_terms
from wenliu.native.jit import F32, I64, U8, kernel
from wenliu.v1.search_pb2 import ScorePart


def explain(
    snapshot: Snapshot, query: Query, statistics: I64, cosine: bool, segment: int, document: int
) -> list[ScorePart]:
    """Each term's part of a document's score, the largest first."""
    table = snapshot.table[segment : segment + 1]
    scores, payloads = _score_terms(table, query.program, statistics, cosine, document)
    ids, sizes, *_ = query.analysis
    scoring = [token for _, span in query.scoring_phrases() for token in range(*span)]
    names = {}
    for place, first in enumerate(scoring):
        for size in {1, 2, sizes[first]} - {0}:
            # `scoring` skips punctuation, so a word that contains any is named from `ids`.
            for own in scoring[place : place + size], range(first, min(first + size, len(ids))):
                gap = " " if ids[own[0]] >= WORD else ""
                text = gap.join(query.text_of((token, token + 1)) for token in own)
                names[run_key(ids[own], 0, len(own))] = text
    parts = [
        ScorePart(
            term=names.get(query.program.keys[term], ""),
            score=scores[term],
            count=OCCURRENCES[payloads[term]],
            in_title=bool(TITLED[payloads[term]]),
            documents=statistics[FIRST_TERM + term],
        )
        for term in np.argsort(-scores, kind="stable")
        if scores[term]
    ]
    if (boost := snapshot.readers[segment].boosts[document]) != 1:
        parts.append(ScorePart(term="PageRank", score=(boost - 1) * scores.sum()))
    return parts


@kernel
def _score_terms(
    table: I64, program: Program, statistics: I64, cosine: bool, document: int
) -> tuple[F32, U8]:
    """Each scoring term's score and payload in one document. `table` has only its segment."""
    scorer = make_scorer(program.keys, program.payloads, statistics, cosine)
    scores = np.zeros(len(program.payloads), np.float32)
    payloads = np.zeros(len(program.payloads), np.uint8)
    documents = np.empty(1, np.uint16)
    documents[0] = document
    segment = len(table) - 1
    infos = find_terms(table, program.keys)[segment]
    for at, term in enumerate(scorer.terms):
        terms = scorer.terms[at : at + 1]
        add_scores(
            table,
            segment,
            infos,
            scorer,
            terms,
            documents,
            no_cached_payloads(),
            scores[term : term + 1],
        )
        gather_payloads(table, segment, infos[term], documents, payloads[term : term + 1])
    return scores, payloads
