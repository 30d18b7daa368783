"""The tagger's kernels: from words to parts of speech and entities."""

import numpy as np

from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import SPACE
from wenliu.native.jit import I32, U8, U32, U64, inline, kernel
from wenliu.native.memory import borrowed
from wenliu.native.perfect_hash import is_empty, look_up
from wenliu.nlp.segmenter.tags import POS_TAGS
from wenliu.nlp.segmenter.user_words import FIRST_ENTITY_VALUE, FIRST_POS_VALUE, USER_TAGS
from wenliu.nlp.sequence.decoder import Chain, best_path, find_rows, stride_for, sum_rows
from wenliu.nlp.sequence.spans import label_count, labelled_spans, sparse_path
from wenliu.nlp.tagger.features import ENTITY_TEMPLATES, POS_TEMPLATES, find_breaks, word_keys

# A long text is decoded in pieces that fit the cache. A piece ends after the first full stop past
# this many words, or at four times as many.
PIECE = 512
PROPER_NOUN = USER_TAGS.index("PROPN")

POS_LABELS, ENTITY_LABELS = len(POS_TAGS), label_count(len(ENTITY_TYPES))
POS_STRIDE, ENTITY_STRIDE = stride_for(POS_LABELS), stride_for(ENTITY_LABELS)
POS_LANES = 24
# Of a row of either chain.
WIDTH = 64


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
def _label_parts(chain: Chain, keys: U64) -> U8:
    rows = find_rows(chain, keys)
    scores = sum_rows(chain.weights, rows, POS_TEMPLATES, WIDTH, POS_STRIDE, chain.reach)
    return best_path(scores, chain.moves, POS_LABELS, POS_LANES)


@kernel
def _label_entities(chain: Chain, keys: U64) -> U8:
    rows = find_rows(chain, keys[:ENTITY_TEMPLATES])
    scores = sum_rows(chain.weights, rows, ENTITY_TEMPLATES, WIDTH, ENTITY_STRIDE, chain.reach)
    return sparse_path(scores, chain.moves, ENTITY_LABELS, ENTITY_STRIDE)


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
    folded, words, known, user, chains = borrowed((folded, words, known, user, chains))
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
                labels = _label_parts(chains[0], keys)
                for at in range(len(piece)):
                    value = PROPER_NOUN if values[at] >= FIRST_ENTITY_VALUE else values[at]
                    tags[first + at] = value - FIRST_POS_VALUE if value else labels[at]
            if wanted[1]:
                spans = labelled_spans(_label_entities(chains[1], keys), breaks)
                if not is_empty(user):
                    spans = _overrule(spans, values)
                for span in range(len(spans)):
                    start, stop = piece[spans[span, 0], 0], piece[spans[span, 1] - 1, 1]
                    entities[count, 0], entities[count, 1] = start, stop
                    entities[count, 2] = spans[span, 2]
                    count += 1
            first = end
        entity_bounds[text + 1] = count
    return tags, entities[:count], entity_bounds


@kernel
def _user_values(chars: U32, kinds: U8, words: I32, user: U64) -> U8:
    """The value of each word that the user has given a tag, else 0."""
    values = np.zeros(len(words), np.uint8)
    for word in range(0 if is_empty(user) else len(words)):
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
def _overrule(spans: I32, values: U8) -> I32:
    """The user's entities replace any that they overlap, and a word tagged as no name is none."""
    kept = np.empty((len(values), 3), np.int32)
    count = span = at = 0
    while at < len(values):
        end, kind = at + 1, np.int64(values[at]) - FIRST_ENTITY_VALUE
        if span < len(spans) and spans[span, 0] == at:
            overruled = spans[span, 1] == end and values[at] != 0 and values[at] != PROPER_NOUN
            for word in range(at, spans[span, 1]):
                overruled |= values[word] >= FIRST_ENTITY_VALUE
            if not overruled:
                end, kind = spans[span, 1], spans[span, 2]
            span += 1
        if kind >= 0:
            kept[count, 0], kept[count, 1], kept[count, 2] = at, end, kind
            count += 1
        at = end
    return kept[:count]
