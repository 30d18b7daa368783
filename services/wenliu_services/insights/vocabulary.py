"""The words of a corpus with their language model, and finding words by spelling and by sound."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wenliu.core.columns import WORDS
from wenliu.core.text.folding import fold
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, UPPER
from wenliu.native.jit import I32, U32, Records, kernel
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu_services.insights.corpus import Corpus
from wenliu_services.insights.ngrams import NgramModel
from wenliu_services.insights.pinyin import fuzzy_pinyin, pinyin

MAX_HOMOPHONES = 12
# Up to this length a word may be one edit away, and past it two.
SHORT_WORD = 4


class PrefixIndex:
    """Words sorted by a key, for prefix search."""

    def __init__(self, keyed: list[tuple[str, int]]) -> None:
        keyed.sort()
        self._keys = [key for key, _ in keyed]
        self._words = np.array([word for _, word in keyed], np.int64)

    def with_prefix(self, start: str) -> Records:
        first, end = (bisect_left(self._keys, key) for key in (start, start + "\U0010ffff"))
        return self._words[first:end]


class Vocabulary:
    def __init__(self, corpus: Corpus) -> None:
        self.segmenter = corpus.segmenter
        # One more word stands for every punctuation mark and for the gap between texts.
        boundary = len(corpus.hashes)
        text = np.where(corpus.kinds[corpus.words] >= DIGIT, corpus.words, boundary)
        self.model = NgramModel(
            np.insert(text, corpus.segmented[WORDS].bounds, boundary), boundary + 1
        )
        self.spelled = corpus.spelled(np.arange(boundary))
        self.forms = matching_forms(self.spelled)
        self.telling = np.append(corpus.telling, False)
        self.is_han = np.append(corpus.kinds == HAN, False)

        by_frequency = np.argsort(-self.model.unigrams[:boundary], kind="stable")
        kinds = corpus.kinds[by_frequency]
        self.numbers = {self.forms[word]: word for word in by_frequency[kinds >= DIGIT].tolist()}
        self.by_form = PrefixIndex(list(self.numbers.items()))
        sounds = [(pinyin(self.forms[word]), word) for word in by_frequency[kinds == HAN].tolist()]
        self._homophones: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for sound, word in sounds:
            self._homophones[fuzzy_pinyin(sound)].append((word, sound))
        self.by_pinyin = PrefixIndex(sounds)
        self._latin = by_frequency[(kinds == LOWER) | (kinds == UPPER)]
        self._letters = fold([self.forms[word] for word in self._latin.tolist()])

    def words_of(self, folded: str) -> list[int]:
        return [self.numbers.get(word, self.model.unknown) for word in self.segmenter.cut(folded)]

    def homophones(self, sound: str) -> list[tuple[int, bool]]:
        """The commonest homophones, each with whether it matches only by fuzzy pinyin."""
        alike = self._homophones.get(fuzzy_pinyin(sound), []) if sound else []
        return sorted(((w, own != sound) for w, own in alike), key=lambda x: x[1])[:MAX_HOMOPHONES]

    def fuzzy_matches(self, form: str) -> Iterator[tuple[int, int]]:
        """Other words within an edit or two, each with its distance."""
        max_edits = 1 if len(form) <= SHORT_WORD else 2
        letters = self._letters
        distances = edit_distances(fold([form]).chars, letters.chars, letters.bounds, max_edits)
        near = (distances > 0) & (distances <= max_edits)
        return zip(self._latin[near].tolist(), distances[near].tolist(), strict=True)


@kernel
def edit_distances(word: U32, letters: U32, bounds: I32, max_edits: int) -> I32:
    """Damerau-Levenshtein distance (optimal string alignment) from `word` to many words.

    Word i is letters[bounds[i]:bounds[i + 1]]. A result above `max_edits` is only a lower bound.
    """
    distances = np.full(len(bounds) - 1, max_edits + 1, np.int32)
    table = np.empty((len(word) + max_edits + 1, len(word) + 1), np.int32)
    for column in range(len(word) + 1):
        table[0, column] = column
    for other in range(len(distances)):
        first, length = bounds[other], bounds[other + 1] - bounds[other]
        if abs(length - len(word)) > max_edits:
            continue
        for row in range(1, length + 1):
            letter = letters[first + row - 1]
            table[row, 0] = row
            for column in range(1, len(word) + 1):
                best = min(table[row - 1, column], table[row, column - 1]) + 1
                best = min(best, table[row - 1, column - 1] + (letter != word[column - 1]))
                swappable = row > 1 and column > 1 and letter == word[column - 2]
                if swappable and letters[first + row - 2] == word[column - 1]:
                    best = min(best, table[row - 2, column - 2] + 1)
                table[row, column] = best
        distances[other] = table[length, len(word)]
    return distances
