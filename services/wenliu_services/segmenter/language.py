"""Language identification: by script, and within the Latin script by stop words."""

from functools import cache

import numpy as np

from wenliu.core.columns import Rows
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import span_hash
from wenliu.core.text.kinds import HAN, LOWER, UNSPACED
from wenliu.native.jit import I32, U8, U64, inline, kernel
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.segmenter.decoding import as_matrix
from wenliu.nlp.segmenter.phrases import phrase_table

LANGUAGES = ("und", "zh", "en")
UNDETERMINED, CHINESE, ENGLISH = range(3)

_ENGLISH_WORDS = "the of and to is that for with was it on are by from you has have be at this said"
# French, German, Spanish, Italian, Portuguese, Dutch, Indonesian and Vietnamese, as they fold.
_OTHER_WORDS = """le les et est une du dans pour sur pas nous der und das ist nicht mit ein eine von
zu den auf el que en por con para una del se es il che di della sono nao uma um em os het een niet
yang dari ini itu cua khong nhung la de des je ich y e"""
MAX_STOP_WORD_LENGTH = 5
LAST_LATIN = 0x24F


@cache
def _stop_words() -> U64:
    other = dict.fromkeys(_OTHER_WORDS.split(), 2)
    return phrase_table(other | dict.fromkeys(_ENGLISH_WORDS.split(), 1))


def detect_languages(folded: Folded, words: Rows) -> list[str]:
    """One for each title and body."""
    found = _detect(folded, as_matrix(words), words.bounds, _stop_words())
    return [LANGUAGES[language] for language in found.tolist()]


@inline
def _is_mostly_han(kinds: U8) -> bool:
    """A fast path: counting characters is much faster than reading words, and usually decides."""
    han = letters = np.int32(0)
    for at in range(len(kinds)):
        han, letters = np.int32(han + (kinds[at] == HAN)), np.int32(letters + (kinds[at] >= LOWER))
    return bool(han > 2 * (letters - han))


@kernel
def _detect(folded: Folded, words: I32, bounds: I32, stop_words: U64) -> U8:
    """An index of LANGUAGES for each document, from counts of its scripts and stop words.

    Document `d` is texts `2 * d` (title) and `2 * d + 1` (body). `words` and `bounds` are the
    WORDS column. `stop_words` maps English words to 1, and those of other languages to 2.
    """
    chars, kinds = folded.chars, folded.kinds
    languages = np.empty(len(bounds) // 2, np.uint8)
    for document in range(len(languages)):
        document_kinds = kinds[folded.bounds[2 * document] : folded.bounds[2 * document + 2]]
        if _is_mostly_han(document_kinds):
            languages[document] = CHINESE
            continue
        han = latin = unspaced = other_script = english = foreign = 0
        for text in range(2 * document, 2 * document + 2):
            first = folded.bounds[text]
            for word in range(bounds[text], bounds[text + 1]):
                start, end = first + words[word, 0], first + words[word, 1]
                kind = kinds[start]
                if kind == HAN:
                    han += end - start
                elif kind >= LOWER:
                    if kind == UNSPACED:
                        unspaced += end - start
                    elif chars[start] > LAST_LATIN:
                        other_script += 1
                    else:
                        latin += 1
                        # Capitalised words do not count as foreign: La Paz, Des Moines.
                        if end - start <= MAX_STOP_WORD_LENGTH:
                            word_list = look_up(stop_words, span_hash(chars, start, end)) >> 1
                            english += word_list == 1
                            foreign += word_list == 2 and kind == LOWER
        # Chinese prose carries many Latin names, and English prose few Chinese ones. Japanese has
        # at least one kana to every two Han characters.
        if 2 * unspaced > han + latin or other_script > han + latin:
            languages[document] = UNDETERMINED
        elif han > 0 and 2 * han >= latin:
            languages[document] = CHINESE
        elif latin == 0 or (foreign > 2 * english and foreign >= 2):
            languages[document] = UNDETERMINED
        else:
            languages[document] = ENGLISH
    return languages
