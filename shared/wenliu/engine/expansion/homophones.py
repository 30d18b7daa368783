"""The Chinese in the index that sounds like some pinyin, or like some mistyped Chinese.

It is a beam search over a lattice of characters, with the index's own pairs as the language model.
So it needs no word list, and finds names and titles that the segmenter does not know.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.terms import run_key
from wenliu.engine.index.tokens import FORM_BITS
from wenliu.engine.query.term_dictionary import doc_freq, find_terms
from wenliu.native.jit import F64, I64, as_int64, kernel
from wenliu.nlp.spelling import channel
from wenliu.nlp.spelling.pinyin import LONGEST_SYLLABLE, fuzzy_pinyin, syllables

MAX_LETTERS, MAX_CHARACTERS = 48, 16
# The first character has no pair to judge it by, so its beam is wider.
FIRST_BEAM, BEAM = 100, 24
# The most look-ups of a pair in a segment, for one edge.
MAX_LOOKUPS = 40_000
_SEPARATORS = re.compile(r"[\s'’·-]*")


class Edge(NamedTuple):
    end: int
    codes: I64
    channel_scores: F64


# The score, the channel's part of it, the text, and the documents that have its last character.
Hypothesis = tuple[float, float, str, int]


def sound_alikes(table: I64, typed: str, unfinished: bool, limit: int) -> dict[str, float]:
    """The likeliest first, with their channel scores. Only their pairs are known to occur."""
    lattice = _lattice(typed, unfinished)
    beams: dict[int, list[Hypothesis]] = defaultdict(list)
    for start in sorted(lattice):
        beam = sorted(beams[start], reverse=True)[:FIRST_BEAM]
        beam = [one for place, one in enumerate(beam) if place < BEAM or len(one[2]) == 1]
        for edge in lattice[start] if beam or not start else ():
            beams[edge.end] += _extend(table, beam, edge)
    base = channel.LEFT_AS_PINYIN if re.search("[a-z]", typed) else channel.HOMOPHONE
    found: dict[str, float] = {}
    for _, channel_score, text, _ in sorted(beams[len(typed)], reverse=True):
        if 1 < len(text) <= MAX_CHARACTERS and text != typed and len(found) < limit:
            found.setdefault(text, base + channel_score)
    return found


def _extend(table: I64, beam: list[Hypothesis], edge: Edge) -> list[Hypothesis]:
    counts = frequencies(table, edge.codes[:, None] << FORM_BITS)
    most = max(MAX_LOOKUPS // max(len(beam) * len(table), 1), BEAM)
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), most)]
    codes, costs, counts = edge.codes[kept], edge.channel_scores[kept], counts[kept]
    if not beam:
        scores = (np.log(counts) + costs).tolist()
        return list(zip(scores, costs.tolist(), map(chr, codes), counts.tolist(), strict=True))
    pairs = np.empty((len(beam), len(codes), 2), np.int64)
    pairs[:, :, 0], pairs[:, :, 1] = [[ord(text[-1])] for _, _, text, _ in beam], codes
    together = frequencies(table, pairs.reshape(-1, 2) << FORM_BITS).reshape(pairs.shape[:2])
    parents, own = np.nonzero(together)
    before = np.array([score - np.log(count) for score, _, _, count in beam])
    extended = before[parents] + np.log(together[parents, own]) + costs[own]
    best = np.argsort(-extended, kind="stable")[:BEAM]
    return [
        (score, beam[parent][1] + costs[at], beam[parent][2] + chr(codes[at]), counts[at])
        for score, parent, at in zip(extended[best].tolist(), parents[best], own[best], strict=True)
    ]


def _lattice(typed: str, unfinished: bool) -> dict[int, list[Edge]]:
    """The edges from each offset, of those that lead to the end."""
    lattice: dict[int, list[Edge]] = {}
    for start in reversed(range(len(typed) if len(typed) <= MAX_LETTERS else 0)):
        is_han = typed[start] in syllables()
        for stop in range(
            start + 1, min(start + (1 if is_han else LONGEST_SYLLABLE), len(typed)) + 1
        ):
            end = next(_SEPARATORS.finditer(typed, stop)).end()
            if end == len(typed) or end in lattice:
                is_partial = unfinished and stop == len(typed) and start > 0 and not is_han
                if characters := _characters(typed[start:stop], is_partial):
                    lattice.setdefault(start, []).append(Edge(end, *characters))
    return lattice if 0 in lattice else {}


@lru_cache(4096)
def _characters(typed: str, is_partial: bool) -> tuple[I64, F64] | None:
    """What one character or syllable may stand for, with the channel's scores."""
    is_han, scores = typed in syllables(), dict[int, float]()
    for sound in syllables()[typed] if is_han else [typed]:
        own_fuzzy = fuzzy_pinyin(sound)
        for fuzzy in _by_beginning().get(own_fuzzy, ()) if is_partial else [own_fuzzy]:
            for char, own in _by_sound().get(fuzzy, ()):
                score = is_han * channel.EACH_WRONG_CHARACTER
                if own != sound:
                    goes_on = is_partial and own.startswith(sound)
                    score += channel.EACH_WRONG_CHARACTER if goes_on else channel.FUZZY_PINYIN
                scores[ord(char)] = max(score * (char != typed), scores.get(ord(char), -np.inf))
    return (np.array(list(scores)), np.array(list(scores.values()))) if scores else None


@cache
def _by_sound() -> dict[str, list[tuple[str, str]]]:
    """Each character with a reading of it, by that reading's fuzzy pinyin."""
    found = defaultdict(list)
    for char, sounds in syllables().items():
        for sound in sounds:
            found[fuzzy_pinyin(sound)].append((char, sound))
    return dict(found)


@cache
def _by_beginning() -> dict[str, list[str]]:
    found = defaultdict(list)
    for sound in _by_sound():
        for end in range(len(sound)):
            found[sound[: end + 1]].append(sound)
    return dict(found)


@kernel
def frequencies(table: I64, runs: I64) -> I64:
    """How many documents have each row of token ids as a term, deleted ones included."""
    keys, counts = np.empty(len(runs), np.int64), np.zeros(len(runs), np.int64)
    for at in range(len(runs)):
        keys[at] = run_key(runs[at], as_int64(0), runs.shape[1])
    for segment in range(len(table)):
        infos = find_terms(table[segment : segment + 1], keys)[0]
        for at in range(len(keys)):
            counts[at] += doc_freq(infos[at])
    return counts
