"""Which words stood for which: in highlights, in a score's parts, and in the question as read."""

import numpy as np

from wenliu.engine.index.tokens import FORM_BITS
from wenliu.engine.index.weights import OCCURRENCES, TITLED
from wenliu.engine.meaning.relevant import RelevantSnapshot
from wenliu.engine.meaning.scoring import Scorer
from wenliu.engine.meaning.wordings import CURVES, wording_postings
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.highlights import phrases_of
from wenliu.engine.query.marking import Phrases
from wenliu.engine.query.passages import Importance
from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.term_dictionary import find_terms
from wenliu.native.jit import Records
from wenliu.v1.search_pb2 import ScorePart

# A lone character that weighs less is marked only in a text with nothing else to mark.
_MARKED_CHARACTER = 0.6


def as_read(scorer: Scorer) -> str:
    """Each word, with the others that stand for it in this collection and their weights."""
    weights, words = iter(scorer.weights.wordings.tolist()), []
    for word in scorer.question.words:
        _, *others = ((next(weights), text) for text in word.wordings)
        listed = [f"{text}^{weight:.2f}" for weight, text in sorted(others, reverse=True) if weight]
        words.append(f"({' | '.join([word.text, *listed])})" if listed else word.text)
    return " ".join(words)


def marked_wordings(scorer: Scorer) -> tuple[Phrases, Importance]:
    question, weights = scorer.question, scorer.weights
    # Of phrases that start together, the last row is tried first: that is to be the longest.
    bounds, used = question.tokens.bounds, np.flatnonzero(weights.wordings)
    used = used[np.argsort(np.diff(bounds)[used], kind="stable")]
    rows = np.zeros((len(used), 5), np.int64)
    rows[:, 0], rows[:, 1], rows[:, 2] = bounds[used], bounds[used + 1], FORM_BITS
    rows[:, 4] = question.wordings.curves[used] * (weights.wordings[used] < _MARKED_CHARACTER)
    # A document may match by the question's characters alone.
    ids, own, _ = phrases_of(question.query)
    own = own[own[:, 4] > 0][: 0 if question.is_passage else None].copy()
    own[:, :2] += len(question.tokens.ids)
    stands_for = [question.stands_for.get(question.texts[at], "") for at in used.tolist()]
    phrases = Phrases(
        np.concatenate([question.tokens.ids, ids]),
        np.concatenate([rows, own]),
        stands_for + [""] * len(own),
    )
    words = question.word_of[used]
    by_row: tuple[Records, ...] = words, weights.wordings[used], weights.words[words]
    return phrases, Importance(*(np.pad(column, (0, len(own))) for column in by_row))


def explain_meaning(snapshot: RelevantSnapshot, segment: int, document: int) -> list[ScorePart]:
    """Parts that add up to the score, the largest first."""
    scorer, reader = snapshot.relevance.scorer, snapshot.readers[segment]
    rows = snapshot.relevance.candidates(reader)
    # After a merge since it was ranked, a hit may no longer be a candidate.
    if not len(rows := rows[rows["document"] == document]):
        return []
    score, by_words, by_terms = rows[["score", "by_words", "by_terms"]][0].tolist()
    parts = _wording_parts(scorer, reader, document, by_words)
    if by_terms:
        query, statistics = scorer.question.query, scorer.weights.statistics
        for part in explain(Snapshot([reader]), query, statistics, False, 0, document):
            if part.documents:
                part.score *= by_terms * scorer.mix.terms_scale
                if parts.setdefault(part.term, part) is not part:
                    parts[part.term].score += part.score
    lexical = by_words * rows["words"][0] + by_terms * rows["terms"][0]
    whole = [*parts.values(), ScorePart(term="vector", score=score - lexical)]
    whole.append(ScorePart(term="PageRank", score=(reader.boosts[document] - 1) * score))
    return sorted((part for part in whole if part.score), key=lambda part: -part.score)


def _wording_parts(
    scorer: Scorer, reader: SegmentReader, document: int, factor: float
) -> dict[str, ScorePart]:
    """A word's score is shared among its wordings by their weighted frequencies."""
    question, weights, table = scorer.question, scorer.weights, reader.row[None]
    keys, bounds, curves, phrases, _ = question.wordings
    infos, payloads = find_terms(table, keys)[0], np.zeros(len(curves), np.uint8)
    for at in np.flatnonzero(weights.wordings).tolist():
        documents, own = wording_postings(table, 0, infos[bounds[at] : bounds[at + 1]], phrases[at])
        place = documents.searchsorted(np.uint16(document))
        if place < len(documents) and documents[place] == document:
            payloads[at] = own[place]
    frequencies, words = weights.wordings * CURVES[curves, payloads], question.word_of
    length = scorer.mix.base + scorer.mix.slope * reader.core.segment.columns.lengths[document]
    scores = weights.words[words] * frequencies / (np.bincount(words, frequencies)[words] + length)
    parts: dict[str, ScorePart] = {}
    for at in np.flatnonzero(scores).tolist():
        text = question.texts[at]
        part = ScorePart(
            term=text,
            count=OCCURRENCES[payloads[at]],
            in_title=bool(TITLED[payloads[at]]),
            stands_for=question.stands_for.get(text, ""),
        )
        parts.setdefault(text, part).score += factor * scores[at]
    return parts
