"""The words of a corpus with their language model, and finding words by spelling and by sound."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wenliu.core.columns import WORDS
from wenliu.core.text.folding import fold
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, UPPER
from wenliu.native.jit import Records
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu.nlp.spelling.edits import edit_distances
from wenliu.nlp.spelling.pinyin import fuzzy_pinyin, pinyin
from wenliu_services.insights.corpus import Corpus
from wenliu_services.insights.ngrams import NgramModel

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
