"""The feature templates of the part-of-speech and entity taggers."""

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash, span_hash
from wenliu.core.text.kinds import DIGIT, HAN, LOWER, UPPER
from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U8, U32, U64, Bools, inline, kernel
from wenliu.native.memory import scratch, unchecked
from wenliu.native.perfect_hash import look_up_all
from wenliu.nlp.segmenter.phrases import IS_PREFIX, compact_hits, extend_phrase
from wenliu.nlp.tagger.gazetteer import CAPITALS_MASK, CLASS_BITS, NAME_BITS, NAME_MASK, SENSE_SHIFT

# The templates: the word, its prefix, its suffix, its gazetteer class, its shape, and the
# gazetteer name that it is in. Parts of speech add its dictionary senses and the word bigram.
ENTITY_TEMPLATES, POS_TEMPLATES = 6, 8
WORD, PREFIX, SUFFIX, CLASS, SHAPE, NAME, SENSE, PAIR = range(POS_TEMPLATES)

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

PUNCTUATION, NUMBER, CHINESE, LOWERCASE, TITLECASE, UPPERCASE, INITIAL, MIXED = range(8)
LONGEST_NAME = 8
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
def word_keys(
    chars: U32, kinds: U8, words: I32, breaks: Bools, gazetteer_table: U64, pos: bool
) -> U64:
    """Feature keys `[template, word]` for consecutive words of one text.

    `words` is contiguous, not empty, and has rows of (start, end, hash) that index `chars` and
    `kinds`. `breaks` comes from `find_breaks`. With `pos`, the part-of-speech templates are
    included.
    """
    count, codes, cells = len(words), unchecked(chars), unchecked(words)
    keys = np.zeros((POS_TEMPLATES if pos else ENTITY_TEMPLATES, count), np.uint64)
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
    _match_gazetteer(chars, words, entries, keys, gazetteer_table)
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

    if pos:
        for at in range(count):
            start, end, senses = words[at, 0], words[at, 1], entries[at] >> 1 + SENSE_SHIFT
            keys[SENSE, at] = SENSES + (senses << 2 | min(end - start - 1, 3))
            if shapes[at + 1] >= LOWERCASE:
                keys[SENSE, at] = extend_hash(span_hash(chars, max(start, end - 3), end), SENSE)
            if at + 1 < count:
                keys[PAIR, at] = extend_hash(keys[WORD, at] * GOLDEN, keys[WORD, at + 1])
    return keys


@kernel
def _fill_direct_keys(
    firsts: I32, lasts: I32, sizes: I32, shapes: U8, entries: U32, breaks: Bools, keys: U64
) -> None:
    """Fill the PREFIX, SUFFIX, CLASS and SHAPE keys, in branch-free loops that vectorise.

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
            entries[at] >> 1 + NAME_BITS & CLASS_MASK,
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


@kernel
def _match_gazetteer(chars: U32, words: I32, entries: U32, keys: U64, gazetteer_table: U64) -> None:
    """Fill `keys[NAME]` by forward maximum matching: a name's types, and the word's BMES
    position.

    `entries` has each single word's gazetteer entry, and `keys[WORD]` its hash.
    """
    cells = unchecked(words)
    # Of the longest name that starts at each word: how many more words it has, then its types.
    longest = scratch(len(words), np.uint32)
    for at in range(len(words)):
        longest[at] = entries[at] >> 1 & NAME_MASK
    # Breadth-first prefix search: all matches grow by one word, so that cache misses overlap.
    hashes, positions, count = scratch(len(words), np.uint64), scratch(len(words), np.uint32), 0
    for at in range(len(words)):
        hashes[np.uint64(count)], positions[np.uint64(count)] = keys[WORD, at], at
        count += entries[at] & IS_PREFIX
    extended = scratch(count, np.uint32)
    for more in range(1, LONGEST_NAME):
        if count > 0 and positions[count - 1] + more >= len(words):
            count -= 1
        if not count:
            break
        for index in range(count):
            cell = 3 * (positions[index] + more)
            start, end, spaced = cells[cell], cells[cell + 1], cells[cell] > cells[cell - 2]
            hashes[index] = extend_phrase(hashes[index], chars, start, end, spaced)
        look_up_all(gazetteer_table, hashes[:count], extended)
        found, count = compact_hits(extended[:count], hashes, positions), 0
        for index in range(found):
            first, types = positions[index], extended[index] >> 1 & NAME_MASK
            longest[first] = select(types > 0, more << NAME_BITS | types, longest[first])
            hashes[np.uint64(count)], positions[np.uint64(count)] = hashes[index], first
            count += extended[index] & IS_PREFIX

    last = -1
    for first in range(len(words)):
        if longest[first] and first > last:
            last, types = first + (longest[first] >> NAME_BITS), longest[first] & NAME_MASK
            keys[NAME, last] = NAMES + (1 << NAME_BITS | types)
            for at in range(first + 1, last):
                keys[NAME, at] = NAMES + types
            keys[NAME, first] = NAMES + (2 + (first == last) << NAME_BITS | types)
