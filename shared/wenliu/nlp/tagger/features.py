"""What the taggers see of each word."""

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash, span_hash
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, UPPER
from wenliu.native.intrinsics import choose
from wenliu.native.jit import I32, U8, U32, U64, Bools, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up_all
from wenliu.nlp.segmenter.phrases import CONTINUES, extend_phrase, keep_found
from wenliu.nlp.tagger.gazetteer import CAPITALS_MASK, CLASS_BITS, NAME_BITS, NAME_MASK, SENSE_SHIFT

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
LONGEST_NAME = 8
CLASS_MASK = (1 << CLASS_BITS) - 1


@inline
def _latin_shape(kinds: U8, start: int, end: int) -> int:
    capitals = small = 0
    for at in range(start, end):
        capitals += kinds[at] == UPPER
        small += kinds[at] == LOWER
    if not small:
        return INITIAL if end - start == 1 else CAPITALS
    return SMALL if not capitals else TITLED if capitals == 1 and kinds[start] == UPPER else MIXED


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
def word_keys(chars: U32, kinds: U8, words: I32, breaks: Bools, known: U64, pos: bool) -> U64:
    count, codes, cells = len(words), unchecked(chars), unchecked(words)
    keys = np.zeros((POS_TEMPLATES if pos else ENTITY_TEMPLATES, count), np.uint64)
    firsts, lasts = scratch(count, np.int32), scratch(count, np.int32)
    sizes, entries = scratch(count, np.int32), scratch(count, np.uint32)
    shapes = scratch(count + 2, np.uint8)
    shapes[0] = shapes[-1] = MARK
    for at in range(count):
        start, end = cells[3 * at], cells[3 * at + 1]
        firsts[at], lasts[at], sizes[at] = codes[start], codes[end - 1], end - start
        shapes[at + 1] = unchecked(kinds)[start]
    # Vectors do what is right for short words that are not Latin. The others are then redone.
    for at in range(count):
        kind, head = shapes[at + 1], extend_hash(GOLDEN, np.uint32(firsts[at]))
        keys[WORD, at] = extend_hash(head, np.uint32(lasts[at])) if sizes[at] > 1 else head
        shapes[at + 1] = CHINESE if kind >= HAN else SMALL if kind >= LOWER else kind == DIGIT
    for at in range(count):
        if (sizes[at] > 2) | (shapes[at + 1] == SMALL):
            start, end = cells[3 * at], cells[3 * at + 1]
            keys[WORD, at] = span_hash(codes, start, end)
            if shapes[at + 1] == SMALL:
                shapes[at + 1] = _latin_shape(unchecked(kinds), start, end)
    look_up_all(known, keys[WORD], entries)
    _mark_names(chars, words, entries, keys, known)
    _describe_words(firsts, lasts, sizes, shapes, entries, breaks, keys)

    for at in range(count):
        shape = shapes[at + 1]
        if (shape == NUMBER) | (shape >= SMALL):
            start, end = cells[3 * at], cells[3 * at + 1]
            if shape == NUMBER:
                # A number is known by its length, or by what ends it: 5%, 3rd.
                digits = kinds[end - 1] == DIGIT
                known_by = min(end - start, 7) if digits else np.int64(codes[end - 1]) << 8
                keys[WORD, at] = extend_hash(GOLDEN, known_by)
            else:
                keys[HEAD, at] = extend_hash(span_hash(codes, max(start, end - 2), end), HEAD)
                keys[TAIL, at] = extend_hash(span_hash(codes, max(start, end - 4), end), TAIL)

    for at in range(count if pos else 0):
        start, end, senses = words[at, 0], words[at, 1], entries[at] >> 1 + SENSE_SHIFT
        keys[SENSE, at] = SENSES + (senses << 2 | min(end - start - 1, 3))
        if shapes[at + 1] >= SMALL:
            keys[SENSE, at] = extend_hash(span_hash(chars, max(start, end - 3), end), SENSE)
        if at + 1 < count:
            keys[PAIR, at] = extend_hash(keys[WORD, at] * GOLDEN, keys[WORD, at + 1])
    return keys


