"""Spelling correction by a noisy channel model, with beam search over a word lattice."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.nlp.spelling.channel import (
    EACH_WRONG_CHARACTER,
    EDIT,
    FUZZY_PINYIN,
    HOMOPHONE,
    LEFT_AS_PINYIN,
)
from wenliu.nlp.spelling.pinyin import LONGEST_SYLLABLE, pinyin
from wenliu_services.insights.vocabulary import Vocabulary

# The language model has one probability for all unknown words. A given one also pays this log
# probability for each character.
UNKNOWN_LETTER, UNKNOWN_HAN = log(1 / 26), log(1e-4)
LONGEST_HAN_WORD = 6
BEAM_WIDTH = 8

HAN_RUN = "[\u3400-\u9fff\U00020000-\U0003ffff]+"
# Operators, the values of filters and words with digits are never touched.
QUERY_TOKEN = re.compile(
    rf"""(?i:title)[:：] | (?:[A-Za-z_][\w.]{{0,64}}[:：]|\w{{1,64}}:)(?:"[^"]*"|\S*)
    | \b(?:OR|AND|NOT)\b | [A-Za-z]*\d[A-Za-z\d]*
    | (?P<han>{HAN_RUN}) | (?P<latin>[A-Za-zÀ-ÖØ-öø-ɏ]+) | .""",
    re.VERBOSE | re.DOTALL,
)


class Edge(NamedTuple):
    """An edge of the lattice: one interpretation of the query from some offset up to `end`."""

    end: int
    word: int  # -1 for punctuation, operators and the like
    text: str
    channel_score: float


class Hypothesis(NamedTuple):
    score: float
    text: str
    context: tuple[int, ...]


def corrections(vocabulary: Vocabulary, query: str) -> list[tuple[str, float]]:
    """Corrections, the likeliest first, each with its log odds against the typed query."""
    edges: dict[int, list[Edge]] = defaultdict(list)
    for start, edge in _lattice_edges(vocabulary, query):
        edges[start].append(edge)
    as_typed = {at: [s for s in own if s.text == query[at : s.end]] for at, own in edges.items()}
    typed = _beam_search(vocabulary, as_typed, len(query))[0].score
    found = _beam_search(vocabulary, edges, len(query))
    return [(text, score - typed) for score, text, _ in found if text != query]


def _beam_search(
    vocabulary: Vocabulary, edges: dict[int, list[Edge]], length: int
) -> list[Hypothesis]:
    beams: dict[int, list[Hypothesis]] = defaultdict(list, {0: [Hypothesis(0.0, "", ())]})
    for start in sorted(edges):
        words = np.array([edge.word for edge in edges[start]], np.int64)
        for score, text, context in _prune(beams[start]):
            log_probabilities = np.log(vocabulary.model.probabilities(context, words)).tolist()
            for (end, word, piece, channel_score), log_probability in zip(
                edges[start], log_probabilities, strict=True
            ):
                following = Hypothesis(
                    score + channel_score + log_probability, text + piece, (*context[-1:], word)
                )
                beams[end].append(
                    following if word >= 0 else Hypothesis(score, text + piece, context)
                )
    return _prune(beams[length])


def _prune(found: list[Hypothesis]) -> list[Hypothesis]:
    by_text: dict[str, Hypothesis] = {}
    for hypothesis in sorted(found, reverse=True):
        by_text.setdefault(hypothesis.text, hypothesis)
    return list(by_text.values())[:BEAM_WIDTH]


def _lattice_edges(vocabulary: Vocabulary, query: str) -> Iterator[tuple[int, Edge]]:
    for piece in QUERY_TOKEN.finditer(query):
        start, end = piece.span()
        if piece.lastgroup == "han":
            for at in range(start, end):
                for stop in range(at + 1, min(at + LONGEST_HAN_WORD, end) + 1):
                    yield from ((at, edge) for edge in _han_edges(vocabulary, query[at:stop], stop))
        elif piece.lastgroup == "latin":
            yield from ((start, edge) for edge in _latin_edges(vocabulary, piece[0], end))
            for at in range(start, end):
                yield from ((at, edge) for edge in _pinyin_edges(vocabulary, query, at))
        else:
            yield start, Edge(end, -1, piece[0], 0.0)


def _han_edges(vocabulary: Vocabulary, typed: str, end: int) -> Iterator[Edge]:
    form = fold_text(typed)
    if form in vocabulary.numbers:
        yield Edge(end, vocabulary.numbers[form], typed, 0.0)
    elif len(typed) == 1:
        yield Edge(end, vocabulary.model.unknown, typed, UNKNOWN_HAN)
    for word, is_fuzzy in vocabulary.homophones(pinyin(form)):
        if len(other := vocabulary.forms[word]) == len(form) and other != form:
            wrong = sum(a != b for a, b in zip(form, other, strict=True))
            channel_score = HOMOPHONE + wrong * EACH_WRONG_CHARACTER + is_fuzzy * FUZZY_PINYIN
            yield Edge(end, word, vocabulary.spelled[word], channel_score)


def _latin_edges(vocabulary: Vocabulary, typed: str, end: int) -> Iterator[Edge]:
    form = fold_text(typed)
    if form in vocabulary.numbers:
        yield Edge(end, vocabulary.numbers[form], typed, 0.0)
    else:
        yield Edge(end, vocabulary.model.unknown, typed, (len(form) + 1) * UNKNOWN_LETTER)
    for word, distance in vocabulary.fuzzy_matches(form) if len(form) > 2 else ():
        # In lower case, so that it cannot turn into an operator.
        yield Edge(end, word, vocabulary.spelled[word].lower(), distance * EDIT)


def _pinyin_edges(vocabulary: Vocabulary, query: str, start: int) -> Iterator[Edge]:
    """Syllables may be run together or spaced."""
    letters = ""
    for end, char in enumerate(query[start : start + 4 * LONGEST_SYLLABLE], start + 1):
        if char.isascii() and char.isalpha():
            letters += char.lower()
            for word, is_fuzzy in vocabulary.homophones(letters):
                channel_score = LEFT_AS_PINYIN + is_fuzzy * FUZZY_PINYIN
                yield Edge(end, word, vocabulary.spelled[word], channel_score)
        elif char not in " '":
            return
