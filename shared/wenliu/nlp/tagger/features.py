"""The feature templates of the part-of-speech and entity taggers."""

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash, span_hash
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, UPPER
from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U8, U32, U64, Bools, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up_all
from wenliu.nlp.tagger.gazetteer import CAPITALS_MASK, CLASS_BITS, CLASS_SHIFT, CLUSTER_SHIFT
from wenliu.nlp.tagger.matching import match_names

# The templates: the word, its prefix, its suffix, its gazetteer class, its shape, and the
# dictionary name that it is in. Entities add the listed name that it is in, and its cluster.
TEMPLATES = 8
WORD, PREFIX, SUFFIX, CLASS, SHAPE, NAME, LISTED, CLUSTER = range(TEMPLATES)
# In place of the last two, parts of speech have its dictionary senses and the word bigram.
SENSE, PAIR = LISTED, CLUSTER

# Where each range of direct keys begins. A Han character has two keys as a prefix and two as a
# suffix: one for words of up to two characters, and one for longer words.
HAN_FIRST, HAN_COUNT = 0x3400, 0x7000
PREFIXES = 1
SUFFIXES = PREFIXES + 2 * HAN_COUNT
CHINESE_CLASSES = SUFFIXES + 2 * HAN_COUNT
ENGLISH_CLASSES = CHINESE_CLASSES + (1 << 12)
SHAPES = ENGLISH_CLASSES + (1 << 12)
NAMES = SHAPES + (1 << 11)
SENSES = NAMES + (1 << 10)
LISTED_NAMES = SENSES + (1 << 8)
CLUSTERS = LISTED_NAMES + (1 << 5)

PUNCTUATION, NUMBER, CHINESE, LOWERCASE, TITLECASE, UPPERCASE, INITIAL, MIXED = range(8)
CLASS_MASK = (1 << CLASS_BITS) - 1


@inline
def _latin_shape(kinds: U8, start: int, end: int) -> int:
    capitals = lowercase = 0
    for at in range(start, end):
        capitals += kinds[at] == UPPER
        lowercase += kinds[at] == LOWER
    if not lowercase:
        return INITIAL if end - start == 1 else UPPERCASE
    return (
        LOWERCASE
        if not capitals
        else TITLECASE
        if capitals == 1 and kinds[start] == UPPER
        else MIXED
    )


@kernel
def find_breaks(chars: U32, kinds: U8, words: I32) -> Bools:
    """Before which words a name must end: at a new paragraph, or a space between Han characters.

    A line that is merely wrapped ends in one newline, with no indent after it.
    """
    breaks = np.zeros(len(words), np.bool_)
    cells = unchecked(words)
    for at in range(1, len(words)):
        end, start = cells[3 * at - 2], cells[3 * at]
        if start > end:
            han = (kinds[end - 1] == HAN) + (kinds[start] == HAN)
            for space in range(end, start):
                breaks[at] |= chars[space] == ord("\n") and (space < start - 1 or han > 0)
            breaks[at] |= han == 2
    return breaks


@kernel
def word_keys(chars: U32, kinds: U8, words: I32, breaks: Bools, gazetteer_table: U64) -> U64:
    """The entity chain's feature keys `[template, word]`, for consecutive words of one text.

    `words` is contiguous, not empty, and has rows of (start, end, hash) that index `chars` and
    `kinds`. `breaks` comes from `find_breaks`.
    """
    count, codes, cells = len(words), unchecked(chars), unchecked(words)
    keys = np.zeros((TEMPLATES, count), np.uint64)
    firsts, lasts = scratch(count, np.int32), scratch(count, np.int32)
    sizes, entries = scratch(count, np.int32), scratch(count, np.uint32)
    shapes = scratch(count + 2, np.uint8)
    shapes[0] = shapes[-1] = PUNCTUATION
    for at in range(count):
        start, end = cells[3 * at], cells[3 * at + 1]
        firsts[at], lasts[at], sizes[at] = codes[start], codes[end - 1], end - start
        shapes[at + 1] = unchecked(kinds)[start]
    # This vectorised pass is right for short non-Latin words. The next pass redoes the others.
    for at in range(count):
        kind, head = shapes[at + 1], extend_hash(GOLDEN, np.uint32(firsts[at]))
        keys[WORD, at] = extend_hash(head, np.uint32(lasts[at])) if sizes[at] > 1 else head
        shapes[at + 1] = CHINESE if kind >= HAN else LOWERCASE if kind >= LOWER else kind == DIGIT
    for at in range(count):
        if (sizes[at] > 2) | (shapes[at + 1] == LOWERCASE):
            start, end = cells[3 * at], cells[3 * at + 1]
            keys[WORD, at] = span_hash(codes, start, end)
            if shapes[at + 1] == LOWERCASE:
                shapes[at + 1] = _latin_shape(unchecked(kinds), start, end)
    look_up_all(gazetteer_table, keys[WORD], entries)
    names, listed = (keys[NAME], NAMES), (keys[LISTED], LISTED_NAMES)
    match_names(chars, words, keys[WORD], entries, gazetteer_table, names, listed)
    _fill_direct_keys(firsts, lasts, sizes, shapes, entries, breaks, keys)

    for at in range(count):
        shape = shapes[at + 1]
        if (shape == NUMBER) | (shape >= LOWERCASE):
            start, end = cells[3 * at], cells[3 * at + 1]
            if shape == NUMBER:
                # A number's feature is its length, or its last character if no digit: 5%, 3rd.
                digits = kinds[end - 1] == DIGIT
                signature = min(end - start, 7) if digits else np.int64(codes[end - 1]) << 8
                keys[WORD, at] = extend_hash(GOLDEN, signature)
            else:
                keys[PREFIX, at] = extend_hash(span_hash(codes, max(start, end - 2), end), PREFIX)
                keys[SUFFIX, at] = extend_hash(span_hash(codes, max(start, end - 4), end), SUFFIX)
    return keys


