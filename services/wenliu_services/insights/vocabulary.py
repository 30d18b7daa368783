"""The words of a corpus with their language model, and finding words by spelling and by sound."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wenliu.kernels import Records
from wenliu.segmenting.user_words import matching_forms
from wenliu.stream.columns import WORDS
from wenliu.text.kinds import DIGIT, HAN, LOWER, UPPER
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
        latin = [self.forms[word] for word in self._latin.tolist()]
        self._lengths = np.array(list(map(len, latin)), np.int64)
        self._letters = np.array(list(map(_letter_set, latin)), np.uint32)

    def words_of(self, folded: str) -> list[int]:
        return [self.numbers.get(word, self.model.unknown) for word in self.segmenter.cut(folded)]

    def sounding_like(self, sound: str) -> list[tuple[int, bool]]:
        """The commonest such words, each with whether its sound is only nearly the same."""
        alike = self._homophones.get(blurred(sound), []) if sound else []
        return sorted(((w, own != sound) for w, own in alike), key=lambda x: x[1])[:MAX_HOMOPHONES]

    def spelled_like(self, form: str) -> Iterator[tuple[int, int]]:
        """Other words within an edit or two, each with its distance."""
        most = 1 if len(form) <= SHORT_WORD else 2
        # An edit changes the length by one at most, takes away one letter and brings in one.
        own = np.uint32(_letter_set(form))
        near = np.abs(self._lengths - len(form)) <= most
        for unshared in (self._letters & ~own, own & ~self._letters):
            near &= np.bitwise_count(unshared) <= most
        for word in self._latin[near].tolist():
            if 0 < (distance := edit_distance(form, self.forms[word], most)) <= most:
                yield word, distance


def _letter_set(form: str) -> int:
    return sum({1 << (ord(char) & 31) for char in form})


def edit_distance(one: str, other: str, most: int) -> int:
    """With swaps of neighbours. Any distance above `most` comes back as `most` + 1."""
    same, shorter = 0, min(len(one), len(other))
    while same < shorter and one[same] == other[same]:
        same += 1
    one, other = one[same:], other[same:]
    if same == shorter or not most:
        return min(max(len(one), len(other)), most + 1)
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[1::-1] == other[:2]:
        rests.append((one[2:], other[2:]))
    return 1 + min(edit_distance(*rest, most - 1) for rest in rests)
