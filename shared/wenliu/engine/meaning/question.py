"""A question's words, each with its wordings: the word itself, and what may stand for it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold
from wenliu.engine.index.tokens import BREAK, WORD, tokenize
from wenliu.engine.index.vectors import (
    MAX_TOKENS,
    phrase_hash,
    sum_vectors,
    vocabulary_rows,
    word_vectors,
)
from wenliu.engine.meaning.translations import stop_words, translations
from wenliu.engine.meaning.wordings import Wordings, wordings_of
from wenliu.engine.query.compiler import Query, Span
from wenliu.native.perfect_hash import look_up

# A longer question is a passage, and is searched for by this many of its weightiest words.
MAX_WORDS = 32
# The most words that are translated as one phrase.
LONGEST_PHRASE = 4
# The weight, on the scale of the vectors' own, of a word that is too rare to have a vector.
_RARE_WEIGHT = 110


class Word(NamedTuple):
    text: str
    share: float  # below 1 for a piece of a word that the models do not know
    salience: float  # how much it says in general, times its repeats
    wordings: dict[str, float]  # with their weights; the first is the word itself


class Question:
    """Immutable once made."""

    def __init__(self, text: str, synonyms: Mapping[int, Sequence[str]]) -> None:
        """`synonyms` are the user's, by `phrase_hash`."""
        self.query = Query(text, match_any=True)
        self._ids, self._synonyms = self.query.analysis.ids[:MAX_TOKENS], synonyms
        # For each wording, the longest phrase of the question that it stands for.
        self.stands_for: dict[str, str] = {}
        words = self._words()
        self.is_passage = len(words) > MAX_WORDS
        salient = sorted(words, key=lambda word: -word.salience)[:MAX_WORDS]
        self.words = [word for word in words if word in salient]
        self.is_chinese = 2 * np.count_nonzero(self._ids >= WORD) <= np.count_nonzero(
            (self._ids < WORD) & (self._ids != BREAK)
        )
        # The wordings of all words, one after another.
        self.texts = [text for word in self.words for text in word.wordings]
        self.priors = np.array([w for word in self.words for w in word.wordings.values()], "f4")
        sizes = [len(word.wordings) for word in self.words]
        self.word_of = np.repeat(np.arange(len(sizes)), sizes)
        self.tokens = tokenize(fold(self.texts))
        word_bounds = np.array([0, *accumulate(sizes)], np.int64)
        self.wordings: Wordings = wordings_of(self.tokens.ids, self.tokens.bounds, word_bounds)
        model, bounds = word_vectors(), np.array([0, len(self._ids)], np.int32)
        word_sizes = np.array(self.query.analysis.word_sizes, np.uint8)
        rows = vocabulary_rows(self._ids, word_sizes, bounds, model.table)
        self.vector = sum_vectors(*rows, model)[0]

    def _words(self) -> list[Word]:
        """The distinct words in order, without stop words unless there are no others."""
        pieces, model = list(self._pieces()), word_vectors()
        hashes = [self._hash(span) for span, _ in pieces]
        words: dict[int, Word] = {}
        for (span, share), hashed in zip(pieces, hashes, strict=True):
            row, text = look_up(model.table, np.uint64(hashed)), self.query.text_of(span)
            salience = share * float(model.weights[row - 1] if row else _RARE_WEIGHT)
            if known := words.get(hashed):
                words[hashed] = known._replace(salience=known.salience + salience / 2)
            else:
                words[hashed] = Word(text, share, salience, {text: 1.0})
        for first, ((start, _), _) in enumerate(pieces):
            for last in range(first, min(first + LONGEST_PHRASE, len(pieces))):
                # What stands for a phrase stands for each of its words.
                span = start, pieces[last][0][1]
                for text, weight in self._alternatives(span):
                    phrases = self.stands_for.get(text, ""), self.query.text_of(span)
                    self.stands_for[text] = max(phrases, key=len)
                    for hashed in hashes[first : last + 1]:
                        own = words[hashed].wordings
                        own[text] = max(weight, own.get(text, 0))
        for word in words.values():
            self.stands_for.pop(word.text, None)
        stops = stop_words()
        return [word for key, word in words.items() if key not in stops] or list(words.values())

    def _pieces(self) -> Iterator[tuple[Span, float]]:
        """Each word, or the longest known pieces of an unknown one, with their shares of it."""
        ids, sizes, start = self._ids.tolist(), self.query.analysis.word_sizes, 0
        while start < len(ids):
            end = start + 1
            while end < min(start + sizes[start], len(ids)) and max(ids[end - 1 : end + 1]) < WORD:
                end += 1
            size = end - start
            while start < end:
                stop = next((at for at in range(end, start + 1, -1) if self._known((start, at))), 0)
                stop = stop or start + 1
                if ids[start] != BREAK:
                    yield (start, stop), (stop - start) / size
                start = stop

    def _known(self, span: Span) -> bool:
        has_vector = look_up(word_vectors().table, np.uint64(self._hash(span)))
        return bool(has_vector or self._alternatives(span))

    def _alternatives(self, span: Span) -> list[tuple[str, float]]:
        hashed = self._hash(span)
        synonyms = [(text, 1.0) for text in self._synonyms.get(hashed, ())]
        return synonyms + translations().of(hashed, self.query.text_of(span))

    def _hash(self, span: Span) -> int:
        return int(phrase_hash(self._ids, span[0], span[1] - span[0]))
