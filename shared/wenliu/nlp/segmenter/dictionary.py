"""Segmenting by a vocabulary alone: longest match, fewest words, or a word bigram model."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wenliu.core.models.files import Arrays
from wenliu.core.text.hashing import GOLDEN
from wenliu.native.jit import F32, I32, U32, U64, Bools, inline, kernel
from wenliu.native.perfect_hash import build_table, look_up
from wenliu.nlp.segmenter.phrases import (
    IS_PREFIX,
    extend_phrase,
    load_phrases,
    pair_hash,
    pair_hashes,
    phrase_arrays,
)
from wenliu.nlp.segmenter.units import Spans

DICTIONARY_METHODS = ("longest-match", "fewest-words", "ngram")

# Words are numbered from 1, and 0 is any unknown unit. None is longer than this many units.
LONGEST = 8
# Absolute discounting: subtracted from each bigram's count, and given to unseen bigrams.
DISCOUNT = 0.75
# A bigram's cost is stored in the hash table in fixed point, with this scale.
COST_STEPS = 1024


class Vocabulary(NamedTuple):
    """Costs are negative log probabilities. With no pairs and equal costs, fewest words win."""

    words: U64
    costs: F32  # of each word on its own
    backoffs: F32  # added after each word, when the pair is unknown
    pairs: U64
    greedy: bool


def count_vocabulary(method: str, sentences: Sequence[Sequence[str]]) -> Arrays:
    """From sentences of folded words."""
    counts = Counter(word for words in sentences for word in words)
    word_ids = {word: word_id for word_id, word in enumerate(counts, 1)}
    costs, backoffs = np.ones(len(word_ids) + 1), np.zeros(len(word_ids) + 1)
    pairs, pair_costs = np.zeros((0, 2), np.int32), np.zeros(0)
    if method == "ngram":
        unigram = np.array([DISCOUNT, *counts.values()]) / counts.total()
        seen = Counter(p for words in sentences for p in pairwise(word_ids[w] for w in words))
        pairs = np.array(list(seen), np.int32).reshape(-1, 2)
        pair_counts, firsts = np.array(list(seen.values())), pairs[:, 0]
        totals = np.bincount(firsts, pair_counts, len(unigram))
        followers = np.bincount(firsts, minlength=len(unigram))
        backoff_mass = np.divide(
            DISCOUNT * followers, totals, np.ones(len(unigram)), where=totals > 0
        )
        probabilities = (pair_counts - DISCOUNT) / totals[firsts] + backoff_mass[firsts] * unigram[
            pairs[:, 1]
        ]
        costs, backoffs, pair_costs = (
            -np.log(unigram),
            -np.log(backoff_mass),
            -np.log(probabilities),
        )
    return {
        **phrase_arrays(word_ids),
        "costs": costs.astype(np.float32),
        "backoffs": backoffs.astype(np.float32),
        "pairs": pairs,
        "pair_costs": pair_costs.astype(np.float32),
        "greedy": np.array(method == "longest-match"),
    }


def load_vocabulary(arrays: Arrays) -> Vocabulary:
    costs, backoffs = arrays["costs"].astype(np.float32), arrays["backoffs"].astype(np.float32)
    pairs, pair_costs = arrays["pairs"].astype(np.int32), arrays["pair_costs"]
    if not (
        costs.shape == backoffs.shape == (len(arrays["values"]) + 1,)
        and pairs.shape == (len(pair_costs), 2)
        and np.isfinite(costs + backoffs).all()
    ):
        raise ValueError("its arrays do not fit together")
    table = build_table(pair_hashes(pairs), (pair_costs * COST_STEPS + 1).astype(np.uint32))
    return Vocabulary(load_phrases(arrays), costs, backoffs, table, bool(arrays["greedy"]))


@kernel
def split_by_vocabulary(chars: U32, units: Spans, begins: Bools, vocabulary: Vocabulary) -> Spans:
    """Viterbi over the word lattice with a back-off bigram model, from the end of the text.

    Lattice arrays are indexed `[first unit, size in units - 1]`. No word crosses a unit where
    `begins` is set. A greedy vocabulary gives forward maximum matching instead.
    """
    starts, ends = units
    count = len(starts)
    word_ids = np.zeros((count + 1, LONGEST), np.int32)
    rest_cost = np.full(
        (count + 1, LONGEST), math.inf
    )  # the least cost of all that follows the word
    next_size = np.zeros((count + 1, LONGEST), np.uint8)
    for first in range(count - 1, -1, -1):
        state = GOLDEN
        for at in range(first, min(first + LONGEST, count)):
            if at > first and begins[at]:
                break
            state = extend_phrase(state, chars, starts[at], ends[at], False)
            entry = look_up(vocabulary.words, state)
            word_id = min(entry >> 1, len(vocabulary.costs) - 1)
            if word_id or at == first:
                cost, size = _best_next(vocabulary, word_id, word_ids[at + 1], rest_cost[at + 1])
                word_ids[first, at - first], next_size[first, at - first] = word_id, size
                rest_cost[first, at - first] = cost if at + 1 < count else 0.0
            if not entry & IS_PREFIX:
                break

    words = Spans(np.empty(count, np.int32), np.empty(count, np.int32))
    found = at = 0
    size = _best_next(vocabulary, 0, word_ids[0], rest_cost[0])[1]
    while at < count:
        words.starts[found], words.ends[found] = starts[at], ends[at + size]
        found, at, size = found + 1, at + size + 1, next_size[at, size]
    return Spans(words.starts[:found], words.ends[:found])


@inline
def _best_next(
    vocabulary: Vocabulary, before: int, word_ids: I32, rest_cost: F32
) -> tuple[float, int]:
    """The cost and size - 1 of the best word after `before`, at one lattice position."""
    best, best_size = math.inf, 0
    for size in range(LONGEST):
        if rest_cost[size] < math.inf:
            bigram = look_up(vocabulary.pairs, pair_hash(before, word_ids[size]))
            unigram = vocabulary.backoffs[before] + vocabulary.costs[word_ids[size]]
            cost = rest_cost[size] + (bigram / COST_STEPS if bigram else unigram)
            if cost <= best or vocabulary.greedy:
                best, best_size = cost, size
    return best, best_size
