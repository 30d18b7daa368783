"""Finds the phrases of the sentiment lexicon, with negation, and pairs measures with directions.

A model weighs kinds of cue, not phrases. So what it learns of "recall" holds for 召回, and for
every other phrase of that kind that its training set lacks.
"""

from functools import cache

import numpy as np

from wenliu.core.models.files import load_shipped
from wenliu.core.text.folding import fold
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.jit import I32, U8, U32, U64, Records, as_int64, kernel, noalloc, noalloc_inline
from wenliu.native.perfect_hash import build_table, look_up
from wenliu_services.classifier.sentiment.tokens import CLAUSE_END, Tokens, token_buffer, tokenize

# Trained models refer to these by number, so add new kinds at the end.
KINDS = (
    "",
    "plain",  # hides the cues inside it: 不断, "not only"
    "negation",
    "remedy",  # prevents or ends what follows: 防范, "avert"
    "rise",
    "fall",
    "good_measure",  # profit
    "bad_measure",  # cost
    "loss",  # a bad measure that is bad news without a direction too
    "improves",  # a good measure that rises, or a bad one that falls
    "worsens",
    "harm",
    "trouble",
    "gain",
    "praise",
    "complaint",
    "routine",
    # From the public dictionaries.
    "very_negative",
    "negative",
    "positive",
    "very_positive",
    "finance_negative",
    "finance_positive",
)
NONE, PLAIN, NEGATION, REMEDY, RISE, FALL, GOOD_MEASURE, BAD_MEASURE, LOSS = range(9)
IMPROVES, WORSENS = 9, 10
# A cue is its kind, plus one of these if it is in the scope of a negation or of a remedy.
NEGATED, REMEDIED = 32, 64
CUES = 96

# In tokens. No scope passes the end of a clause.
NEGATION_SCOPE, REMEDY_SCOPE = 4, 5
MEASURE_SCOPE, DIRECTION_SCOPE = 12, 4

_MAX_TOKENS = 12
# In the lexicon's values, above the kind: a longer phrase begins with this one.
_IS_PREFIX = 1 << 8


@cache
def shipped_lexicon() -> U64:
    arrays = load_shipped("sentiment_cues")
    phrases = fold(arrays["phrases"].tobytes().decode().split("\n"))
    return build_table(*_prefixes(phrases.chars, phrases.kinds, phrases.bounds, arrays["kinds"]))


@kernel
def _prefixes(chars: U32, kinds: U8, bounds: I32, phrase_kinds: U8) -> tuple[U64, U32]:
    """The keys and values of the lexicon: every phrase, and every prefix of one."""
    tokens, size = token_buffer(as_int64(_MAX_TOKENS)), 0
    keys, values = np.empty(len(chars), np.uint64), np.empty(len(chars), np.uint32)
    for phrase, kind in enumerate(phrase_kinds):
        start, end = as_int64(bounds[phrase]), as_int64(bounds[phrase + 1])
        count, key = tokenize(chars, kinds, start, end, tokens), GOLDEN
        for at in range(count):
            keys[size] = key = extend_hash(key, tokens.hashes[at])
            values[size] = kind if at == count - 1 else _IS_PREFIX
            size += 1
    return keys[:size], values[:size]


@noalloc_inline
def _longest_match(lexicon: U64, hashes: U64, start: int, count: int) -> tuple[int, int]:
    """The kind of the longest phrase that begins at token `start`, and its end."""
    key, kind, end = GOLDEN, as_int64(NONE), start + 1
    for at in range(start, count):
        key = extend_hash(key, hashes[np.uint64(at)])
        value = look_up(lexicon, key)
        if value & (_IS_PREFIX - 1):
            kind, end = value & (_IS_PREFIX - 1), at + 1
        if value < _IS_PREFIX:
            break
    return kind, end


@noalloc
def find_cues(lexicon: U64, tokens: Tokens, count: int, cues: U8, negated: Records) -> None:
    """For each token, write the cue that begins there or NONE, and whether it is negated."""
    cues[:count], negated[:count] = NONE, False
    at = negation_end = remedy_end = pairing_end = unpaired = as_int64(0)
    while at < count:
        kind, end = _longest_match(lexicon, tokens.hashes, at, count)
        if tokens.shapes[at] == CLAUSE_END:
            negation_end = remedy_end = pairing_end = 0
        negated[at] = at < negation_end
        scope = NEGATED if at < negation_end else REMEDIED if at < remedy_end else 0
        if kind == NEGATION:
            negation_end = 0 if at < negation_end else end + NEGATION_SCOPE
        elif kind == REMEDY:
            remedy_end = 0 if at < negation_end else end + REMEDY_SCOPE
        elif RISE <= kind <= LOSS:
            earlier = as_int64(cues[unpaired]) % NEGATED
            if at < pairing_end and (kind <= FALL) != (earlier <= FALL):
                agree = (min(kind, earlier) == RISE) == (max(kind, earlier) == GOOD_MEASURE)
                kind = IMPROVES if agree else WORSENS
                cues[unpaired], pairing_end = NONE, 0
            else:
                unpaired = at
                pairing_end = end + (DIRECTION_SCOPE if kind <= FALL else MEASURE_SCOPE)
        if kind > PLAIN:
            cues[at] = kind + scope
        at = end
