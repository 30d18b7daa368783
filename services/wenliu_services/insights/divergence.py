"""How two sets of documents differ, and which words and names make the difference.

A document's uses of a term count as 1 + their logarithm, so that no one text can make a trend.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import span_hash
from wenliu.native.jit import F64, I32, U32, Records, kernel
from wenliu.nlp.features.tfidf import idf
from wenliu.v1.insights_pb2 import WeighedTerm
from wenliu_services.insights.corpus import Corpus, highest

# The past is smoothed with so many documents of general language, and half a use of every term.
PRIOR_DOCUMENTS, PRIOR_USES = 20, 0.5
MAX_NAME_LENGTH = 60
# A story counts for at most so many documents, or this share of all. Otherwise a season of routine
# reports, such as company results, drowns the news.
STORY_DOCUMENTS, STORY_SHARE = 20, 0.02
# These rise in any window, and say only when it was.
CALENDAR = """
monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow
january february april june july august september october november december
今天 今日 昨天 昨日 明天 明日 周一 周二 周三 周四 周五 周六 周日
星期一 星期二 星期三 星期四 星期五 星期六 星期日
"""


class Tallies(NamedTuple):
    """By term."""

    documents: F64
    uses: F64


class Terms:
    """The telling words and the names of one corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.size = len(corpus.documents)
        self._corpus = corpus
        named = [
            (number, " ".join(entity.text.split()), entity.type)
            for number, document in enumerate(corpus.documents)
            for entity in document.entities
            if 1 < len(entity.text) <= MAX_NAME_LENGTH
        ]
        self._names = [(text, type_) for _, text, type_ in named]
        self._name_hashes = _hashes_of([text for text, _ in self._names])
        rows = corpus.telling[corpus.words]
        hashes = np.concatenate([corpus.hashes[corpus.words[rows]], self._name_hashes])
        owners = np.concatenate([corpus.texts[rows] // 2, [number for number, *_ in named]])
        # A name of one word is that word.
        uses = hashes.astype(np.int64) * self.size + owners.astype(np.int64)
        pairs, counts = np.unique(uses, return_counts=True)
        hashes, owners = np.divmod(pairs, self.size)
        self.hashes, firsts, documents = np.unique(hashes, return_index=True, return_counts=True)
        weights = (1 + np.log(counts)) * _document_weights(corpus)[owners]
        self._tallies = documents, np.add.reduceat(weights, firsts)

    def tallies(self, hashes: Records) -> Tallies:
        """`hashes` is sorted, and holds all of these."""
        tallies = np.zeros((2, len(hashes)))
        tallies[:, np.searchsorted(hashes, self.hashes)] = self._tallies
        return Tallies(*tallies)

    def describe(self, term: int, documents: int) -> WeighedTerm:
        names = Counter(self._names[at] for at in np.flatnonzero(self._name_hashes == term))
        word = np.flatnonzero(self._corpus.hashes == term)
        text, type_ = names.most_common(1)[0][0] if names else ("", "")
        if len(word):
            # A word that was taken for a name only now and then is none.
            text, type_ = self._corpus.spelled(word)[0], type_ * (3 * names.total() >= documents)
        return WeighedTerm(term=text, type=type_, documents=documents)


class Difference(NamedTuple):
    divergence: float
    first_terms: list[WeighedTerm]
    second_terms: list[WeighedTerm]


def rising_terms(window: Terms, past: Terms, limit: int) -> Difference:
    """By the Kullback-Leibler divergence of the window from its past."""
    if not len(window.hashes):
        return Difference(0.0, [], [])
    hashes = np.union1d(window.hashes, past.hashes)
    now, before = window.tallies(hashes), past.tallies(hashes)
    general = np.exp(-idf(hashes.astype(np.uint32)))
    p, q = _shares(now.uses), _shares(before.uses + PRIOR_USES + PRIOR_DOCUMENTS * general)
    # With q - p, which sums to zero, no part is negative and a common word that wobbles has little.
    parts = _surprise(p, q) + (q - p) / np.log(2)
    rose = (p > q) & (now.documents / window.size > before.documents / max(past.size, 1))
    rose &= (now.documents >= min(2, window.size)) & ~np.isin(hashes, _hashes_of(CALENDAR.split()))
    return Difference(parts.sum(), _listed(window, hashes, parts, rose, now, before, limit), [])


def telling_terms(first: Terms, second: Terms, limit: int) -> Difference:
    """By the Jensen-Shannon divergence between the two. Neither may be without terms."""
    hashes = np.union1d(first.hashes, second.hashes)
    ones, others = first.tallies(hashes), second.tallies(hashes)
    p, q = _shares(ones.uses), _shares(others.uses)
    parts = (_surprise(p, (p + q) / 2) + _surprise(q, (p + q) / 2)) / 2
    return Difference(
        parts.sum(),
        _listed(first, hashes, parts, p > q, ones, others, limit),
        _listed(second, hashes, parts, q > p, others, ones, limit),
    )


def _document_weights(corpus: Corpus) -> F64:
    stories = [document.story for document in corpus.documents]
    sizes, most = Counter(stories), max(STORY_DOCUMENTS, STORY_SHARE * len(stories))
    return np.array([min(most / sizes[story], 1) if story else 1 for story in stories], float)


def _shares(uses: F64) -> F64:
    shares: F64 = uses / uses.sum()
    return shares


def _surprise(p: F64, q: F64) -> F64:
    surprise: F64 = p * np.log2(np.where(p > 0, p / q, 1))
    return surprise


def _listed(
    side: Terms,
    hashes: Records,
    parts: F64,
    wanted: Records,
    own: Tallies,
    other: Tallies,
    limit: int,
) -> list[WeighedTerm]:
    terms, whole = [], parts.sum()
    for at in highest(parts * wanted, limit):
        term = side.describe(hashes[at], int(own.documents[at]))
        term.score, term.other_documents = parts[at] / whole, int(other.documents[at])
        terms.append(term)
    return terms


def _hashes_of(texts: list[str]) -> U32:
    folded = fold(texts)
    return _word_hashes(folded.chars, folded.bounds)


@kernel
def _word_hashes(chars: U32, bounds: I32) -> U32:
    hashes = np.empty(len(bounds) - 1, np.uint32)
    for text in range(len(hashes)):
        hashes[text] = span_hash(chars, bounds[text], bounds[text + 1])
    return hashes
