"""Runs of Han characters that hold together (mutual information) and move freely (entropy)."""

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
MIN_USES = 4
MIN_ENTROPY = 1.0  # in bits, on each side: two neighbours that are equally likely
# Mutual information is divided by the most that a run so rare could have.
MIN_COHESION = 0.3
# More variety than this is no further sign of a word: phrases and particles have it too.
ENOUGH_ENTROPY = 3.0
EXAMPLE_MARGIN = 15


class Runs(NamedTuple):
    """The distinct runs of one length that are used often enough."""

    starts: Records  # one use of each, in the folded characters
    lengths: Records
    uses: Records
    information: F64
    left: F64
    right: F64


def propose_words(batch: Batch, is_known: Callable[[str], bool]) -> Iterator[ProposedWord]:
    """The surest first. `is_known` is asked about folded words."""
    folded = batch.folded
    # A zero stands for whatever is not Han, and between texts.
    chars = np.insert(np.where(folded.kinds == HAN, folded.chars, 0), folded.bounds, 0)
    runs = Runs(*map(np.concatenate, zip(*_measure_runs(chars.astype(np.uint64)), strict=True)))
    rarity = np.log2((np.count_nonzero(chars) + 1) / runs.uses)
    cohesion, freedom = runs.information / rarity, np.minimum(runs.left, runs.right)
    scores = cohesion * np.minimum(freedom, ENOUGH_ENTROPY) / ENOUGH_ENTROPY
    fit = np.flatnonzero((cohesion >= MIN_COHESION) & (freedom >= MIN_ENTROPY))
    padded_bounds = folded.bounds + np.arange(len(folded.bounds))
    for at in fit[np.argsort(-scores[fit], kind="stable")]:
        start, length = runs.starts[at], runs.lengths[at]
        if is_known(as_text(chars[start : start + length])):
            continue
        text = int(np.searchsorted(padded_bounds, start)) - 1
        first, last = folded.sources[[start - text - 1, start + length - text - 2]].tolist()
        stored = batch.texts[text]
        example = stored[max(first - EXAMPLE_MARGIN, 0) : last + 1 + EXAMPLE_MARGIN]
        yield ProposedWord(
            word=stored[first : last + 1],
            score=scores[at],
            count=runs.uses[at],
            mutual_information=runs.information[at],
            left_entropy=runs.left[at],
            right_entropy=runs.right[at],
            example=" ".join(example.split()),
        )


def _measure_runs(chars: Records) -> Iterator[Runs]:
    """Longer and longer. A run is only counted where its beginning was frequent."""
    starts = np.flatnonzero(chars).astype(np.int32)
    total = len(starts)
    runs, firsts = number_keys(chars[starts])
    uses_at: dict[int, I32] = {}  # by length: the uses of the run that starts at each character
    for length in range(1, MAX_LENGTH + 1):
        uses, examples = np.bincount(runs), starts[firsts]
        uses_at[length] = np.zeros(len(chars), np.int32)
        uses_at[length][starts] = uses[runs]
        frequent = uses[runs] >= MIN_USES
        starts, runs = starts[frequent], runs[frequent]
        right, longer = _neighbours(runs, chars[starts + length], uses)
        if length > 1:
            left, _ = _neighbours(runs, chars[starts - 1], uses)
            kept = np.flatnonzero(uses >= MIN_USES)
            at = examples[kept]
            halves = [
                uses_at[cut][at].astype(float) * uses_at[length - cut][at + cut]
                for cut in range(1, length)
            ]
            information = np.log2(uses[kept] * float(total) / np.max(halves, axis=0))
            lengths = np.full(len(kept), length)
            yield Runs(at, lengths, uses[kept], information, left[kept], right[kept])
        going_on = chars[starts + length] > 0
        starts = starts[going_on]
        runs, firsts = number_keys(longer[going_on].astype(np.uint64))


def _neighbours(runs: I32, neighbours: Records, uses: Records) -> tuple[F64, I32]:
    """The entropy of each run's neighbours, and a number for each run with its neighbour."""
    pairs, firsts = number_keys(runs.astype(np.uint64) << np.uint64(CODE_BITS) | neighbours)
    counts, owners = np.bincount(pairs), runs[firsts]
    # Each use beside punctuation counts as a neighbour of its own.
    alike = np.where(neighbours[firsts] > 0, counts, 1)
    bits = counts * np.log2(uses[owners] / alike)
    return np.bincount(owners, bits, len(uses)) / uses, pairs
