"""How two sets of documents differ, and which words and names make the difference.

Term frequency is sublinear (1 + log) in each document, so that no one text can make a trend.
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

# A Dirichlet prior for the past: this many documents of general language, and half a count of every
# term.
PRIOR_DOCUMENTS, PRIOR_COUNT = 20, 0.5
MAX_NAME_LENGTH = 60
# A story counts for at most this many documents, or this share of all. Otherwise many routine
# reports, such as company results, would outrank the news.
STORY_DOCUMENTS, STORY_SHARE = 20, 0.02


class Frequencies(NamedTuple):
    """Each term's document frequency and weighted term frequency."""

    documents: F64
    uses: F64


class Terms:
    """The content words and named entities of one corpus, with their frequencies."""

    def __init__(self, corpus: Corpus) -> None:
        self.size = len(corpus.documents)
        self._corpus = corpus = corpus.terms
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
        # A one-word name has the same hash as the word, so they are one term.
        uses = hashes.astype(np.int64) * self.size + owners.astype(np.int64)
        pairs, counts = np.unique(uses, return_counts=True)
        hashes, owners = np.divmod(pairs, self.size)
        self.hashes, firsts, documents = np.unique(hashes, return_index=True, return_counts=True)
        weights = (1 + np.log(counts)) * _document_weights(corpus)[owners]
        self._frequencies = documents, np.add.reduceat(weights, firsts)

    def frequencies(self, hashes: Records) -> Frequencies:
        """Frequencies parallel to `hashes`, which must be sorted and include all of these terms."""
        frequencies = np.zeros((2, len(hashes)))
        frequencies[:, np.searchsorted(hashes, self.hashes)] = self._frequencies
        return Frequencies(*frequencies)

    def describe(self, term: int, documents: int) -> WeighedTerm:
        names = Counter(self._names[at] for at in np.flatnonzero(self._name_hashes == term))
        word = np.flatnonzero(self._corpus.hashes == term)
        text, type_ = names.most_common(1)[0][0] if names else ("", "")
        if len(word):
            # A word keeps its entity type only if it was tagged often enough.
            text = self._corpus.spelled(word)[0]
            if 3 * names.total() < documents:
                type_ = ""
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
    now, before = window.frequencies(hashes), past.frequencies(hashes)
    general = np.exp(-idf(hashes.astype(np.uint32)))
    p, q = _normalise(now.uses), _normalise(before.uses + PRIOR_COUNT + PRIOR_DOCUMENTS * general)
    # Adding q - p, which sums to zero, makes each term's contribution non-negative, and small for a
    # common word whose share barely changes.
    contributions = _pointwise_kl(p, q) + (q - p) / np.log(2)
    rose = (p > q) & (now.documents / window.size > before.documents / max(past.size, 1))
    rose &= now.documents >= min(2, window.size)
    return Difference(
        contributions.sum(), _top_terms(window, hashes, contributions, rose, now, before, limit), []
    )


def distinctive_terms(first: Terms, second: Terms, limit: int) -> Difference:
    """By the Jensen-Shannon divergence between the two. Neither may be without terms."""
    hashes = np.union1d(first.hashes, second.hashes)
    ones, others = first.frequencies(hashes), second.frequencies(hashes)
    p, q = _normalise(ones.uses), _normalise(others.uses)
    contributions = (_pointwise_kl(p, (p + q) / 2) + _pointwise_kl(q, (p + q) / 2)) / 2
    return Difference(
        contributions.sum(),
        _top_terms(first, hashes, contributions, p > q, ones, others, limit),
        _top_terms(second, hashes, contributions, q > p, others, ones, limit),
    )


def _document_weights(corpus: Corpus) -> F64:
    stories = [document.story for document in corpus.documents]
    sizes, most = Counter(stories), max(STORY_DOCUMENTS, STORY_SHARE * len(stories))
    return np.array([min(most / sizes[story], 1) if story else 1 for story in stories], float)


def _normalise(uses: F64) -> F64:
    shares: F64 = uses / uses.sum()
    return shares


def _pointwise_kl(p: F64, q: F64) -> F64:
    bits: F64 = p * np.log2(np.where(p > 0, p / q, 1))
    return bits


def _top_terms(
    side: Terms,
    hashes: Records,
    contributions: F64,
    wanted: Records,
    own: Frequencies,
    other: Frequencies,
    limit: int,
) -> list[WeighedTerm]:
    terms, whole = [], contributions.sum()
    for at in highest(contributions * wanted, limit):
        term = side.describe(hashes[at], int(own.documents[at]))
        term.score, term.other_documents = contributions[at] / whole, int(other.documents[at])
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
