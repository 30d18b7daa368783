"""The tagger's kernels: from words to parts of speech and entities."""

import numpy as np

from wenliu.chain.decoder import Chain, label_keys
from wenliu.chain.spans import labelled_spans
from wenliu.chain.table import look_up
from wenliu.kernels import I32, U8, U32, U64, inline, kernel
from wenliu.segmenting.cutting import SMALLEST_TABLE
from wenliu.segmenting.user_words import FIRST_ENTITY_VALUE, FIRST_POS_VALUE, USER_TAGS
from wenliu.tagging.features import ENTITY_TEMPLATES, find_breaks, word_keys
from wenliu.text.folding import Folded
from wenliu.text.hashing import GOLDEN, extend_hash
from wenliu.text.kinds import SPACE

# A long text is decoded in pieces that fit the cache. A piece ends after the first full stop past
# this many words, or at four times as many.
PIECE = 192
PROPER_NOUN = USER_TAGS.index("PROPN")


@inline
def _piece_end(chars: U32, words: I32, first: int) -> int:
    end = min(first + PIECE, len(words))
    while end < min(len(words), first + 4 * PIECE):
        last = chars[words[end - 1, 0]]
        # "Mr." and "J." do not end sentences.
        if last == ord("。") or (last == ord(".") and words[end - 2, 1] - words[end - 2, 0] > 4):
            break
        end += 1
    return end


@kernel
def tag_texts(
    folded: Folded,
    words: I32,
    bounds: I32,
    known: U64,
    user: U64,
    chains: tuple[Chain, Chain],
    wanted: tuple[bool, bool],
) -> tuple[U8, I32, I32]:
    """A part of speech for each word, and the rows and bounds of ENTITIES: whichever is wanted."""
    tags = np.zeros(len(words), np.uint8)
    entities, entity_bounds = np.empty((len(words), 3), np.int32), np.zeros_like(bounds)
    count = 0
    for text in range(len(bounds) - 1):
        own = slice(folded.bounds[text], folded.bounds[text + 1])
        chars, kinds, first = folded.chars[own], folded.kinds[own], int(np.int64(bounds[text]))
        while first < bounds[text + 1]:
            end = _piece_end(chars, words[: bounds[text + 1]], first)
            piece = words[first:end]
            breaks = find_breaks(chars, kinds, piece)
            keys = word_keys(chars, kinds, piece, breaks, known, wanted[0])
            values = _user_values(chars, kinds, piece, user)
            if wanted[0]:
                labels = label_keys(chains[0], keys)
                for at in range(len(piece)):
                    value = PROPER_NOUN if values[at] >= FIRST_ENTITY_VALUE else values[at]
                    tags[first + at] = value - FIRST_POS_VALUE if value else labels[at]
            if wanted[1]:
                spans = labelled_spans(label_keys(chains[1], keys[:ENTITY_TEMPLATES]), breaks)
                count += _write_entities(spans, piece, values, entities[count:])
            first = end
        entity_bounds[text + 1] = count
    return tags, entities[:count], entity_bounds


@kernel
def _user_values(chars: U32, kinds: U8, words: I32, user: U64) -> U8:
    """The value of each word that the user has given a tag, else 0."""
    values = np.zeros(len(words), np.uint8)
    for word in range(len(words) if len(user) >= SMALLEST_TABLE else 0):
        state = GOLDEN
        for at in range(words[word, 0], words[word, 1]):
            if kinds[at] != SPACE:
                state = extend_hash(state, chars[at])
            elif kinds[at - 1] != SPACE:
                state = extend_hash(state, ord(" "))
        value = look_up(user, state) >> 1
        values[word] = value if value >= FIRST_POS_VALUE else 0
    return values


@kernel
def _write_entities(spans: I32, words: I32, values: U8, rows: I32) -> int:
    """The user's entities replace any that they overlap, and a word tagged as no name is none."""
    count = span = at = 0
    while at < len(words):
        end, kind = at + 1, np.int64(values[at]) - FIRST_ENTITY_VALUE
        if span < len(spans) and spans[span, 0] == at:
            overruled = spans[span, 1] == end and values[at] != 0 and values[at] != PROPER_NOUN
            for word in range(at, spans[span, 1]):
                overruled |= values[word] >= FIRST_ENTITY_VALUE
            if not overruled:
                end, kind = spans[span, 1], spans[span, 2]
            span += 1
        if kind >= 0:
            rows[count, 0], rows[count, 1], rows[count, 2] = words[at, 0], words[end - 1, 1], kind
            count += 1
        at = end
    return count
