"""Parts of speech and named entities in Chinese, English or mixed text.

>>> Tagger().tag("姚明出生在上海。").entities
[Entity(text='姚明', start=0, end=2, type='PER'), Entity(text='上海', start=5, end=7, type='LOC')]
"""

from collections.abc import Iterable
from functools import cache, partial
from itertools import islice, pairwise, starmap
from os import PathLike
from typing import NamedTuple

import numpy as np

from wenliu.core.columns import ENTITIES, ENTITY_TYPES, Rows
from wenliu.core.models.files import Arrays, load_shipped, read_model
from wenliu.core.text.folding import Folded, fold
from wenliu.native.jit import I32, U8
from wenliu.nlp.addresses.places import resolve_places
from wenliu.nlp.segmenter.decoding import as_column, as_matrix, stored_offsets
from wenliu.nlp.segmenter.segmenter import Segmenter, SegmenterModel
from wenliu.nlp.segmenter.strings import interned_words
from wenliu.nlp.segmenter.tags import POS_TAGS
from wenliu.nlp.segmenter.user_words import UserWords, matching_forms
from wenliu.nlp.sequence.decoder import Chain
from wenliu.nlp.sequence.model import load_chain
from wenliu.nlp.tagger.decoding import ENTITY_LABELS, POS_LABELS, WIDTH, tag_texts
from wenliu.nlp.tagger.gazetteer import gazetteer, senses

TaggerModel = tuple[Chain, Chain]
# The two chains of a model, by the prefix of their arrays, with how many labels each has.
CHAINS = {"pos_": POS_LABELS, "entity_": ENTITY_LABELS}

_POS_NAMES, _TYPE_NAMES = np.array(POS_TAGS, object), np.array(ENTITY_TYPES, object)


class Token(NamedTuple):
    """Offsets are code points of the text as it was given."""

    text: str
    start: int
    end: int
    pos: str


class Entity(NamedTuple):
    text: str
    start: int
    end: int
    type: str


# Twice as quick as `Entity(...)`, which is a function in Python.
_entity = partial(tuple.__new__, Entity)


class Tagged(NamedTuple):
    """Words come as columns, which are several times quicker to make than `tokens`."""

    words: list[str]
    pos: list[str]
    offsets: I32  # a row of start and end for each word
    entities: list[Entity]

    @property
    def tokens(self) -> list[Token]:
        return list(map(Token, self.words, *self.offsets.T.tolist(), self.pos))

    @property
    def places(self) -> list[str]:
        """The divisions of China that the entities name, each after those that contain it."""
        typed = ([e.text for e in self.entities if e.type == kind] for kind in ("LOC", "ORG"))
        return resolve_places(*map(matching_forms, typed))


def parse_tagger(arrays: Arrays) -> TaggerModel:
    """A model may have only one chain, and then takes the other from the shipped one."""
    if not any(f"{prefix}keys" in arrays for prefix in CHAINS):
        raise ValueError("it knows neither parts of speech nor entities")
    pos, entities = (
        load_chain(arrays, labels, prefix) if f"{prefix}keys" in arrays else _shipped()[index]
        for index, (prefix, labels) in enumerate(CHAINS.items())
    )
    if not pos.weights.shape[1] == entities.weights.shape[1] == WIDTH:
        raise ValueError("its features are not a tagger's")
    return pos, entities


@cache
def _shipped() -> TaggerModel:
    return parse_tagger(load_shipped("tagger"))


class Tagger:
    """Thread-safe. Its kernels release the GIL."""

    def __init__(
        self,
        user_words: UserWords = (),
        model: TaggerModel | PathLike[str] | str | None = None,
        segmenter_model: SegmenterModel | PathLike[str] | str | None = None,
    ) -> None:
        """Each model may be a file from `wenliu train`."""
        if isinstance(model, str | PathLike):
            model = read_model(model, "tagger", parse_tagger)
        self._model = model or _shipped()
        self.segmenter = Segmenter(user_words, segmenter_model)

    def tag(self, text: str, entities: bool = True) -> Tagged:
        """With `entities=False`, it finds only words and their parts of speech, and sooner."""
        folded = fold([text])
        words = self.segmenter.words(folded)
        tags, names, name_bounds = self._label(folded, words, True, entities)
        offsets = stored_offsets(folded, as_matrix(words), words.bounds)
        spans = zip(
            stored_offsets(folded, names, name_bounds).tolist(), names.tolist(), strict=True
        )
        return Tagged(
            [text[start:end] for start, end in offsets.tolist()],
            [POS_TAGS[tag] for tag in tags.tolist()],
            offsets,
            [Entity(text[a:b], a, b, ENTITY_TYPES[row[2]]) for (a, b), row in spans],
        )

    def tag_batch(self, texts: Iterable[str], entities: bool = True) -> list[Tagged]:
        texts = list(texts)
        folded = fold(texts)
        words = self.segmenter.words(folded)
        tags, names, name_bounds = self._label(folded, words, True, entities)
        offsets = stored_offsets(folded, as_matrix(words), words.bounds)
        strings = interned_words(texts, folded.lengths, offsets, words.bounds)
        starts, ends = stored_offsets(folded, names, name_bounds).T.tolist()
        mentions = zip(starts, ends, _TYPE_NAMES[names[:, 2]], strict=True)
        counts, own = np.diff(name_bounds).tolist(), starmap(slice, pairwise(words.bounds.tolist()))
        return [
            Tagged(
                strings[rows].tolist(),
                _POS_NAMES.take(tags[rows]).tolist(),
                offsets[rows],
                [_entity((text[a:b], a, b, kind)) for a, b, kind in islice(mentions, count)],
            )
            for text, rows, count in zip(texts, own, counts, strict=True)
        ]

    def parts_of_speech(self, folded: Folded, words: Rows) -> U8:
        """An index of POS_TAGS for each row of WORDS."""
        return self._label(folded, words, True, False)[0]

    def entities(self, folded: Folded, words: Rows) -> Rows:
        """The ENTITIES column of a batch, in which each document is a title and a body."""
        return as_column(ENTITIES, *self._label(folded, words, False, True, 2)[1:])

    def _label(
        self, folded: Folded, words: Rows, pos: bool, names: bool, texts_a_document: int = 1
    ) -> tuple[U8, I32, I32]:
        tables = gazetteer(), senses(), self.segmenter.user_words.table
        return tag_texts(
            folded,
            as_matrix(words),
            words.bounds,
            tables,
            self._model,
            (pos, names),
            texts_a_document,
        )
