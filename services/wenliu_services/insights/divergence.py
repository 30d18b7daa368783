"""How two sets of documents differ, and which words and names make the difference.

A term's probability goes by the number of documents that use it, so no one text can make a trend.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from wenliu.kernels import F64, I32, U32, Records, kernel
from wenliu.text.folding import fold
from wenliu.text.hashing import span_hash
from wenliu.v1.insights_pb2 import WeighedTerm
from wenliu.vectors.tfidf import idf
from wenliu_services.insights.corpus import Corpus, highest

# The past is smoothed with so many documents of general language, and half a use of every term.
PRIOR_DOCUMENTS, PRIOR_USES = 20, 0.5
MAX_NAME_LENGTH = 60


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
        folded = fold([text for text, _ in self._names])
        self._name_hashes = _word_hashes(folded.chars, folded.bounds)
        rows = corpus.telling[corpus.words]
        hashes = np.concatenate([corpus.hashes[corpus.words[rows]], self._name_hashes])
        owners = np.concatenate([corpus.texts[rows] // 2, [number for number, *_ in named]])
        # A name of one word is that word.
        uses = np.sort(hashes.astype(np.int64) << 24 | owners.astype(np.int64))
        once = uses[np.diff(uses, prepend=-1) > 0]
        self.hashes, self.documents = np.unique(once >> 24, return_counts=True)

    def counts(self, hashes: Records) -> F64:
        """`hashes` is sorted, and holds all of these."""
        counts = np.zeros(len(hashes))
        counts[np.searchsorted(hashes, self.hashes)] = self.documents
        return counts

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
    now, before = window.counts(hashes), past.counts(hashes)
    expected = before + PRIOR_USES + PRIOR_DOCUMENTS * np.exp(-idf(hashes.astype(np.uint32)))
    p, q = now / now.sum(), expected / expected.sum()
    # With q - p, which sums to zero, no part is negative and a common word that wobbles has little.
    parts = _surprise(p, q) + (q - p) / np.log(2)
    rose = (p > q) & (now / window.size > before / max(past.size, 1)) & (now >= min(2, now.max()))
    return Difference(parts.sum(), _listed(window, hashes, parts, rose, now, before, limit), [])


def telling_terms(first: Terms, second: Terms, limit: int) -> Difference:
    """By the Jensen-Shannon divergence between the two. Neither may be without terms."""
    hashes = np.union1d(first.hashes, second.hashes)
    ones, others = first.counts(hashes), second.counts(hashes)
    p, q = ones / ones.sum(), others / others.sum()
    parts = (_surprise(p, (p + q) / 2) + _surprise(q, (p + q) / 2)) / 2
    return Difference(
        parts.sum(),
        _listed(first, hashes, parts, p > q, ones, others, limit),
        _listed(second, hashes, parts, q > p, others, ones, limit),
    )


def _surprise(p: F64, q: F64) -> F64:
    surprise: F64 = p * np.log2(np.where(p > 0, p / q, 1))
    return surprise


def _listed(
    side: Terms, hashes: Records, parts: F64, wanted: Records, own: F64, other: F64, limit: int
) -> list[WeighedTerm]:
    terms, whole = [], parts.sum()
    for at in highest(parts * wanted, limit):
        term = side.describe(hashes[at], int(own[at]))
        term.score, term.other_documents = parts[at] / whole, int(other[at])
        terms.append(term)
    return terms


@kernel
def _word_hashes(chars: U32, bounds: I32) -> U32:
    hashes = np.empty(len(bounds) - 1, np.uint32)
    for text in range(len(hashes)):
        hashes[text] = span_hash(chars, bounds[text], bounds[text + 1])
    return hashes
