"""Training with the shipped word vectors, so that a model knows words that no example has.

The mean of a text's word vectors is linear in its terms. So the weights that are learnt for that
mean are added into the terms' rows, and the model costs no more in use.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import Stemmer

from wenliu.core.models.files import load_shipped
from wenliu.engine.index.vectors import dequantise, read_phrases
from wenliu.native.jit import F32, I64
from wenliu.nlp.features.fitting import Examples, fit
from wenliu.nlp.features.linear import contributions, score
from wenliu.nlp.features.sparse import Vectors
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Extractor, Features, corpus_features
from wenliu_services.classifier.methods import Method, entropy_weights, naive_bayes

RIDGE_PENALTY = 30.0
PASSES = 8
SVM_COST, RIDGE_SHARE, BAYES_SHARE = 0.2, 0.5, 0.03


class TermVectors(NamedTuple):
    rows: I64  # those of the model that have a vector
    vectors: F32
    size: int  # of the model

    def table(self, columns: F32) -> F32:
        """A model's table, with these rows filled."""
        table = np.zeros((self.size, columns.shape[1]), np.float32)
        table[self.rows] = columns
        return table


def with_word_vectors(documents: Iterable[Document], vectors: Vectors, rows: int) -> Method:
    """The method for examples with these vectors. Naive Bayes is mixed in, for rare terms."""
    known = term_vectors(documents, Features.of, rows)
    means = score(vectors, known.table(known.vectors))

    def learn(examples: Examples, rows: int) -> tuple[F32, F32]:
        table, bias = ridge(examples, known, means)
        softer = examples._replace(costs=examples.costs * SVM_COST)
        table, bias = refined(softer, RIDGE_SHARE * table, bias, entropy_weights(examples, rows))
        return table + BAYES_SHARE * naive_bayes(examples, rows)[0], bias

    return learn


def term_vectors(documents: Iterable[Document], extract: Extractor, size: int) -> TermVectors:
    """A term's vector is the mean of those of the words that have it. Short words count most.

    The shipped vectors have one spelling of each English stem. The documents supply the others.
    """
    shipped, stem = load_shipped("vectors"), Stemmer.Stemmer("english").stemWords
    words = [word.lower() for word in read_phrases(shipped["words"])]
    numbers = dict(zip(stem(words), range(len(words)), strict=True))
    text = " ".join(f"{document.title} {document.text}" for document in documents).lower()
    spellings = sorted({*words, *re.findall("[a-z]+", text)})
    found = zip(spellings, map(numbers.get, stem(spellings)), strict=True)
    known = {word: number for word, number in found if number is not None}
    terms, _, _, bounds = corpus_features([Document(text=word) for word in known], extract).words
    order, sizes = np.argsort(terms & (size - 1), kind="stable"), np.diff(bounds)
    rows, starts = np.unique((terms & (size - 1))[order], return_index=True)
    owners = np.repeat(list(known.values()), sizes)[order]
    weights = (np.repeat(sizes, sizes)[order, None] ** -3.0).astype(np.float32)
    sums = np.add.reduceat(dequantise(shipped["codes"])[owners] * weights, starts)
    means = sums / np.add.reduceat(weights, starts)
    return TermVectors(rows, means.astype(np.float32, copy=False), size)


def ridge(examples: Examples, known: TermVectors, means: F32) -> tuple[F32, F32]:
    """Ridge regression on `means`, each example's mean vector. Returns a table and the biases."""
    shares = examples.costs / examples.costs.sum()
    centre, target = shares @ means, shares @ examples.signs
    weighted = (means - centre).T * examples.costs
    gram = weighted @ means + RIDGE_PENALTY * np.eye(len(centre), dtype=np.float32)
    weights = np.linalg.solve(gram, weighted @ examples.signs)
    return known.table(known.vectors @ weights), target - centre @ weights


def refined(
    examples: Examples, table: F32, bias: F32, scales: F32 | None = None
) -> tuple[F32, F32]:
    """This model, plus an SVM over the terms that learns what it gets wrong.

    The SVM sees each row's terms times its entry in `scales`, and so relies most on the largest.
    """
    scales = np.ones(len(table), np.float32) if scales is None else scales
    scores, vectors = score(examples.vectors, table) + bias, examples.vectors
    examples = examples._replace(vectors=vectors._replace(weights=contributions(vectors, scales)))
    update, _ = fit(examples, len(table), logistic=False, passes=PASSES, base_scores=scores)
    return table + update * scales[:, None], bias
