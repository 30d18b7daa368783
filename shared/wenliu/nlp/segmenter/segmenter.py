"""Words from Chinese, English or mixed text.

>>> Segmenter().cut("中华人民共和国")
['中华', '人民', '共和', '国']
>>> Segmenter().cut("中华人民共和国", compounds=True)
['中华人民共和国']
"""

from codecs import utf_32_le_encode
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import pairwise, starmap
from os import PathLike
from typing import NamedTuple

import numpy as np

from wenliu.core.columns import WORDS, Rows
from wenliu.core.models.files import Arrays, load_shipped, read_model
from wenliu.core.text.folding import Folded, fold, fold_table
from wenliu.native.jit import I32, U32
from wenliu.nlp.segmenter.compounds import find_compounds
from wenliu.nlp.segmenter.decoding import (
    as_column,
    as_matrix,
    locate_words,
    prepare_units,
    split_texts,
    stored_offsets,
    write_rows,
)
from wenliu.nlp.segmenter.dictionary import Vocabulary, load_vocabulary, split_by_vocabulary
from wenliu.nlp.segmenter.features import BmesModel, load_bmes_model
from wenliu.nlp.segmenter.lexicon import lexicon
from wenliu.nlp.segmenter.strings import cut_joined, interned_words, split_joined
from wenliu.nlp.segmenter.units import Spans
from wenliu.nlp.segmenter.user_words import UserDictionary, UserWords

SegmenterModel = BmesModel | Vocabulary

# From this many characters on, enough words repeat that interning them is faster.
MIN_CHARACTERS_TO_INTERN = 4000


class Word(NamedTuple):
    """Offsets are code points of the text as it was given."""

    text: str
    start: int
    end: int


class Levels(NamedTuple):
    words: list[Word]
    compounds: list[Word]  # each is one or more of the words


def parse_segmenter(arrays: Arrays) -> SegmenterModel:
    return load_vocabulary(arrays) if "greedy" in arrays else load_bmes_model(arrays)


@cache
def _shipped() -> SegmenterModel:
    return parse_segmenter(load_shipped("segmenter"))


class Segmenter:
    """Thread-safe. Its kernels release the GIL."""

    def __init__(
        self, user_words: UserWords = (), model: SegmenterModel | PathLike[str] | str | None = None
    ) -> None:
        """`model` may be a file from `wenliu train segmenter`."""
        if isinstance(model, str | PathLike):
            model = read_model(model, "segmenter", parse_segmenter)
        self._model = model or _shipped()
        self.user_words = UserDictionary.of(user_words)
        self._cut_joined: Callable[[bytes], U32] | None = None
        if isinstance(self._model, BmesModel):
            self._cut_joined = partial(
                cut_joined, fold_table(), *self._model, self.user_words.table
            )

    def cut(self, text: str, compounds: bool = False) -> list[str]:
        if compounds or self._cut_joined is None:
            return [word.text for word in self.levels(text)[compounds]]
        # Not `str.encode`, which looks its codec up each time.
        return split_joined(self._cut_joined(utf_32_le_encode(text, "surrogatepass")[0]))

    def cut_batch(self, texts: Iterable[str], compounds: bool = False) -> list[list[str]]:
        texts = list(texts)
        if compounds or sum(map(len, texts)) < MIN_CHARACTERS_TO_INTERN:
            return [self.cut(text, compounds) for text in texts]
        folded = fold(texts)
        offsets, bounds = self._locate(folded)
        words = interned_words(texts, folded.lengths, offsets, bounds)
        return [words[first:end].tolist() for first, end in pairwise(bounds.tolist())]

    def levels(self, text: str) -> Levels:
        """Basic words and compounds, with their offsets."""
        folded = fold([text])
        found = self.words(folded)
        offsets = stored_offsets(folded, as_matrix(found), found.bounds).tolist()
        spans = Spans(found.rows["start"].copy(), found.rows["end"].copy())
        lasts = find_compounds(folded.chars, folded.kinds, spans, lexicon()).lasts.tolist()
        joined = [(offsets[a + 1][0], offsets[b][1]) for a, b in pairwise([-1, *lasts])]
        return Levels(*([Word(text[a:b], a, b) for a, b in level] for level in (offsets, joined)))

    def offsets(self, texts: Sequence[str]) -> list[I32]:
        """For each text, a row of start and end for each word. It makes no strings."""
        offsets, bounds = self._locate(fold(texts))
        return [offsets[first:end] for first, end in pairwise(bounds.tolist())]

    def words(self, folded: Folded) -> Rows:
        """The WORDS column."""
        if isinstance(self._model, BmesModel):
            found = split_texts(folded, self._model, self.user_words.table)
            return as_column(WORDS, *found)
        rows, bounds = np.empty((len(folded.chars), 3), np.int32), [0]
        for extent in starmap(slice, pairwise(folded.bounds.tolist())):
            chars, kinds, sources = (
                folded.chars[extent],
                folded.kinds[extent],
                folded.sources[extent],
            )
            units, _, begins = prepare_units(chars, kinds, sources, self.user_words.table)
            words = split_by_vocabulary(chars, units, begins, self._model)
            write_rows(chars, words, rows[bounds[-1] :])
            bounds.append(bounds[-1] + len(words.starts))
        return as_column(WORDS, rows[: bounds[-1]], np.array(bounds, np.int32))

    def _locate(self, folded: Folded) -> tuple[I32, I32]:
        if isinstance(self._model, BmesModel):
            return locate_words(folded, self._model, self.user_words.table)
        found = self.words(folded)
        return stored_offsets(folded, as_matrix(found), found.bounds), found.bounds
