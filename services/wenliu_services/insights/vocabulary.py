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
from wenliu_services.insights.pinyin import blurred, pinyin

MAX_HOMOPHONES = 12
# Up to this length a word may be one edit away, and past it two.
SHORT_WORD = 4


class SortedWords:
    """Words by a key, for finding those whose keys begin alike."""

    def __init__(self, keyed: list[tuple[str, int]]) -> None:
        keyed.sort()
        self._keys = [key for key, _ in keyed]
        self._words = np.array([word for _, word in keyed], np.int64)

    def beginning(self, start: str) -> Records:
        first, end = (bisect_left(self._keys, key) for key in (start, start + "\U0010ffff"))
        return self._words[first:end]


class Vocabulary:
    def __init__(self, corpus: Corpus) -> None:
        self.segmenter = corpus.segmenter
        # One more word stands for every punctuation mark and for the gap between texts.
        pause = len(corpus.hashes)
        text = np.where(corpus.kinds[corpus.words] >= DIGIT, corpus.words, pause)
        self.model = NgramModel(np.insert(text, corpus.segmented[WORDS].bounds, pause), pause + 1)
        self.spelled = corpus.spelled(np.arange(pause))
        self.forms = matching_forms(self.spelled)
        self.telling = np.append(corpus.telling, False)
        self.is_han = np.append(corpus.kinds == HAN, False)

        by_use = np.argsort(-self.model.unigrams[:pause], kind="stable")
        kinds = corpus.kinds[by_use]
        self.numbers = {self.forms[word]: word for word in by_use[kinds >= DIGIT].tolist()}
        self.by_form = SortedWords(list(self.numbers.items()))
        sounds = [(pinyin(self.forms[word]), word) for word in by_use[kinds == HAN].tolist()]
        self._homophones: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for sound, word in sounds:
            self._homophones[blurred(sound)].append((word, sound))
        self.by_sound = SortedWords(sounds)
        self._latin = by_use[(kinds == LOWER) | (kinds == UPPER)]
        self._letters = fold([self.forms[word] for word in self._latin.tolist()])

    def words_of(self, folded: str) -> list[int]:
        return [self.numbers.get(word, self.model.unknown) for word in self.segmenter.cut(folded)]

    def sounding_like(self, sound: str) -> list[tuple[int, bool]]:
        """The commonest such words, each with whether its sound is only nearly the same."""
        alike = self._homophones.get(blurred(sound), []) if sound else []
        return sorted(((w, own != sound) for w, own in alike), key=lambda x: x[1])[:MAX_HOMOPHONES]

    def spelled_like(self, form: str) -> Iterator[tuple[int, int]]:
        """Other words within an edit or two, each with its distance."""
        most = 1 if len(form) <= SHORT_WORD else 2
        letters = self._letters
        distances = edit_distances(fold([form]).chars, letters.chars, letters.bounds, most)
        near = (distances > 0) & (distances <= most)
        return zip(self._latin[near].tolist(), distances[near].tolist(), strict=True)


@kernel
def edit_distances(word: U32, letters: U32, bounds: I32, most: int) -> I32:
    """To each of many words, with swaps of neighbours. Past `most`, it is only known to be more."""
    distances = np.full(len(bounds) - 1, most + 1, np.int32)
    table = np.empty((len(word) + most + 1, len(word) + 1), np.int32)
    for column in range(len(word) + 1):
        table[0, column] = column
    for other in range(len(distances)):
        first, length = bounds[other], bounds[other + 1] - bounds[other]
        if abs(length - len(word)) > most:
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