@kernel
def to_pos_keys(chars: U32, kinds: U8, words: I32, senses_table: U64, keys: U64) -> None:
    """Turn the result of `word_keys` into the keys of the part-of-speech chain."""
    entries = scratch(len(words), np.uint32)
    look_up_all(senses_table, keys[WORD], entries)
    for at in range(len(words)):
        start, end = words[at, 0], words[at, 1]
        senses = (entries[at] >> 1) * (kinds[start] != DIGIT)
        keys[SENSE, at], keys[PAIR, at] = SENSES + (senses << 2 | min(end - start - 1, 3)), 0
        if LOWER <= kinds[start] < HAN:
            keys[SENSE, at] = extend_hash(span_hash(chars, max(start, end - 3), end), SENSE)
        if at + 1 < len(words):
            keys[PAIR, at] = extend_hash(keys[WORD, at] * GOLDEN, keys[WORD, at + 1])


@kernel
def _fill_direct_keys(
    firsts: I32, lasts: I32, sizes: I32, shapes: U8, entries: U32, breaks: Bools, keys: U64
) -> None:
    """Fill the PREFIX, SUFFIX, CLASS, SHAPE and CLUSTER keys, in loops that vectorise.

    Each array has an element per word: its first and last character, length, gazetteer entry and
    break. `shapes` has one more at each end, so word `i` is `shapes[i + 1]`.
    """
    starts_sentence = scratch(len(sizes) + 1, np.bool_)
    starts_sentence[0] = True
    for at in range(len(sizes) - 1):
        starts_sentence[at + 1] = _ends_sentence(firsts[at]) | breaks[at + 1]
    for at in range(len(sizes)):
        if starts_sentence[at] and shapes[at + 1] == PUNCTUATION:
            starts_sentence[at + 1] = True
    for at in range(len(sizes)):
        han, is_long = shapes[at + 1] == CHINESE, sizes[at] > 2
        keys[PREFIX, at] = np.uint32(
            select(han, PREFIXES + 2 * _han_number(firsts[at]) + is_long, 0)
        )
        keys[SUFFIX, at] = np.uint32(
            select(han, SUFFIXES + 2 * _han_number(lasts[at]) + is_long, 0)
        )
    for at in range(len(sizes)):
        size, shape, word_class = (
            sizes[at],
            shapes[at + 1],
            entries[at] >> 1 + CLASS_SHIFT & CLASS_MASK,
        )
        chinese = select(
            shape == CHINESE, CHINESE_CLASSES + (word_class << 2 | min(size - 1, 3)), 0
        )
        english = ENGLISH_CLASSES + word_class * 2 + (shape > LOWERCASE)
        keys[CLASS, at] = np.uint32(select(shape >= LOWERCASE, english, chinese))
        detail = select(shape >= LOWERCASE, word_class & CAPITALS_MASK, min(size, 7))
        around = _coarse_shape(shapes[at]) << 2 | _coarse_shape(shapes[at + 2])
        keys[SHAPE, at] = np.uint32(
            SHAPES + (((around << 1 | starts_sentence[at]) << 3 | shape) << 3 | detail)
        )
        cluster = (entries[at] >> 1 + CLUSTER_SHIFT) * 2 + (shape > LOWERCASE)
        keys[CLUSTER, at] = np.uint32(select(shape >= CHINESE, CLUSTERS + cluster, 0))


@inline
def _coarse_shape(shape: int) -> int:
    """A neighbour's shape, as one of four: not Latin, lower case, title or mixed, upper case."""
    capitals = (shape == UPPERCASE) | (shape == INITIAL)
    return (shape >= LOWERCASE) + (shape > LOWERCASE) + capitals


@inline
def _ends_sentence(code: int) -> bool:
    return (code == ord(".")) | (code == ord("!")) | (code == ord("?")) | (code == ord("。"))


@inline
def _han_number(code: int) -> int:
    return max(0, min(int(np.int64(code)) - HAN_FIRST, HAN_COUNT - 1))