@kernel
def _describe_words(
    firsts: I32, lasts: I32, sizes: I32, shapes: U8, entries: U32, breaks: Bools, keys: U64
) -> None:
    """The small keys that follow from each word's first and last character, size and entry."""
    opens = scratch(len(sizes) + 1, np.bool_)
    opens[0] = True
    for at in range(len(sizes) - 1):
        opens[at + 1] = _is_stop(firsts[at]) | breaks[at + 1]
    for at in range(len(sizes)):
        if opens[at] and shapes[at + 1] == MARK:
            opens[at + 1] = True
    for at in range(len(sizes)):
        han, is_long = shapes[at + 1] == CHINESE, sizes[at] > 2
        keys[HEAD, at] = np.uint32(choose(han, HEADS + 2 * _han_number(firsts[at]) + is_long, 0))
        keys[TAIL, at] = np.uint32(choose(han, TAILS + 2 * _han_number(lasts[at]) + is_long, 0))
    for at in range(len(sizes)):
        size, shape, word_class = (
            sizes[at],
            shapes[at + 1],
            entries[at] >> 1 + NAME_BITS & CLASS_MASK,
        )
        chinese = choose(
            shape == CHINESE, CHINESE_CLASSES + (word_class << 2 | min(size - 1, 3)), 0
        )
        english = ENGLISH_CLASSES + word_class * 2 + (shape > SMALL)
        keys[CLASS, at] = np.uint32(choose(shape >= SMALL, english, chinese))
        detail = choose(shape >= SMALL, word_class & CAPITALS_MASK, min(size, 7))
        around = _neighbour(shapes[at]) << 2 | _neighbour(shapes[at + 2])
        keys[SHAPE, at] = np.uint32(
            SHAPES + (((around << 1 | opens[at]) << 3 | shape) << 3 | detail)
        )


@inline
def _neighbour(shape: int) -> int:
    """A neighbour's shape is only told as one of four."""
    capitals = (shape == CAPITALS) | (shape == INITIAL)
    return (shape >= SMALL) + (shape > SMALL) + capitals


@inline
def _is_stop(code: int) -> bool:
    return (code == ord(".")) | (code == ord("!")) | (code == ord("?")) | (code == ord("。"))


@inline
def _han_number(code: int) -> int:
    return max(0, min(int(np.int64(code)) - HAN_FIRST, HAN_COUNT - 1))


@kernel
def _mark_names(chars: U32, words: I32, entries: U32, keys: U64, known: U64) -> None:
    """Each word of the longest listed names learns the name's types, and its own place in it."""
    cells = unchecked(words)
    # Of the longest name that starts at each word: how many more words it has, then its types.
    longest = scratch(len(words), np.uint32)
    for at in range(len(words)):
        longest[at] = entries[at] >> 1 & NAME_MASK
    # As in the segmenter, all names grow a word at a time, so that no look-up waits for another.
    states, places, count = scratch(len(words), np.uint64), scratch(len(words), np.uint32), 0
    for at in range(len(words)):
        states[np.uint64(count)], places[np.uint64(count)] = keys[WORD, at], at
        count += entries[at] & CONTINUES
    grown = scratch(count, np.uint32)
    for more in range(1, LONGEST_NAME):
        count -= count > 0 and places[count - 1] + more >= len(words)
        if not count:
            break
        for index in range(count):
            cell = 3 * (places[index] + more)
            start, end, spaced = cells[cell], cells[cell + 1], cells[cell] > cells[cell - 2]
            states[index] = extend_phrase(states[index], chars, start, end, spaced)
        look_up_all(known, states[:count], grown)
        found, count = keep_found(grown[:count], states, places), 0
        for index in range(found):
            first, types = places[index], grown[index] >> 1 & NAME_MASK
            longest[first] = choose(types > 0, more << NAME_BITS | types, longest[first])
            states[np.uint64(count)], places[np.uint64(count)] = states[index], first
            count += grown[index] & CONTINUES

    last = -1
    for first in range(len(words)):
        if longest[first] and first > last:
            last, types = first + (longest[first] >> NAME_BITS), longest[first] & NAME_MASK
            keys[NAME, last] = NAMES + (1 << NAME_BITS | types)
            for at in range(first + 1, last):
                keys[NAME, at] = NAMES + types
            keys[NAME, first] = NAMES + (2 + (first == last) << NAME_BITS | types)
