"""The terms that can say what a text is about: whole compounds and whole names.

Keywords, trends and topics count these, and not the basic words, in which 机器人 is 机器 and 人.
"""

import sys
from functools import cache

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS, Column, Rows
from wenliu.core.entities import entities_of
from wenliu.core.text.folding import Folded
from wenliu.core.text.kinds import DIGIT, HAN
from wenliu.native.hash_table import slot_count
from wenliu.native.jit import I32, U8, U32, U64, Bools, inline, kernel
from wenliu.native.memory import borrowed, unchecked
from wenliu.native.perfect_hash import build_table
from wenliu.nlp.features.stop_words import STOP_WORDS
from wenliu.nlp.segmenter.compounds import find_compounds
from wenliu.nlp.segmenter.decoding import as_column, as_matrix
from wenliu.nlp.segmenter.lexicon import CEDICT_SHIFT, TAG_SHIFT, TAGS, VALUE_BITS, lexicon_entries
from wenliu.nlp.segmenter.phrases import phrase_arrays, phrase_entries
from wenliu.nlp.segmenter.units import Spans

MIN_CHARACTERS, MAX_CHARACTERS = 2, 32
# By tag in the lexicon: adverbs and conjunctions, numerals, pronouns, and times and directions.
IS_FUNCTION_WORD = np.array([tag in ("d", "m", "r", "t") for tag in TAGS])
# jieba counts a word at least ten times if the low bits of its value are this or more.
COMMON = 3
# Above the bits of a word's value in the lexicon.
STOP_WORD = 1 << VALUE_BITS

# For each term: whether it is a name, a dictionary's word or not Chinese. Any other is a new word,
# or else the segmenter's mistake.
KNOWN = Column("known", np.dtype(np.bool_))


def whole_terms(batch: Batch, max_words: int = sys.maxsize) -> Batch:
    """The same documents, with their terms as the WORDS column, and the KNOWN column.

    Names are those in each document's `entities`. Marks, numbers, single characters, function
    words, URLs and page furniture are left out. Only the first `max_words` of a text are read.
    """
    words, (names, _, name_bounds) = batch[WORDS], entities_of(batch)
    rows, known, bounds = _find_terms(
        batch.folded, as_matrix(words), words.bounds, names.fold(), name_bounds, _table(), max_words
    )
    whole = Batch(batch.writes)
    whole.unfolded, whole.folded = batch.unfolded, batch.folded
    whole[WORDS], whole[KNOWN] = as_column(WORDS, rows, bounds), Rows(known, bounds)
    return whole


@cache
def _table() -> U64:
    """The lexicon and the stop words, for one look-up."""
    stop_words = phrase_entries(phrase_arrays(dict.fromkeys(STOP_WORDS.split(), STOP_WORD)))
    (hashes, entries), (more_hashes, more_entries) = lexicon_entries(), stop_words
    return build_table(np.append(hashes, more_hashes), np.append(entries, more_entries))


@kernel
def _find_terms(
    folded: Folded,
    words: I32,
    bounds: I32,
    names: Folded,
    name_bounds: I32,
    table: U64,
    max_words: int,
) -> tuple[I32, Bools, I32]:
    """The rows of WORDS and KNOWN, and their bounds. `name_bounds` parts `names` by document."""
    folded, words, names, table = borrowed((folded, words, names, table))
    terms, known = np.empty((len(words), 3), np.int32), np.empty(len(words), np.bool_)
    term_bounds = np.zeros_like(bounds)
    for document in range(len(name_bounds) - 1):
        own = names.bounds[name_bounds[document] : name_bounds[document + 1] + 1]
        heads, chained = _index_names(names.chars, own)
        for text in range(2 * document, 2 * document + 2):
            extent, count = slice(folded.bounds[text], folded.bounds[text + 1]), term_bounds[text]
            chars, kinds = folded.chars[extent], folded.kinds[extent]
            rows = words[bounds[text] : bounds[text + 1]][:max_words]
            spans, is_name = _join_names(chars, rows, names.chars, own, heads, chained)
            found = _keep_terms(chars, kinds, spans, is_name, table, terms[count:], known[count:])
            term_bounds[text + 1] = count + found
    return terms[: term_bounds[-1]], known[: term_bounds[-1]], term_bounds


