"""Documents with their words, as the arrays that every insight starts from."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import DIGIT, UPPER
from wenliu.native.hash_table import find_or_add
from wenliu.native.jit import I32, U8, U32, U64, Bools, Records, kernel
from wenliu.nlp.features.terms import whole_terms
from wenliu.nlp.features.tfidf import idf, spell
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.v1.document_pb2 import Document

# A word that is in a quarter of all texts is too common to name a trend or a topic.
MIN_KEYWORD_IDF = 1.4
MIN_KEYWORD_LENGTH, MAX_KEYWORD_LENGTH = 2, 24
HEADLINE_LENGTH = 100


class Numbered(NamedTuple):
    """Keys, numbered in order of first use."""

    numbers: I32  # of each key
    firsts: I32  # where each number is first used


class Corpus:
    """Distinct words are numbered. An occurrence of one is a row of the WORDS column."""

    def __init__(self, documents: Sequence[Document], segmenter: Segmenter) -> None:
        self.documents = documents
        self.segmenter = segmenter
        self.batch = Batch.of(documents)

    @cached_property
    def segmented(self) -> Batch:
        self.batch[WORDS] = self.segmenter.words(self.batch.folded)
        return self.batch

    @cached_property
    def terms(self) -> "Corpus":
        """The same documents, with whole compounds and names as their words."""
        terms = Corpus(self.documents, self.segmenter)
        terms.batch = terms.segmented = whole_terms(self.segmented)
        return terms

    @cached_property
    def _numbered(self) -> Numbered:
        return number_keys(self.segmented[WORDS].rows["hash"].astype(np.uint64))

    @property
    def words(self) -> I32:
        """By row: the word's number."""
        return self._numbered.numbers

    @cached_property
    def hashes(self) -> U32:
        hashes: U32 = self.segmented[WORDS].rows["hash"][self._numbered.firsts]
        return hashes

    @cached_property
    def texts(self) -> I32:
        """By row: the text that it is in, as Batch counts them."""
        sizes = np.diff(self.segmented[WORDS].bounds)
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def kinds(self) -> U8:
        """By word: the kind of its first character."""
        return self._kinds_of(self._numbered.firsts)

    @cached_property
    def telling(self) -> Bools:
        """By word: whether it could name a trend or a topic."""
        rows = self.segmented[WORDS].rows[self._numbered.firsts]
        lengths = rows["end"] - rows["start"]
        fits = (lengths >= MIN_KEYWORD_LENGTH) & (lengths <= MAX_KEYWORD_LENGTH)
        telling: Bools = fits & (self.kinds > DIGIT) & (idf(self.hashes) >= MIN_KEYWORD_IDF)
        return telling

    def spelled(self, words: Records) -> list[str]:
        """As the documents write them."""
        return spell(self.segmented, self._display_rows[words])

    @cached_property
    def _display_rows(self) -> I32:
        """By word: the row to spell it from. Prefers a body, and lower case if a third have it."""
        words, rows = self.words, np.arange(len(self.words), dtype=np.int32)
        small = self._kinds_of(rows) != UPPER
        often_small = 3 * np.bincount(words, small) >= np.bincount(words)
        uses = self._numbered.firsts.copy()
        for better in (self.texts & 1 == 1, small & often_small[words]):
            uses[words[better]] = rows[better]
        return uses

    def _kinds_of(self, rows: I32) -> U8:
        folded, starts = self.batch.folded, self.segmented[WORDS].rows["start"]
        kinds: U8 = folded.kinds[folded.bounds[self.texts[rows]] + starts[rows]]
        return kinds


def headline_of(document: Document) -> str:
    opening = document.title.strip() or document.text.lstrip().partition("\n")[0][:HEADLINE_LENGTH]
    return " ".join(opening.split())


def highest(scores: Records, limit: int) -> Records:
    """The indices of the highest positive scores, in descending order of score."""
    places = np.flatnonzero(scores > 0)
    return places[np.argsort(-scores[places], kind="stable")[:limit]]


def number_keys(keys: U64) -> Numbered:
    return Numbered(*_number_keys(keys, (2 * len(keys) + 1).bit_length()))


@kernel
def _number_keys(keys: U64, bits: int) -> tuple[I32, I32]:
    """The fields of `Numbered`, from a hash table of 2^bits slots. The keys need not be hashes."""
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    distinct, count = np.empty(len(keys), np.uint64), 0
    slots = np.zeros(1 << bits, np.uint32)
    for at in range(len(keys)):
        hashed = keys[at] * GOLDEN >> np.uint64(64 - bits)  # Fibonacci hashing
        numbers[at], firsts[count] = find_or_add(slots, distinct, 0, count, keys[at], hashed), at
        count += numbers[at] == count
    return numbers, firsts[:count].copy()
