"""A spam filter from labelled documents."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.batch import Batch
from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, Bools
from wenliu.nlp.features.fitting import FOLDS, Examples, fit, stratified_folds
from wenliu.nlp.features.sparse import Vectors, joined, scaled
from wenliu.runtime.request_documents import in_batches
from wenliu.v1.document_pb2 import Document
from wenliu_services.spam.filter import NORM_PADDING, RATIO_SCALE, ROWS, SpamFilter, spam_terms

SMOOTHING = 1.0  # additive smoothing of term counts, split between the classes by size
COST = 400.0


def corpus_terms(documents: Sequence[Document]) -> Vectors:
    return joined([spam_terms(Batch.of(part)) for part in in_batches(documents)])


def train_filter(vectors: Vectors, is_spam: Bools, sample_weight: F32 | None = None) -> SpamFilter:
    """Fit NBSVM-style features (Wang and Manning 2012) by logistic regression.

    A document with a sample weight of 0 is left out.
    """
    sample_weight = np.ones(len(is_spam), np.float32) if sample_weight is None else sample_weight
    rows, sizes = vectors.terms & (ROWS - 1), np.diff(vectors.bounds)
    in_spam, in_ham = (
        np.bincount(rows, np.repeat(sample_weight * chosen, sizes), ROWS)
        for chosen in (is_spam, ~is_spam)
    )
    if not (in_spam.any() and in_ham.any()):
        raise InvalidInput("training needs both spam and ham")
    share = in_spam.sum() / (in_spam.sum() + in_ham.sum())
    ratios = np.log(in_spam / share + SMOOTHING) - np.log(in_ham / (1 - share) + SMOOTHING)
    abs_ratios = (np.rint(np.abs(ratios) * RATIO_SCALE) / RATIO_SCALE).astype(np.float32)

    signs = np.where(is_spam, 1, -1).astype(np.float32)[:, None]
    examples = Examples(scaled(vectors, abs_ratios, NORM_PADDING), signs, COST * sample_weight)
    refit, bias = fit(examples, ROWS, logistic=True)
    table = np.stack([refit[:, 0] * abs_ratios, abs_ratios**2], axis=1)
    idf = np.log(2 * sample_weight.sum() / (1 + in_spam + in_ham)).clip(1).astype(np.float32)
    return SpamFilter(table, idf, float(bias[0]))


def cross_validate(vectors: Vectors, is_spam: Bools) -> F32:
    """Each document's log odds under a filter that was trained on the other folds."""
    folds, odds = stratified_folds(is_spam), np.zeros(len(is_spam), np.float32)
    for fold in range(FOLDS):
        held_out = folds == fold
        trained = train_filter(vectors, is_spam, (~held_out).astype(np.float32))
        odds[held_out] = trained.log_odds(vectors)[held_out]
    return odds


def summary(odds: F32, is_spam: Bools) -> dict[str, float]:
    """Recall on spam and false positive rate on ham, for the classes that are present."""
    spam, ham, shares = odds[is_spam], odds[~is_spam], {}
    if len(spam):
        shares["spam_caught"] = float(np.mean(spam > 0))
    if len(ham):
        shares["ham_flagged"] = float(np.mean(ham > 0))
    if len(spam) and len(ham):
        threshold = np.quantile(ham, 0.99, method="higher")
        shares["caught_at_1_percent_flagged"] = float(np.mean(spam > threshold))
    return shares