@kernel
def _keep_terms(
    chars: U32, kinds: U8, words: Spans, is_name: Bools, table: U64, terms: I32, known: Bools
) -> int:
    """Write each compound, but advance only past a term. Returns how many there are."""
    chars, kinds, words, terms = borrowed((chars, kinds, words, terms))
    lasts, hashes, values = find_compounds(chars, kinds, words, table)
    starts, ends, cells = unchecked(words.starts), unchecked(words.ends), unchecked(terms)
    count = first = 0
    for at in range(len(lasts)):
        start, end, value = starts[first], ends[lasts[at]], values[at]
        kind, named, first = unchecked(kinds)[start], is_name[first], lasts[at] + 1
        cells[3 * count], cells[3 * count + 1], cells[3 * count + 2] = start, end, hashes[at]
        known[np.uint64(count)] = named | (kind != HAN) | _is_sure(value, end - start)
        is_ordinal = (unchecked(chars)[start] == ord("第")) & (value == 0)
        empty = (_is_function_word(value) | is_ordinal) & (not named) | (value >= STOP_WORD)
        if DIGIT < kind < HAN:
            empty |= _is_address(chars, kinds, start, end)
        fits = (end - start >= MIN_CHARACTERS) & (end - start <= MAX_CHARACTERS) & (kind > DIGIT)
        count += fits & (not empty)
    return count


@inline
def _slot(chars: U32, start: int, slots: int) -> int:
    return int(np.int64(unchecked(chars)[start] * 31 + unchecked(chars)[start + 1])) & slots - 1


@kernel
def _index_names(chars: U32, bounds: I32) -> tuple[I32, I32]:
    """A chained hash table by the first two characters: each slot's first name, and each name's
    next. Names count from 1.
    """
    heads, chained = np.zeros(slot_count(64 * len(bounds)), np.int32), np.zeros_like(bounds)
    for name in range(1, len(bounds)):
        if MIN_CHARACTERS <= bounds[name] - bounds[name - 1] <= MAX_CHARACTERS:
            slot = _slot(chars, bounds[name - 1], len(heads))
            chained[name], heads[slot] = heads[slot], name
    return heads, chained


@kernel
def _join_names(
    chars: U32, words: I32, names: U32, bounds: I32, heads: I32, chained: I32
) -> tuple[Spans, Bools]:
    """Forward maximum matching: the words of each name become one. Also, which are names."""
    chars, words, heads = borrowed((chars, words, heads))
    starts, ends = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    cells = unchecked(words)
    is_name, count, at = np.zeros(len(words), np.bool_), 0, 0
    while at < len(words):
        start, last = cells[3 * at], at
        name = unchecked(heads)[_slot(chars, start, len(heads))] if start + 1 < len(chars) else 0
        while name:
            first, size = bounds[name - 1], bounds[name] - bounds[name - 1]
            same, reach = 0, min(size, len(chars) - start)
            while same < reach and chars[start + same] == names[first + same]:
                same += 1
            if same == size:
                word = at
                while word + 1 < len(words) and words[word, 1] < start + size:
                    word += 1
                if words[word, 1] == start + size:
                    last, is_name[count] = max(last, word), True
            name = chained[name]
        starts[np.uint64(count)], ends[np.uint64(count)] = start, cells[3 * last + 1]
        count, at = count + 1, last + 1
    return Spans(starts[:count], ends[:count]), is_name


@inline
def _is_sure(value: int, size: int) -> bool:
    """From a word's value in the lexicon. jieba's rare words of two characters are often none."""
    return (value >> CEDICT_SHIFT & 3 > 0) | (value & 7 >= COMMON) | (value > 0) & (size > 2)


@inline
def _is_function_word(value: int) -> bool:
    return bool(IS_FUNCTION_WORD[value >> TAG_SHIFT & 15] & (value >> CEDICT_SHIFT & 2 == 0))


@inline
def _is_address(chars: U32, kinds: U8, start: int, end: int) -> bool:
    """Whether it is a URL, a host, a file's name, an e-mail address or a handle."""
    found = False
    for at in range(start, end - 2):
        found |= chars[at] in (ord("/"), ord("@"), ord("_"))
        found |= chars[at] == ord(".") and kinds[at + 1] > DIGIT and kinds[at + 2] > DIGIT
    return found
