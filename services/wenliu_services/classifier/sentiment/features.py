"""The features of sentiment: tokens and their pairs, and the cues of the lexicon."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.jit import F32, I32, U8, U32, U64, as_int64, kernel, noalloc_inline
from wenliu.nlp.features.sparse import Vectors, counting_slots, log_counts
from wenliu_services.classifier.features import NO_PLACE, Features
from wenliu_services.classifier.sentiment.cues import CUES, NONE, find_cues, shipped_lexicon
from wenliu_services.classifier.sentiment.tokens import WORD, token_buffer, tokenize

# Tokens read of the title, and of the body. News says at its start whether it is good or bad.
MAX_TOKENS = 200
# The weight of one occurrence. A body without a title, such as a post, opens like a title.
IN_TITLE, IN_LEAD, LATER = 20.0, 4.0, 1.0
LEAD_TOKENS, POST_TOKENS = 40, 140
# Every text has the cue NONE at this weight, so that one weak cue does not fill the unit vector.
PADDING = 20.0
# Each cue has a row of the model to itself: the other terms are moved off the first rows.
CUE_ROWS = 128
MIN_ROWS = 1 << 18

_Fields = tuple[U32, F32, I32, I32]


def sentiment_features(batch: Batch) -> Features:
    folded = batch.folded
    words, cues = _count_terms(folded.chars, folded.kinds, folded.bounds, shipped_lexicon())
    return Features(Vectors(*words), Vectors(*cues))


@kernel
def _count_terms(chars: U32, kinds: U8, texts: I32, lexicon: U64) -> tuple[_Fields, _Fields]:
    """The fields of two `Vectors`: tokens and pairs by sublinear frequency, and cues.

    Document i's title is chars[texts[2i]:texts[2i + 1]], and its body runs on to texts[2i + 2].
    A cue's weight is the square root of its weighted count.
    """
    documents = len(texts) // 2
    tokens = token_buffer(as_int64(MAX_TOKENS))
    cue_at, negated = np.empty(MAX_TOKENS, np.uint8), np.empty(MAX_TOKENS, np.bool_)
    slots, cue_counts = counting_slots(as_int64(4 * MAX_TOKENS)), np.zeros(CUES, np.float32)
    cue_places = np.empty(CUES, np.int32)
    words = _empty_fields(2 * min(len(chars), 2 * MAX_TOKENS * documents), documents)
    cues = _empty_fields(min(len(chars) + documents, CUES * documents), documents)
    terms, weights, places, bounds = words
    for document in range(documents):
        first = size = as_int64(bounds[document])
        cue_counts[NONE], cue_places[NONE], titled = PADDING, NO_PLACE, False
        for text in range(2 * document, 2 * document + 2):
            start, end = as_int64(texts[text]), as_int64(texts[text + 1])
            count, previous = tokenize(chars, kinds, start, end, tokens), GOLDEN
            find_cues(lexicon, tokens, count, cue_at, negated)
            opening, lead = (IN_LEAD, LEAD_TOKENS) if titled else (IN_TITLE, POST_TOKENS)
            titled = count > 0
            for at in range(count):
                token, place = tokens.hashes[at], tokens.places[at]
                weight, out = opening if at < lead else LATER, np.uint64(size)
                alone = ~token if negated[at] and tokens.shapes[at] == WORD else token
                terms[out], weights[out], places[out] = _term(alone), weight, place
                out += np.uint64(1)
                terms[out] = _term(extend_hash(previous * GOLDEN, token))
                weights[out], places[out] = weight, place
                previous, size = token, size + 2
                cue = cue_at[at]
                if cue != NONE:
                    if not cue_counts[cue]:
                        cue_places[cue] = place
                    cue_counts[cue] += weight
        bounds[document + 1] = log_counts(terms, weights, places, first, size, slots)
        _move_cues(cue_counts, cue_places, cues, document)
    return _trimmed(words), _trimmed(cues)


@noalloc_inline
def _term(hashed: np.uint64) -> np.uint32:
    return np.uint32(hashed | np.uint64(CUE_ROWS * (hashed & np.uint64(MIN_ROWS - 1) < CUE_ROWS)))


@noalloc_inline
def _move_cues(counts: F32, first_places: I32, cues: _Fields, document: int) -> None:
    """Append the document's cues to `cues`, and clear `counts`."""
    terms, weights, places, bounds = cues
    size = bounds[document]
    for cue in range(CUES):
        if counts[cue]:
            terms[size], weights[size], places[size] = cue, np.sqrt(counts[cue]), first_places[cue]
            counts[cue] = 0
            size += 1
    bounds[document + 1] = size


@kernel
def _empty_fields(capacity: int, documents: int) -> _Fields:
    terms, weights = np.empty(capacity, np.uint32), np.empty(capacity, np.float32)
    return terms, weights, np.empty(capacity, np.int32), np.zeros(documents + 1, np.int32)


@kernel
def _trimmed(fields: _Fields) -> _Fields:
    terms, weights, places, bounds = fields
    return terms[: bounds[-1]], weights[: bounds[-1]], places[: bounds[-1]], bounds
