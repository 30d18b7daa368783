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
from wenliu.nlp.tagger.features import TEMPLATES, find_breaks, to_pos_keys, word_keys
from wenliu.nlp.tagger.short_forms import add_short_forms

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
    scores = emission_scores(chain.weights, rows, TEMPLATES, WIDTH, POS_STRIDE, chain.reach)
    return viterbi(scores, len(scores) - 1, chain.transitions, POS_LABELS, POS_LANES)


@kernel
def _label_entities(chain: Chain, keys: U64) -> U8:
    rows = find_rows(chain, keys)
    scores = emission_scores(chain.weights, rows, TEMPLATES, WIDTH, ENTITY_STRIDE, chain.reach)
    return sparse_viterbi(scores[:-1], chain.transitions, ENTITY_LABELS, ENTITY_STRIDE)


@kernel
def tag_texts(
    folded: Folded,
    words: I32,
    bounds: I32,
    tables: tuple[U64, U64, U64],
    chains: tuple[Chain, Chain],
    wanted: tuple[bool, bool],
    texts_a_document: int,
) -> tuple[U8, I32, I32]:
    """Tag a batch: returns a part of speech for each word, and the rows and bounds of ENTITIES.

    `words` and `bounds` are the WORDS column. `tables` are the gazetteer, the senses and the
    user's words. `chains` and `wanted` are both (parts of speech, entities). What is not wanted is
    left zero or empty.
    """
    folded, words, tables, chains = borrowed((folded, words, tables, chains))
    gazetteer, senses, user = tables
    tags, values = np.zeros(len(words), np.uint8), np.zeros(len(words), np.uint8)
    # Until the end, a name's row has its first word and the word after its last.
    names, name_bounds = np.empty((len(words), 3), np.int32), np.zeros_like(bounds)
    count = 0
    for text in range(len(bounds) - 1):
        extent = slice(folded.bounds[text], folded.bounds[text + 1])
        chars, kinds = folded.chars[extent], folded.kinds[extent]
        first = int(np.int64(bounds[text]))
        while first < bounds[text + 1]:
            end = _chunk_end(chars, words[: bounds[text + 1]], first)
            chunk = words[first:end]
            breaks = find_breaks(chars, kinds, chunk)
            keys = word_keys(chars, kinds, chunk, breaks, gazetteer)
            _find_user_values(chars, kinds, chunk, user, values[first:end])
            if wanted[1]:
                spans = labels_to_spans(_label_entities(chains[1], keys), breaks)
                for span in range(len(spans)):
                    start, stop = first + spans[span, 0], first + spans[span, 1]
                    names[count, 0], names[count, 1], names[count, 2] = start, stop, spans[span, 2]
                    count += 1
            if wanted[0]:
                to_pos_keys(chars, kinds, chunk, senses, keys)
                labels = _label_pos(chains[0], keys)
                for at in range(first, end):
                    value = PROPER_NOUN if values[at] >= FIRST_ENTITY_VALUE else values[at]
                    tags[at] = value - FIRST_POS_VALUE if value else labels[at - first]
            first = end
        name_bounds[text + 1] = count
    if not wanted[1]:
        return tags, names[:0], name_bounds
    found = add_short_forms(folded, words, bounds, names, name_bounds, gazetteer, texts_a_document)
    if not is_empty(user):
        found = _apply_user_tags(found, values)
    return tags, found, _to_offsets(found, words, bounds)


@kernel
def _to_offsets(names: I32, words: I32, bounds: I32) -> I32:
    """Make each name's words into offsets in its text, in place. Returns the names' bounds."""
    name_bounds, name = np.zeros_like(bounds), 0
    for text in range(len(bounds) - 1):
        while name < len(names) and names[name, 0] < bounds[text + 1]:
            names[name, 0], names[name, 1] = words[names[name, 0], 0], words[names[name, 1] - 1, 1]
            name += 1
        name_bounds[text + 1] = name
    return name_bounds


@kernel
def _find_user_values(chars: U32, kinds: U8, words: I32, user: U64, values: U8) -> None:
    """Set the value of each word that the user has given a tag."""
    if is_empty(user):
        return
    for word in range(len(words)):
        state = GOLDEN
        for at in range(words[word, 0], words[word, 1]):
            if kinds[at] != SPACE:
                state = extend_hash(state, chars[at])
            elif kinds[at - 1] != SPACE:
                state = extend_hash(state, ord(" "))
        value = look_up(user, state) >> 1
        values[word] = value if value >= FIRST_POS_VALUE else 0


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
