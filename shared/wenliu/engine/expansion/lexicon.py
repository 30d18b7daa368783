"""Finds words by their beginning or their spelling, in the vocabularies of several segments."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import Stemmer

from wenliu.core.text.folding import Folded, code_points
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.snapshot import Snapshot
from wenliu.engine.query.vocabulary import Vocabulary, vocabulary_of, with_prefix, within_edits
from wenliu.native.jit import I64
from wenliu.nlp.spelling.channel import EDIT, UNFINISHED

# A search box matches the commonest so many completions. A * matches all, up to a limit.
MAX_COMPLETIONS = 2000
MAX_STAR_WORDS = 100_000
_EVERY = 1 << 31
_NEIGHBOURS_A_SEGMENT = 64
_PREFIXES_KEPT = 64

_of_snapshots: WeakKeyDictionary[Snapshot, "Lexicon"] = WeakKeyDictionary()


class Completions(NamedTuple):
    keys: I64  # of their stems
    places: I64  # for each key, a row of a vocabulary's number and a word's
    # Words that must match as they are spelled: runn* has "running", and not its stem "run".
    forms: list[str]


class Lexicon:
    def __init__(self, vocabularies: Sequence[Vocabulary], max_words: int = _EVERY) -> None:
        # The most that one query's prefixes may stand for.
        self.max_words = max_words
        self._vocabularies = [one for one in vocabularies if len(one.ids)]
        self._completions: dict[tuple[str, bool], Completions] = {}

    @classmethod
    def of_texts(cls, folded: Folded) -> Self:
        return cls([vocabulary_of(folded, tokenize(folded))])

    def spell(self, places: I64) -> list[str]:
        return [self._vocabularies[number].word(word) for number, word in places.tolist()]

    def spellings(self, prefix: str, limit: int) -> list[str]:
        letters = code_points(prefix).copy()
        return [
            one.word(at) for one in self._vocabularies for at in with_prefix(one, letters, limit)
        ]

    def completions(self, prefix: str, strict: bool) -> Completions:
        """`strict` is for a *: it finds every word, and none through a stem that is too short."""
        if not (found := self._completions.get((prefix, strict))):
            if len(self._completions) >= _PREFIXES_KEPT:
                self._completions = {}
            found = self._completions[prefix, strict] = self._complete(prefix, strict)
        return found

    def neighbours(
        self, typed: str, max_edits: int, unfinished: bool, limit: int
    ) -> dict[str, float]:
        """The likeliest words that `typed` may be a misspelling of, with their channel scores."""
        # By token: its channel score, its count, its vocabulary and its number there.
        letters, found = code_points(typed).copy(), dict[int, list[Any]]()
        for number, one in enumerate(self._vocabularies):
            rows = within_edits(one, letters, max_edits, unfinished, _NEIGHBOURS_A_SEGMENT)
            columns = rows.tolist(), one.ids[rows[:, 0]].tolist(), one.counts[rows[:, 0]].tolist()
            for (word, edits, longer), token, count in zip(*columns, strict=True):
                entry = found.setdefault(
                    token, [edits * EDIT + longer * UNFINISHED, 0, number, word]
                )
                entry[1] += count
        best = sorted(found.values(), reverse=True)[:limit]
        return {self._vocabularies[number].word(word): score for score, _, number, word in best}

    def _complete(self, prefix: str, strict: bool) -> Completions:
        letters, parts = code_points(prefix).copy(), [np.zeros((5, 0), np.int64)]
        for number, one in enumerate(self._vocabularies):
            if len(words := with_prefix(one, letters, _EVERY if strict else MAX_COMPLETIONS)):
                columns = one.keys[words], one.ids[words], one.counts[words]
                parts.append(np.array([*columns, np.full(len(words), number), words]))
        rows, forms = np.concatenate(parts, axis=1), []
        if strict:
            rows = rows[:, np.unique(rows[1], return_index=True)[1]]
            spelled = self.spell(rows[3:].T)
            stems = Stemmer.Stemmer("english", 0).stemWords(spelled)
            by_stem = np.array([stem.startswith(prefix) for stem in stems], np.bool_)
            rows, forms = rows[:, by_stem], [spelled[at] for at in np.flatnonzero(~by_stem)]
        keys, firsts, inverse = np.unique(rows[0], return_index=True, return_inverse=True)
        if not strict and len(keys) > MAX_COMPLETIONS:
            commonest = np.argsort(-np.bincount(inverse, rows[2]), kind="stable")[:MAX_COMPLETIONS]
            keys, firsts = keys[commonest], firsts[commonest]
        return Completions(keys, rows[3:, firsts].T, forms)


def lexicon_of(snapshot: Snapshot) -> Lexicon:
    if not (lexicon := _of_snapshots.get(snapshot)):
        vocabularies = [reader.core.vocabulary for reader in snapshot.readers]
        lexicon = _of_snapshots[snapshot] = Lexicon(vocabularies, MAX_STAR_WORDS)
    return lexicon
