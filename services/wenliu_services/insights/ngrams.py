"""A word n-gram model: Good-Turing discounts with Katz's back-off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F64, Records

# Counts above this are reliable as they are.
MAX_DISCOUNTED = 5


class Level(NamedTuple):
    """The n-grams of one length above 1. A context is an n-gram's place in the level below."""

    keys: Records  # sorted: context * words + last word
    probabilities: F64
    backoffs: F64  # by context


class NgramModel:
    """Words are numbers below `unknown`, which stands for all the words that were never seen."""

    def __init__(self, text: Records, unknown: int, order: int = 3) -> None:
        self.unknown, self.order, self._words = unknown, order, unknown + 1
        counts = np.bincount(text, minlength=self._words)
        kept = counts * _discounts(counts)
        # Unseen words get the discounted mass, plus one count in case that is zero.
        kept[unknown] = len(text) + 1 - kept.sum()
        self.unigrams: F64 = kept / (len(text) + 1)
        self._levels: list[Level] = []
        # By place in the text: the n-gram that starts there, at the level last built.
        ngrams, lower = text.astype(np.int64), self.unigrams
        for length in range(2, order + 1):
            all_keys = ngrams[:-1] * self._words + text[length - 1 :]
            keys, longer, counts = np.unique(all_keys, return_inverse=True, return_counts=True)
            backed_off = np.empty(len(keys))
            backed_off[longer] = lower[ngrams[1:]]
            self._levels.append(self._level(keys, counts, backed_off, len(lower)))
            ngrams, lower = longer, self._levels[-1].probabilities

    def probabilities(self, context: Sequence[int], words: Records) -> F64:
        """Of each word, after the last words of the context."""
        found: F64 = self.unigrams[words]
        for length, level in enumerate(self._levels[: len(context)], 1):
            if (place := self._index_of(context[-length:])) < 0 or not len(level.keys):
                break
            keys = place * self._words + words.astype(np.int64)
            at = level.keys.searchsorted(keys).clip(max=len(level.keys) - 1)
            seen = level.keys[at] == keys
            found = np.where(seen, level.probabilities[at], level.backoffs[place] * found)
        return found

    def log_probability(self, words: Sequence[int]) -> float:
        each = (self.probabilities(words[:at], np.array([word])) for at, word in enumerate(words))
        return float(sum(np.log(one[0]) for one in each))

    def followers(self, word: int) -> Records:
        keys = self._levels[0].keys
        first, end = keys.searchsorted([word * self._words, (word + 1) * self._words])
        followers: Records = keys[first:end] % self._words
        return followers

    def _index_of(self, ngram: Sequence[int]) -> int:
        place = ngram[0]
        for level, word in zip(self._levels, ngram[1:], strict=False):
            key = place * self._words + word
            place = int(level.keys.searchsorted(key))
            if place == len(level.keys) or level.keys[place] != key:
                return -1
        return place

    def _level(self, keys: Records, counts: Records, backed_off: F64, contexts: int) -> Level:
        context_ids, kept = keys // self._words, counts * _discounts(counts)
        totals = np.bincount(context_ids, counts, contexts)
        # A context with nothing discounted would rule out every other word.
        totals = totals + (np.bincount(context_ids, kept, contexts) == totals)
        probabilities = kept / totals[context_ids]
        leftover_mass = 1 - np.bincount(context_ids, probabilities, contexts)
        return Level(
            keys,
            probabilities,
            leftover_mass / (1 - np.bincount(context_ids, backed_off, contexts)),
        )


def _discounts(counts: Records) -> F64:
    """The share of each count that is kept."""
    capped = counts.clip(max=MAX_DISCOUNTED + 2)
    counts_of_counts = np.bincount(capped, minlength=MAX_DISCOUNTED + 3)
    r = np.arange(1, MAX_DISCOUNTED + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        common = (MAX_DISCOUNTED + 1) * counts_of_counts[MAX_DISCOUNTED + 1] / counts_of_counts[1]
        katz = ((r + 1) * counts_of_counts[r + 1] / (r * counts_of_counts[r]) - common) / (
            1 - common
        )
    shares = np.ones(MAX_DISCOUNTED + 3)
    # Where a small corpus makes Katz's discount invalid, use an absolute discount of 0.5.
    shares[r] = np.where((katz > 0) & (katz < 1), katz, 1 - 0.5 / r)
    return shares.take(capped)
