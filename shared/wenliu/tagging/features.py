"""What the taggers see of each word."""

import numpy as np

from wenliu.chain.lanes import choose
from wenliu.chain.table import expect, look_up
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
LONGEST_NAME = 8
CLASS_MASK = (1 << CLASS_BITS) - 1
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
    shapes, entries = np.zeros(count + 2, np.uint8), np.empty(count, np.int32)
    for at in range(count):
        shapes[at + 1] = _shape(kinds, words[at, 0], words[at, 1])  # with a mark at either end
        keys[WORD, at] = extend_phrase(GOLDEN, chars, words[at, 0], words[at, 1], False)
        expect(known, keys[WORD, at])
    for at in range(count):
        entries[at] = look_up(known, keys[WORD, at])
    _mark_names(chars, words, entries, keys, known)

    opening = True
    for at in range(count):
        start, end, shape = words[at, 0], words[at, 1], np.int64(shapes[at + 1])
        size, first, last = end - start, chars[np.uint32(start)], chars[np.uint32(end - 1)]
        detail, word_class = min(size, 7), entries[at] >> 1 + NAME_BITS & CLASS_MASK
        if shape >= SMALL:
            keys[CLASS, at] = ENGLISH_CLASSES + word_class * 2 + (shape > SMALL)
            keys[HEAD, at] = extend_hash(span_hash(chars, max(start, end - 2), end), HEAD)
            keys[TAIL, at] = extend_hash(span_hash(chars, max(start, end - 4), end), TAIL)
            detail = word_class & CAPITALS_MASK
        else:
            han, is_long = shape == CHINESE, size > 2
            keys[CLASS, at] = choose(han, CHINESE_CLASSES + (word_class << 2 | min(size - 1, 3)), 0)
            keys[HEAD, at] = choose(han, HEADS + 2 * _han_number(first) + is_long, 0)
            keys[TAIL, at] = choose(han, TAILS + 2 * _han_number(last) + is_long, 0)
        if shape == NUMBER:
            # A number is known by its length, or by what ends it: 5%, 3rd.
            digits = kinds[np.uint32(end - 1)] == DIGIT
            keys[WORD, at] = extend_hash(GOLDEN, detail if digits else np.int64(last) << 8)
        around = NEIGHBOUR[shapes[at]] << 2 | NEIGHBOUR[shapes[at + 2]]
        opening |= breaks[at]
        keys[SHAPE, at] = SHAPES + (((around << 1 | opening) << 3 | shape) << 3 | detail)
        opening = _is_stop(first) | (opening & (shape == MARK))

    for at in range(count if pos else 0):
        start, end, senses = words[at, 0], words[at, 1], entries[at] >> 1 + SENSE_SHIFT
        keys[SENSE, at] = SENSES + (senses << 2 | min(end - start - 1, 3))
        if shapes[at + 1] >= SMALL:
            keys[SENSE, at] = extend_hash(span_hash(chars, max(start, end - 3), end), SENSE)
        if at + 1 < count:
            keys[PAIR, at] = extend_hash(keys[WORD, at] * GOLDEN, keys[WORD, at + 1])
    return keys


@inline
def _is_stop(code: int) -> bool:
    return (code == ord(".")) | (code == ord("!")) | (code == ord("?")) | (code == ord("。"))


@inline
def _han_number(code: int) -> int:
    return max(0, min(int(np.int64(code)) - HAN_FIRST, HAN_COUNT - 1))


@kernel
def _mark_names(chars: U32, words: I32, entries: I32, keys: U64, known: U64) -> None:
    """Each word of the longest listed names learns the name's types, and its own place in it."""
    count = len(words)
    # Of the longest name that starts at each word: how many more words it has, then its types.
    longest = np.empty(count, np.int64)
    # As in the segmenter, all names grow a word at a time, so that no look-up waits for another.
    states, open_at = np.empty(count, np.uint64), np.empty(count, np.uint32)
    still_open = 0
    for at in range(count):
        longest[at] = entries[at] >> 1 & NAME_MASK
        states[np.uint32(still_open)], open_at[np.uint32(still_open)] = keys[WORD, at], at
        still_open += entries[at] & CONTINUES
    for more in range(1, LONGEST_NAME):
        searched = still_open - (still_open > 0 and open_at[still_open - 1] + more >= count)
        for index in range(searched):
            at = open_at[index] + more
            start, end = words[np.uint32(at), 0], words[np.uint32(at), 1]
            spaced = start > words[np.uint32(at - 1), 1]
            states[index] = extend_phrase(states[index], chars, start, end, spaced)
            expect(known, states[index])
        still_open = 0
        for index in range(searched):
            first, state = open_at[index], states[index]
            entry = look_up(known, state)
            types = entry >> 1 & NAME_MASK
            longest[first] = choose(types > 0, more << NAME_BITS | types, longest[first])
            states[np.uint32(still_open)], open_at[np.uint32(still_open)] = state, first
            still_open += entry & CONTINUES

    last, types = -1, 0
    for at in range(count):
        reach = at + (longest[at] >> NAME_BITS)
        starts = (at > last) & (longest[at] > 0)
        last, types = choose(starts, reach, last), choose(starts, longest[at] & NAME_MASK, types)
        place = 2 * starts + (at == last)
        keys[NAME, at] = choose(at <= last, NAMES + (place << NAME_BITS | types), 0)
