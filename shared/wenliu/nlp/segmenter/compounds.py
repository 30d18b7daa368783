"""Coarse segmentation: joining basic words into longer dictionary words and into dates."""

import numpy as np

from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import DIGIT
from wenliu.native.jit import I32, U8, U32, U64, kernel
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.segmenter.lexicon import (
    CEDICT_SHIFT,
    CLASS_BITS,
    LEVELS_PER_DOUBLING,
    TAG_SHIFT,
    TAGS,
)
from wenliu.nlp.segmenter.phrases import IS_PREFIX, extend_phrase
from wenliu.nlp.segmenter.units import Spans

# jieba's counts sum to 2^26, so a word's negative log probability is this minus its level.
TOTAL_LEVEL = 26 * LEVELS_PER_DOUBLING
DATE_PARTS = np.array([ord(char) for char in "年月日时分秒"])
# jieba also lists phrases such as 这是 and 三天. These tags, or being in CC-CEDICT, make a word.
IS_WORD = np.array([tag in ("n", "i", "nr", "nrt", "ns", "nt", "nz", "j") for tag in TAGS])


@kernel
def _date_size(chars: U32, kinds: U8, words: Spans, first: int) -> int:
    """How many words from `first` on are numbers, each with the next smaller part of a date."""
    starts, ends = words
    at, expected = first, -1
    while at + 1 < len(starts) and kinds[starts[at]] == DIGIT and ends[at + 1] == ends[at] + 1:
        part = 0
        while part < len(DATE_PARTS) and DATE_PARTS[part] != chars[ends[at]]:
            part += 1
        follows = at == first or (part == expected and starts[at] == ends[at - 1])
        if part == len(DATE_PARTS) or not follows:
            break
        at, expected = at + 2, part + 1
    return at - first


@kernel
def compound_sizes(chars: U32, kinds: U8, words: Spans, lexicon: U64) -> I32:
    """The number of words in each compound, in text order.

    Finds the most probable path through the DAG of dictionary words under a unigram model, by
    dynamic programming from the end, as jieba does. `words` index `chars` and `kinds`, and
    `lexicon` is a phrase table with the values that `lexicon.py` describes. A date is always one
    compound.
    """
    starts, ends = words
    costs, sizes = np.zeros(len(starts) + 1, np.int64), np.ones(len(starts), np.int32)
    for first in range(len(starts) - 1, -1, -1):
        state = GOLDEN
        for at in range(first, len(starts)):
            if at > first and starts[at] > ends[at - 1]:
                break
            state = extend_phrase(state, chars, starts[at], ends[at], False)
            entry = look_up(lexicon, state)
            value = entry >> 1
            cost = TOTAL_LEVEL - (value >> CLASS_BITS) + costs[at + 1]
            is_word = IS_WORD[value >> TAG_SHIFT & 15] or value >> CEDICT_SHIFT & 3
            if at == first or (is_word and cost <= costs[first]):
                costs[first], sizes[first] = cost, at - first + 1
            if not entry & IS_PREFIX:
                break
        size = _date_size(chars, kinds, words, first)
        if size:
            costs[first], sizes[first] = costs[first + size], size

    count = at = 0
    while at < len(starts):
        sizes[count] = sizes[at]
        at += sizes[count]
        count += 1
    return sizes[:count]
