"""New word discovery: Han n-grams with high pointwise mutual information and branching entropy."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.text.folding import CODE_BITS, as_text
from wenliu.core.text.kinds import HAN
from wenliu.native.jit import F64, I32, Records
from wenliu.v1.insights_pb2 import ProposedWord
from wenliu_services.insights.corpus import number_keys

MAX_LENGTH = 6
MIN_COUNT = 4
MIN_ENTROPY = 1.0  # in bits, on each side: two neighbours that are equally likely
# The least normalised PMI: PMI divided by the n-gram's self-information.
MIN_NPMI = 0.3
# Entropy is capped here, since phrases and particles have high entropy too.
ENTROPY_CAP = 3.0
EXAMPLE_MARGIN = 15


class Ngrams(NamedTuple):
    """The distinct n-grams that occur at least MIN_COUNT times."""

    starts: Records  # one occurrence of each, in the folded characters
    lengths: Records
    counts: Records
    pmi: F64
    left: F64
    right: F64


def propose_words(batch: Batch, is_known: Callable[[str], bool]) -> Iterator[ProposedWord]:
    """Candidates, the best first. `is_known` is called with folded words."""
    folded = batch.folded
    # A zero stands for whatever is not Han, and between texts.
    chars = np.insert(np.where(folded.kinds == HAN, folded.chars, 0), folded.bounds, 0)
    ngrams = Ngrams(
        *map(np.concatenate, zip(*_ngram_statistics(chars.astype(np.uint64)), strict=True))
    )
    self_information = np.log2((np.count_nonzero(chars) + 1) / ngrams.counts)
    npmi, entropy = ngrams.pmi / self_information, np.minimum(ngrams.left, ngrams.right)
    scores = npmi * np.minimum(entropy, ENTROPY_CAP) / ENTROPY_CAP
    accepted = np.flatnonzero((npmi >= MIN_NPMI) & (entropy >= MIN_ENTROPY))
    padded_bounds = folded.bounds + np.arange(len(folded.bounds))
    for at in accepted[np.argsort(-scores[accepted], kind="stable")]:
        start, length = ngrams.starts[at], ngrams.lengths[at]
        if is_known(as_text(chars[start : start + length])):
            continue
        text = int(np.searchsorted(padded_bounds, start)) - 1
        first, last = folded.sources[[start - text - 1, start + length - text - 2]].tolist()
        stored = batch.texts[text]
        example = stored[max(first - EXAMPLE_MARGIN, 0) : last + 1 + EXAMPLE_MARGIN]
        yield ProposedWord(
            word=stored[first : last + 1],
            score=scores[at],
            count=ngrams.counts[at],
            mutual_information=ngrams.pmi[at],
            left_entropy=ngrams.left[at],
            right_entropy=ngrams.right[at],
            example=" ".join(example.split()),
        )


def _ngram_statistics(chars: Records) -> Iterator[Ngrams]:
    """Yield the statistics for each n from 2 up, with Apriori pruning.

    An n-gram is counted only where its prefix is frequent. `chars` is 0 at both ends, and for
    anything but Han.
    """
    starts = np.flatnonzero(chars).astype(np.int32)
    total = len(starts)
    ngrams, firsts = number_keys(chars[starts])
    counts_at: dict[int, I32] = {}  # by n: the count of the n-gram at each offset
    for length in range(1, MAX_LENGTH + 1):
        counts, examples = np.bincount(ngrams), starts[firsts]
        counts_at[length] = np.zeros(len(chars), np.int32)
        counts_at[length][starts] = counts[ngrams]
        frequent = counts[ngrams] >= MIN_COUNT
        starts, ngrams = starts[frequent], ngrams[frequent]
        right, longer = _branching_entropy(ngrams, chars[starts + length], counts)
        if length > 1:
            left, _ = _branching_entropy(ngrams, chars[starts - 1], counts)
            kept = np.flatnonzero(counts >= MIN_COUNT)
            at = examples[kept]
            halves = [
                counts_at[cut][at].astype(float) * counts_at[length - cut][at + cut]
                for cut in range(1, length)
            ]
            pmi = np.log2(counts[kept] * float(total) / np.max(halves, axis=0))
            lengths = np.full(len(kept), length)
            yield Ngrams(at, lengths, counts[kept], pmi, left[kept], right[kept])
        extendable = chars[starts + length] > 0
        starts = starts[extendable]
        ngrams, firsts = number_keys(longer[extendable].astype(np.uint64))


def _branching_entropy(ngrams: I32, neighbours: Records, counts: Records) -> tuple[F64, I32]:
    """Each n-gram's branching entropy, and an id for each pair of n-gram and neighbour."""
    pairs, firsts = number_keys(ngrams.astype(np.uint64) << np.uint64(CODE_BITS) | neighbours)
    pair_counts, owners = np.bincount(pairs), ngrams[firsts]
    # Each occurrence next to punctuation counts as a distinct neighbour.
    alike = np.where(neighbours[firsts] > 0, pair_counts, 1)
    bits = pair_counts * np.log2(counts[owners] / alike)
    return np.bincount(owners, bits, len(counts)) / counts, pairs
