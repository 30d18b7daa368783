"""What the taggers see of each word."""

import numpy as np

from wenliu.chain.lanes import choose
from wenliu.chain.table import look_up
from wenliu.kernels import I32, U8, U32, U64, Bools, inline, kernel
from wenliu.segmenting.phrases import CONTINUES, extend_phrase
from wenliu.tagging.gazetteer import CAPITALS_MASK, CLASS_BITS, NAME_BITS, SENSE_SHIFT
from wenliu.text.hashing import GOLDEN, extend_hash, span_hash
from wenliu.text.kinds import DIGIT, HAN, LOWER, UPPER

# The word; how it begins; how it ends; its class; its shape; the listed name that it is part of.
# Parts of speech also see what a dictionary says of it, and the word together with the next.
ENTITY_TEMPLATES, POS_TEMPLATES = 6, 8
WORD, HEAD, TAIL, CLASS, SHAPE, NAME, SENSE, PAIR = range(POS_TEMPLATES)

# Where each range of small keys begins. A Han character has two keys at the head of a word, and
# two at the tail: in words of one or two characters, and in longer ones.
HAN_FIRST, HAN_COUNT = 0x3400, 0x7000
HEADS = 1
TAILS = HEADS + 2 * HAN_COUNT
CHINESE_CLASSES = TAILS + 2 * HAN_COUNT
ENGLISH_CLASSES = CHINESE_CLASSES + (1 << 12)
SHAPES = ENGLISH_CLASSES + (1 << 12)
NAMES = SHAPES + (1 << 11)
SENSES = NAMES + (1 << 10)

MARK, NUMBER, CHINESE, SMALL, TITLED, CAPITALS, INITIAL, MIXED = range(8)
# A neighbour's shape is only told as one of four.
NEIGHBOUR = np.array([0, 0, 0, 1, 2, 3, 3, 2])
LONGEST_NAME = 12
NAME_MASK = (1 << NAME_BITS) - 1


@inline
def _shape(kinds: U8, start: int, end: int) -> int:
    kind = kinds[np.uint32(start)]
    if not LOWER <= kind <= UPPER:
        return int(choose(kind >= HAN, CHINESE, np.int64(kind == DIGIT)))
    capitals = small = 0
    for at in range(np.uint32(start), np.uint32(end)):
        capitals += kinds[at] == UPPER
        small += kinds[at] == LOWER
    if not small:
        return INITIAL if end - start == 1 else CAPITALS
    return SMALL if not capitals else TITLED if capitals == 1 and kind == UPPER else MIXED


@kernel
def find_breaks(chars: U32, kinds: U8, words: I32) -> Bools:
    """Before which words a name must end: at a new paragraph, or a space between Han characters.

    A line that is merely wrapped ends in one newline, with no indent after it.
    """
    breaks = np.zeros(len(words), np.bool_)
    for at in range(1, len(words)):
        end, start = words[at - 1, 1], words[at, 0]
        if start > end:
            han = (kinds[end - 1] == HAN) + (kinds[start] == HAN)
            for space in range(end, start):
                breaks[at] |= chars[space] == ord("\n") and (space < start - 1 or han > 0)
            breaks[at] |= han == 2
    return breaks


@kernel
def word_keys(chars: U32, kinds: U8, words: I32, breaks: Bools, known: U64, pos: bool) -> U64:
    count = len(words)
    keys = np.zeros((POS_TEMPLATES if pos else ENTITY_TEMPLATES, count), np.uint64)
    shapes = np.zeros(count + 2, np.uint8)  # with a mark at either end
    for at in range(count):
        start, end = words[at, 0], words[at, 1]
        shapes[at + 1] = _shape(kinds, start, end)
        keys[WORD, at] = span_hash(chars, start, end)
    entries = np.empty(count, np.int32)
    for at in range(count):
        entries[at] = look_up(known, keys[WORD, at])
    _mark_names(chars, words, entries, keys, known)

    opening = True
    for at in range(count):
        start, end, shape = words[at, 0], words[at, 1], np.int64(shapes[at + 1])
        size, first, last = end - start, chars[np.uint32(start)], chars[np.uint32(end - 1)]
        detail, word_class = min(size, 7), entries[at] >> 1 + NAME_BITS & (1 << CLASS_BITS) - 1
        if shape == CHINESE:
            keys[CLASS, at] = CHINESE_CLASSES + (word_class << 2 | min(size - 1, 3))
            keys[HEAD, at] = HEADS + 2 * _han_number(first) + (size > 2)
            keys[TAIL, at] = TAILS + 2 * _han_number(last) + (size > 2)
        elif shape >= SMALL:
            keys[CLASS, at] = ENGLISH_CLASSES + word_class * 2 + (shape > SMALL)
            keys[HEAD, at] = extend_hash(span_hash(chars, max(start, end - 2), end), HEAD)
            keys[TAIL, at] = extend_hash(span_hash(chars, max(start, end - 4), end), TAIL)
            detail = word_class & CAPITALS_MASK
        elif shape == NUMBER:
            digits = kinds[np.uint32(end - 1)] == DIGIT
            keys[WORD, at] = extend_hash(
                GOLDEN, choose(digits, np.int64(detail), np.int64(last) << 8)
            )
        around = NEIGHBOUR[shapes[at]] << 2 | NEIGHBOUR[shapes[at + 2]]
        opening |= breaks[at]
        keys[SHAPE, at] = SHAPES + (((around << 1 | opening) << 3 | shape) << 3 | detail)
        stops = (
            (first == ord(".")) | (first == ord("!")) | (first == ord("?")) | (first == ord("。"))
        )
        opening = stops | (opening & (shape == MARK))

    for at in range(count if pos else 0):
        start, end = words[at, 0], words[at, 1]
        if shapes[at + 1] >= SMALL:
            keys[SENSE, at] = extend_hash(span_hash(chars, max(start, end - 3), end), SENSE)
        else:
            keys[SENSE, at] = SENSES + (
                entries[at] >> 1 + SENSE_SHIFT << 2 | min(end - start - 1, 3)
            )
        if at + 1 < count:
            keys[PAIR, at] = extend_hash(keys[WORD, at] * GOLDEN, keys[WORD, at + 1])
    return keys


@inline
def _han_number(code: int) -> int:
    return max(0, min(int(np.int64(code)) - HAN_FIRST, HAN_COUNT - 1))


@inline
def _mark_names(chars: U32, words: I32, entries: I32, keys: U64, known: U64) -> None:
    """Each word of the longest listed names learns the name's types, and its own place in it."""
    covered = 0
    for first in range(len(words)):
        entry = int(np.int64(entries[first]))
        state, value, last, at = keys[WORD, first], entry >> 1 & NAME_MASK, first, first + 1
        while entry & CONTINUES and at < min(len(words), first + LONGEST_NAME):
            spaced = words[at, 0] > words[at - 1, 1]
            state = extend_phrase(state, chars, words[at, 0], words[at, 1], spaced)
            entry = look_up(known, state)
            if entry >> 1 & NAME_MASK:
                value, last = entry >> 1 & NAME_MASK, at
            at += 1
        if value and last >= covered:
            for at in range(max(first, covered), last + 1):
                keys[NAME, at] = NAMES + ((2 * (at == first) + (at == last)) << NAME_BITS | value)
            covered = last + 1
