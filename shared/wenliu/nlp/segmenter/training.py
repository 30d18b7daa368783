"""Training a segmenter on sentences whose words are known."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from wenliu.core.models.files import Arrays, load_shipped
from wenliu.core.text.folding import fold
from wenliu.errors import InvalidInput
from wenliu.native.jit import U64
from wenliu.nlp.segmenter import features
from wenliu.nlp.segmenter.corpora import Sentence
from wenliu.nlp.segmenter.decoding import prepare_units
from wenliu.nlp.segmenter.dictionary import DICTIONARY_METHODS, count_vocabulary
from wenliu.nlp.segmenter.features import LABELS, PAIR_KEYS, PAIR_ROWS, SYMBOLS, B, E, M, S
from wenliu.nlp.segmenter.lexicon import CEDICT_SHIFT, CLASS_MASK, TAG_SHIFT, TAGS, lexicon
from wenliu.nlp.segmenter.phrases import phrase_table, stored_phrases
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu.nlp.sequence.discriminative import Schedule
from wenliu.nlp.sequence.examples import Example, Task
from wenliu.nlp.sequence.model import Weights, to_arrays
from wenliu.nlp.sequence.training import CHAIN_METHODS, train_chain

METHODS = (*CHAIN_METHODS, *DICTIONARY_METHODS)
EPOCHS = 25
DROPOUT = 0.05
# Dropping the weakest pairs costs no accuracy, and keeps the model in the cache.
PRUNE = 0.02
# Its rows are short enough for two bytes a weight.
PRECISION = 255

_ALLOWED = np.zeros((LABELS + 1, LABELS + 1), np.bool_)
_ALLOWED[np.ix_([B, M], [M, E])] = _ALLOWED[np.ix_([E, S, LABELS], [B, S, LABELS])] = True
TASK = Task(_ALLOWED, features.WINDOW, features.REACH)


def train_segmenter(
    sentences: Sequence[Sentence],
    method: str = "svm",
    epochs: int = EPOCHS,
    unlabelled: Sequence[str] = (),
) -> Arrays:
    if method not in METHODS:
        raise InvalidInput(f"no method is called {method}: choose from {', '.join(METHODS)}")
    if not all(sentence.words for sentence in sentences):
        raise InvalidInput("a segmenter learns from words, and this text is tagged by character")
    if method in DICTIONARY_METHODS and not unlabelled:
        words = ([s.text[start:end] for start, end, _ in s.words] for s in sentences)
        return count_vocabulary(method, [[*filter(None, matching_forms(w))] for w in words])
    raw = [example.keys for example in examples_of([Sentence(text, []) for text in unlabelled])]
    weights = train_chain(TASK, examples_of(sentences), method, Schedule(epochs, DROPOUT), raw)
    return to_arrays(
        _merge_char_features(weights), prune=0.0 if method == "hmm" else PRUNE, precision=PRECISION
    )


def examples_of(sentences: Sequence[Sentence]) -> list[Example]:
    no_words = phrase_table({})
    examples = []
    for sentence in sentences:
        chars, kinds, sources, *_ = fold([sentence.text])
        units, symbols, _ = prepare_units(chars, kinds, sources, no_words)
        if len(symbols):
            word_starts = np.zeros(len(sentence.text), np.int8)
            word_starts[[word.start for word in sentence.words]] = 1
            begins = np.r_[1, word_starts[sources[units.starts[1:]]], 1]
            labels = np.array([[M, E], [B, S]], np.uint8)[begins[:-1], begins[1:]]
            keys = features.unit_rows(symbols, lexicon()).astype(np.uint64)
            keys[features.PAIR, :-1] = keys[0, :-1] * SYMBOLS + keys[0, 1:] + PAIR_KEYS
            examples.append(Example(np.vstack([keys, _char_features()[:, symbols]]), labels))
    return examples


@cache
def _char_features() -> U64:
    """Keys `[feature, symbol]` for a character's use in the lexicon. They help rare characters."""
    words = stored_phrases(load_shipped("lexicon"))
    own, first, second, suffix, prefix, uses, foreign, surname, given = np.zeros((9, SYMBOLS), int)
    for word, value in words.items():
        codes, tag = [*map(ord, word)], TAGS[value >> TAG_SHIFT & 15]
        if len(word) == 1:
            own[codes[0]] = value & CLASS_MASK
            continue
        is_foreign = tag == "nrt" or (
            value >> CEDICT_SHIFT & 3 == 2 and len(word) > 2 and tag not in ("nt", "r")
        )
        for code in codes:
            uses[code] += 1
            foreign[code] += is_foreign
        if len(word) == 2:
            first[codes[0]] += 1 + (value & 7)
            second[codes[1]] += 1 + (value & 7)
        elif len(word) == 3:
            suffix[codes[2]] += word[:2] in words
            prefix[codes[0]] += word[1:] in words
            for counts, code in zip((surname, given, given), codes, strict=True):
                counts[code] += tag == "nr"

    uses += 3
    char_features = np.array(
        [
            own,
            np.log2(first + 1) // 2 * 16 + np.log2(second + 1) // 2,
            12 * suffix // uses * 16 + 8 * prefix // uses,
            (8 * foreign // uses * 8 + 4 * surname // uses) * 8 + 4 * given // uses,
        ]
    )
    ranges = PAIR_ROWS + (CLASS_MASK + 1) * np.arange(len(char_features))[:, None]
    keys: U64 = np.where(np.arange(SYMBOLS) >= ord("㐀"), char_features + ranges, 0).astype(
        np.uint64
    )
    return keys


def _merge_char_features(weights: Weights) -> Weights:
    """Add each character feature's weights to its characters' rows, to speed up decoding."""
    paired = weights.keys >= PAIR_KEYS
    rows = np.zeros((int(_char_features().max()) + 1, *weights.emissions.shape[1:]), np.float32)
    rows[weights.keys[~paired]] = weights.emissions[~paired]
    rows[:SYMBOLS] += rows[_char_features()].sum(axis=0)
    return weights._replace(
        keys=np.concatenate([np.arange(PAIR_ROWS, dtype=np.uint64), weights.keys[paired]]),
        emissions=np.concatenate([rows[:PAIR_ROWS], weights.emissions[paired]]),
    )
