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
    nothing_known,
)
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.views import find_terms
from wenliu.native.jit import F32, I64, U8, kernel
from wenliu.v1.search_pb2 import ScorePart


def explain(
    snapshot: Snapshot, query: Query, statistics: I64, cosine: bool, segment: int, document: int
) -> list[ScorePart]:
    """The largest part first."""
    table = snapshot.table[segment : segment + 1]
    scores, payloads = _score_terms(table, query.program, statistics, cosine, document)
    ids, sizes, *_ = query.reading
    wanted = [token for _, span in query.wanted_runs() for token in range(*span)]
    names = {}
    for place, first in enumerate(wanted):
        for size in {1, 2, sizes[first]} - {0}:
            # Punctuation is not among the wanted, so a word with any in it is named from `ids`.
            for own in wanted[place : place + size], range(first, min(first + size, len(ids))):
                gap = " " * bool(ids[own[0]] >= WORD)
                text = gap.join(query.spelled((token, token + 1)) for token in own)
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
    if (boost := snapshot.parts[segment].boosts[document]) != 1:
        parts.append(ScorePart(term="PageRank", score=(boost - 1) * scores.sum()))
    return parts


@kernel
def _score_terms(
    table: I64, program: Program, statistics: I64, cosine: bool, document: int
) -> tuple[F32, U8]:
    scorer = make_scorer(program.keys, program.payloads, statistics, cosine)
    scores = np.zeros(len(program.payloads), np.float32)
    payloads = np.zeros(len(program.payloads), np.uint8)
    documents = np.empty(1, np.uint16)
    documents[0] = document
    segment = len(table) - 1
    found = find_terms(table, program.keys)[segment]
    for at, term in enumerate(scorer.terms):
        terms = scorer.terms[at : at + 1]
        add_scores(
            table,
            segment,
            found,
            scorer,
            terms,
            documents,
            nothing_known(),
            scores[term : term + 1],
        )
        gather_payloads(table, segment, found[term], documents, payloads[term : term + 1])
    return scores, payloads
