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
from wenliu.nlp.sequence.decoder import Chain, emission_scores, find_rows, stride_for, viterbi
from wenliu.nlp.sequence.spans import label_count, labels_to_spans, sparse_viterbi
from wenliu.nlp.tagger.features import ENTITY_TEMPLATES, POS_TEMPLATES, find_breaks, word_keys

# A long text is decoded in chunks that fit the CPU cache. A chunk ends after the first full stop
# past this many words, or at four times as many.
CHUNK_SIZE = 512
PROPER_NOUN = USER_TAGS.index("PROPN")

POS_LABELS, ENTITY_LABELS = len(POS_TAGS), label_count(len(ENTITY_TYPES))
POS_STRIDE, ENTITY_STRIDE = stride_for(POS_LABELS), stride_for(ENTITY_LABELS)
POS_LANES = 24
# The number of weights in a row of either chain.
WIDTH = 64


@inline
def _chunk_end(chars: U32, words: I32, first: int) -> int:
    end = min(first + CHUNK_SIZE, len(words))
    while end < min(len(words), first + 4 * CHUNK_SIZE):
        last = chars[words[end - 1, 0]]
        # "Mr." and "J." do not end sentences.
        if last == ord("。") or (last == ord(".") and words[end - 2, 1] - words[end - 2, 0] > 4):
            break
        end += 1
    return end


@kernel
def _label_pos(chain: Chain, keys: U64) -> U8:
    rows = find_rows(chain, keys)
    scores = emission_scores(chain.weights, rows, POS_TEMPLATES, WIDTH, POS_STRIDE, chain.reach)
    return viterbi(scores, len(scores) - 1, chain.transitions, POS_LABELS, POS_LANES)


@kernel
def _label_entities(chain: Chain, keys: U64) -> U8:
    rows = find_rows(chain, keys[:ENTITY_TEMPLATES])
    scores = emission_scores(
        chain.weights, rows, ENTITY_TEMPLATES, WIDTH, ENTITY_STRIDE, chain.reach
    )
    return sparse_viterbi(scores[:-1], chain.transitions, ENTITY_LABELS, ENTITY_STRIDE)


@kernel
def tag_texts(
    folded: Folded,
    words: I32,
    bounds: I32,
    gazetteer: U64,
    user: U64,
    chains: tuple[Chain, Chain],
    wanted: tuple[bool, bool],
) -> tuple[U8, I32, I32]:
    """Tag a batch: returns a part of speech for each word, and the rows and bounds of ENTITIES.

    `words` and `bounds` are the WORDS column, and `gazetteer` and `user` are phrase tables.
    `chains` and `wanted` are both (parts of speech, entities). What is not wanted is left zero or
    empty.
    """
    folded, words, gazetteer, user, chains = borrowed((folded, words, gazetteer, user, chains))
    tags = np.zeros(len(words), np.uint8)
    entities, entity_bounds = np.empty((len(words), 3), np.int32), np.zeros_like(bounds)
    count = 0
    for text in range(len(bounds) - 1):
        extent = slice(folded.bounds[text], folded.bounds[text + 1])
        chars, kinds, first = (
            folded.chars[extent],
            folded.kinds[extent],
            int(np.int64(bounds[text])),
        )
        while first < bounds[text + 1]:
            end = _chunk_end(chars, words[: bounds[text + 1]], first)
            chunk = words[first:end]
            breaks = find_breaks(chars, kinds, chunk)
            keys = word_keys(chars, kinds, chunk, breaks, gazetteer, wanted[0])
            values = _user_values(chars, kinds, chunk, user)
            if wanted[0]:
                labels = _label_pos(chains[0], keys)
                for at in range(len(chunk)):
                    value = PROPER_NOUN if values[at] >= FIRST_ENTITY_VALUE else values[at]
                    tags[first + at] = value - FIRST_POS_VALUE if value else labels[at]
            if wanted[1]:
                spans = labels_to_spans(_label_entities(chains[1], keys), breaks)
                if not is_empty(user):
                    spans = _apply_user_tags(spans, values)
                for span in range(len(spans)):
                    start, stop = chunk[spans[span, 0], 0], chunk[spans[span, 1] - 1, 1]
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
    if is_empty(user):
        return values
    for word in range(len(words)):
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
def _apply_user_tags(spans: I32, values: U8) -> I32:
    """Merge the user's tags into the model's `spans`, which are sorted (first word, end, type).

    A user entity replaces any span that it overlaps. A one-word span is dropped if the user gave
    that word a part of speech other than PROPN. `values` has an index of USER_TAGS for each word.
    """
    kept = np.empty((len(values), 3), np.int32)
    count = span = at = 0
    while at < len(values):
        end, kind = at + 1, np.int64(values[at]) - FIRST_ENTITY_VALUE
        if span < len(spans) and spans[span, 0] == at:
            overridden = spans[span, 1] == end and values[at] != 0 and values[at] != PROPER_NOUN
            for word in range(at, spans[span, 1]):
                overridden |= values[word] >= FIRST_ENTITY_VALUE
            if not overridden:
                end, kind = spans[span, 1], spans[span, 2]
            span += 1
        if kind >= 0:
            kept[count, 0], kept[count, 1], kept[count, 2] = at, end, kind
            count += 1
        at = end
    return kept[:count]
