"""What a query may have meant: a beam search over its possible words, by the noisy channel."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.engine.index.labels import FILTERS
from wenliu_services.insights.pinyin import LONGEST_SYLLABLE, pinyin
from wenliu_services.insights.vocabulary import Vocabulary

# The log probability of each kind of slip.
EDIT = log(1e-3)
HOMOPHONE, EACH_WRONG_CHARACTER = log(1e-2), log(1e-1)
LEFT_AS_PINYIN = log(1e-1)
BLURRED_SOUND = log(3e-2)
# The model gives all unknown words together. One of them is as likely as its characters.
UNKNOWN_LETTER, UNKNOWN_HAN = log(1 / 26), log(1e-4)
LONGEST_HAN_WORD = 6
BEAM = 8

HAN_RUN = "[\u3400-\u9fff\U00020000-\U0003ffff]+"
# Operators, the values of filters and words with digits are never touched.
PIECE = re.compile(
    rf"""(?i:{"|".join([*FILTERS, "language", "after", "before"])})[:：](?:"[^"]*"|\S*)
    | (?i:title)[:：] | \b(?:OR|AND|NOT)\b | [A-Za-z]*\d[A-Za-z\d]*
    | (?P<han>{HAN_RUN}) | (?P<latin>[A-Za-zÀ-ÖØ-öø-ɏ]+) | .""",
    re.VERBOSE | re.DOTALL,
)


class Step(NamedTuple):
    """One way to read the query from some place up to `end`."""

    end: int
    word: int  # -1 for what is no word
    text: str
    slip: float


class Reading(NamedTuple):
    score: float
    text: str
    context: tuple[int, ...]


def readings(vocabulary: Vocabulary, query: str) -> list[tuple[str, float]]:
    """Other queries, the likeliest first, each with its log odds against the one that was typed."""
    steps: dict[int, list[Step]] = defaultdict(list)
    for start, step in _steps(vocabulary, query):
        steps[start].append(step)
    as_typed = {at: [s for s in own if s.text == query[at : s.end]] for at, own in steps.items()}
    typed = _likeliest(vocabulary, as_typed, len(query))[0].score
    found = _likeliest(vocabulary, steps, len(query))
    return [(text, score - typed) for score, text, _ in found if text != query]


def _likeliest(vocabulary: Vocabulary, steps: dict[int, list[Step]], length: int) -> list[Reading]:
    reached: dict[int, list[Reading]] = defaultdict(list, {0: [Reading(0.0, "", ())]})
    for start in sorted(steps):
        words = np.array([step.word for step in steps[start]], np.int64)
        for score, text, context in _best(reached[start]):
            fits = np.log(vocabulary.model.probabilities(context, words)).tolist()
            for (end, word, piece, slip), fit in zip(steps[start], fits, strict=True):
                following = Reading(score + slip + fit, text + piece, (*context[-1:], word))
                reached[end].append(
                    following if word >= 0 else Reading(score, text + piece, context)
                )
    return _best(reached[length])


def _best(found: list[Reading]) -> list[Reading]:
    by_text: dict[str, Reading] = {}
    for reading in sorted(found, reverse=True):
        by_text.setdefault(reading.text, reading)
    return list(by_text.values())[:BEAM]


def _steps(vocabulary: Vocabulary, query: str) -> Iterator[tuple[int, Step]]:
    for piece in PIECE.finditer(query):
        start, end = piece.span()
        if piece.lastgroup == "han":
            for at in range(start, end):
                for stop in range(at + 1, min(at + LONGEST_HAN_WORD, end) + 1):
                    yield from ((at, step) for step in _han_steps(vocabulary, query[at:stop], stop))
        elif piece.lastgroup == "latin":
            yield from ((start, step) for step in _latin_steps(vocabulary, piece[0], end))
            for at in range(start, end):
                yield from ((at, step) for step in _pinyin_steps(vocabulary, query, at))
        else:
            yield start, Step(end, -1, piece[0], 0.0)


def _han_steps(vocabulary: Vocabulary, typed: str, end: int) -> Iterator[Step]:
    form = fold_text(typed)
    if form in vocabulary.numbers:
        yield Step(end, vocabulary.numbers[form], typed, 0.0)
    elif len(typed) == 1:
        yield Step(end, vocabulary.model.unknown, typed, UNKNOWN_HAN)
    for word, is_blurred in vocabulary.sounding_like(pinyin(form)):
        if len(other := vocabulary.forms[word]) == len(form) and other != form:
            wrong = sum(a != b for a, b in zip(form, other, strict=True))
            slip = HOMOPHONE + wrong * EACH_WRONG_CHARACTER + is_blurred * BLURRED_SOUND
            yield Step(end, word, vocabulary.spelled[word], slip)


def _latin_steps(vocabulary: Vocabulary, typed: str, end: int) -> Iterator[Step]:
    form = fold_text(typed)
    if form in vocabulary.numbers:
        yield Step(end, vocabulary.numbers[form], typed, 0.0)
    else:
        yield Step(end, vocabulary.model.unknown, typed, (len(form) + 1) * UNKNOWN_LETTER)
    for word, distance in vocabulary.spelled_like(form) if len(form) > 2 else ():
        # In lower case, so that it cannot turn into an operator.
        yield Step(end, word, vocabulary.spelled[word].lower(), distance * EDIT)


def _pinyin_steps(vocabulary: Vocabulary, query: str, start: int) -> Iterator[Step]:
    """Syllables may be run together or spaced."""
    letters = ""
    for end, char in enumerate(query[start : start + 4 * LONGEST_SYLLABLE], start + 1):
        if char.isascii() and char.isalpha():
            letters += char.lower()
            for word, is_blurred in vocabulary.sounding_like(letters):
                slip = LEFT_AS_PINYIN + is_blurred * BLURRED_SOUND
                yield Step(end, word, vocabulary.spelled[word], slip)
        elif char not in " '":
            return
