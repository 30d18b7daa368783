"""How much each word and wording of a question counts, judged by the user's own documents."""

from typing import NamedTuple, Self

import numpy as np

from wenliu.engine.index.vectors import sum_vectors, vocabulary_rows, word_vectors
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.wordings import count_wordings
from wenliu.engine.query.scoring import DOCUMENTS, FIRST_TERM
from wenliu.engine.query.snapshot import Snapshot, check_statistics
from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, F64, I64

# A wording is weighed by its company with at most so many of the question's other words.
MAX_CONTEXTS = 6
# A document has a context word if it has a wording of at least this weight.
STRONG = 0.4
# What a translation's cosine with the other words counts, beside its mutual information with them.
# It decides where the documents are too few to.
NEARNESS = 2
MAX_GAIN = 4  # over its weight in the table
MIN_WEIGHT = 0.1
# A word that no document has in any wording keeps this share of its weight.
ABSENT = 0.5


class Weights(NamedTuple):
    statistics: I64  # of the question's own terms, as `--any` has them
    wordings: F32
    words: F32  # they add up to 1

    def pack(self) -> bytes:
        # Every page token holds this, so it is small.
        weights = np.concatenate([self.wordings, self.words]).astype(np.float16)
        return self.statistics.tobytes() + weights.tobytes()

    @classmethod
    def unpack(cls, question: Question, packed: bytes) -> Self:
        size, wordings = 8 * _statistics(question), len(question.texts)
        if len(packed) != size + 2 * (wordings + len(question.words)):
            raise InvalidInput("the page token is not from this search")
        weights = np.frombuffer(packed[size:], np.float16).astype(np.float32)
        statistics = np.frombuffer(bytearray(packed[:size]), np.int64)
        check_statistics(packed[:size], len(statistics) - FIRST_TERM)
        if not ((weights >= 0) & (weights <= 1)).all():
            raise InvalidInput("the page token is not from this search")
        return cls(statistics, weights[:wordings], weights[wordings:])


def measure(snapshot: Snapshot, question: Question) -> bytes:
    """The counts that `weigh` needs, as int64. Those of several snapshots add up."""
    strong, contexts = question.priors >= STRONG, _contexts(question)
    counts = count_wordings(snapshot.table, question.wordings, strong, contexts)
    statistics = snapshot.term_statistics(question.query)
    return statistics[: 8 * _statistics(question)] + counts.tobytes()


def weigh(question: Question, measured: I64) -> Weights:
    statistics, counts = np.split(measured, [_statistics(question)])
    counts, words = counts.reshape(len(question.texts) + 1, -1), question.word_of
    documents, doc_freqs = max(statistics[DOCUMENTS], 1), counts[:-1, 0]
    is_own = np.diff(words, prepend=-1) > 0
    weights = question.priors * (doc_freqs > 0)
    is_latin = np.array([text.isascii() for text in question.texts], np.bool_)
    translated = is_latin != is_latin[is_own][words]
    company = _information(question, counts) + NEARNESS * _nearness(question)
    weights[translated] *= np.exp(company[translated])
    # A word's likeliest translation here counts as much as the word, unless it is a poor one.
    best, prior = np.full((2, len(question.words)), 1e-9)
    np.maximum.at(best, words, weights * translated)
    np.maximum.at(prior, words, question.priors * translated * (doc_freqs > 0))
    weights[translated] *= (np.sqrt(prior) / best)[words[translated]]
    weights = np.minimum(weights, MAX_GAIN * question.priors, dtype=np.float32)
    # A doubtful translation that most documents have would make them all match.
    weights *= 1 - (1 - weights) * (doc_freqs / documents * 2).clip(0, 1)
    weights[weights < MIN_WEIGHT] = 0

    doc_freq = np.bincount(words, weights * doc_freqs, len(question.words)).clip(0, documents)
    word_weights = np.log1p((documents - doc_freq + 0.5) / (doc_freq + 0.5))
    word_weights *= np.where(doc_freq, 1, ABSENT) * [word.share for word in question.words]
    if question.is_passage:
        word_weights *= [word.salience for word in question.words]
    return Weights(statistics, weights, (word_weights / word_weights.sum()).astype(np.float32))


def _information(question: Question, counts: I64) -> F64:
    """The sum of each wording's pointwise mutual information with the other words.

    It is smoothed, and damped since those words are not independent.
    """
    contexts, together = _contexts(question), counts[:-1, 1:]
    expected = counts[:-1, :1] * (counts[-1, 1:] / max(counts[-1, 0], 1))
    others = question.word_of[:, None] != contexts
    information = (np.log((together + 1) / (expected + 1)) * others).sum(axis=1)
    damped: F64 = information / np.sqrt(others.sum(axis=1).clip(1))
    return damped


def _nearness(question: Question) -> F32:
    """The cosine of each wording's vector with that of the other words."""
    tokens, model = question.tokens, word_vectors()
    sizes = np.zeros(len(tokens.ids) + 1, np.uint8)
    sizes[tokens.bounds[:-1]] = np.diff(tokens.bounds).clip(0, 255)
    vectors = sum_vectors(*vocabulary_rows(tokens.ids, sizes, tokens.bounds, model.table), model)
    salience = np.array([word.salience for word in question.words], np.float32)
    own = vectors[question.wordings.word_bounds[:-1]] * salience[:, None]
    others = own.sum(axis=0) - own
    others /= np.linalg.norm(others, axis=1, keepdims=True).clip(1e-9)
    cosines: F32 = (vectors * others[question.word_of]).sum(axis=1)
    return cosines


def _contexts(question: Question) -> I64:
    order = np.argsort([-word.salience for word in question.words], kind="stable")
    return order[: MAX_CONTEXTS if len(order) > 1 else 0].astype(np.int64)


def _statistics(question: Question) -> int:
    """How many it needs. A passage has too many terms to score them all."""
    return FIRST_TERM + len(question.query.program.payloads) * (not question.is_passage)
