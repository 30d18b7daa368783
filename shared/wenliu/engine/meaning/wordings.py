"""The kernels that count and score a question's wordings in a segment.

A wording of one or two tokens is one term. A longer one is taken to occur as often as the rarest of
its bigrams, so it is found however the document was cut into words. Three characters have only
two bigrams, which often meet by chance, so those are also checked as a phrase.
"""

from typing import NamedTuple

import numpy as np

from wenliu.engine.index.terms import IN_TITLE, WORD_SHIFT, run_key
from wenliu.engine.index.tokens import BREAK, FORM_BITS, HEAD, WORD
from wenliu.engine.index.weights import AS_WORD, OCCURRENCES, TITLED
from wenliu.engine.query.phrases import has_phrase
from wenliu.engine.query.scoring import TITLE_BONUS, gather_payloads
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import DENSE, END, START, doc_freq, find_terms
from wenliu.native.intrinsics import popcount
from wenliu.native.jit import F32, I32, I64, U8, U16, U64, Bools, as_bool, as_int64, kernel, noalloc

_ANYWHERE = OCCURRENCES + TITLE_BONUS * TITLED
# Each row maps a payload to a frequency. The second is for a lone character, which inside a longer
# word often means something else.
CURVES = np.array([_ANYWHERE, 0.3 * _ANYWHERE + 0.7 * AS_WORD * (1 + TITLED)], np.float32)
# A document has a word in full from this weighted frequency on.
PRESENT = 0.5
_OCCURRENCES = (1 << WORD_SHIFT) - 1


class Wordings(NamedTuple):
    keys: I64
    key_bounds: I64  # by wording
    curves: U8  # by wording
    # By wording, the three characters to check, or zeros. Its last key is then of them as a word.
    phrases: U16
    word_bounds: I64  # of each word's wordings


@kernel
def wordings_of(ids: I64, bounds: I32, word_bounds: I64) -> Wordings:
    """From the tokens of each wording."""
    keys, key_bounds = np.empty(len(ids), np.int64), np.zeros(len(bounds), np.int64)
    curves, count = np.zeros(len(bounds) - 1, np.uint8), 0
    phrases = np.zeros((len(curves), 3), np.uint16)
    for wording in range(len(curves)):
        own = ids[bounds[wording] : bounds[wording + 1]]
        for at in range(len(own)):
            paired = at + 1 < len(own) and own[at + 1] != BREAK
            if own[at] != BREAK and (paired or at == 0 or own[at - 1] == BREAK):
                keys[count] = run_key(own, at, 1 + paired)
                count += 1
        if len(own) == 3 and own.max() >> FORM_BITS < HEAD and own[1] != BREAK:
            keys[count], count = run_key(own, as_int64(0), len(own)), count + 1
            for at in range(3):
                phrases[wording, at] = own[at] >> FORM_BITS
        key_bounds[wording + 1], curves[wording] = count, len(own) == 1 and own[0] < WORD
    return Wordings(keys[:count], key_bounds, curves, phrases, word_bounds)


@kernel
def wording_postings(table: I64, segment: int, infos: I64, phrase: U16) -> tuple[U16, U8]:
    """The documents that have all of one wording's terms, and the least of their payloads."""
    view, word = open_view(table, segment), infos[len(infos) - (phrase[0] > 0) :]
    postings, infos, rarest = view.postings, infos[: len(infos) - len(word)], 0
    if not len(infos):
        return postings.documents[:0], postings.payloads[:0]
    for term in range(len(infos)):
        rarest = term if doc_freq(infos[term]) < doc_freq(infos[rarest]) else rarest
    own = slice(infos[rarest, START], infos[rarest, END])
    if len(infos) == 1:
        return postings.documents[own], postings.payloads[own]
    documents, payloads = postings.documents[own].copy(), postings.payloads[own].copy()
    others, count = np.empty(len(documents), np.uint8), len(documents)
    for term in range(len(infos)):
        if term != rarest and count:
            gather_payloads(table, segment, infos[term], documents[:count], others)
            size, count = count, 0
            for at in range(size):
                one, other = payloads[at], others[at]
                least = min(one & _OCCURRENCES, other & _OCCURRENCES) | one & other & IN_TITLE
                documents[count], payloads[count] = documents[at], least
                count += other > 0
    if len(word) and count:
        gather_payloads(table, segment, word[0], documents[:count], others)
        size, count, bounds = count, 0, view.forward_bounds
        for at in range(size):
            documents[count], payloads[count] = documents[at], payloads[at]
            count += others[at] > 0 or has_phrase(
                view.forward[bounds[documents[at]] : bounds[documents[at] + 1]],
                phrase,
                as_bool(False),
            )
    return documents[:count], payloads[:count]


@kernel
def count_wordings(table: I64, wordings: Wordings, strong: Bools, contexts: I64) -> I64:
    """How many documents have each wording: in all, and together with each context word.

    `contexts` are numbers of words, and a document has one if it has any of its `strong` wordings.
    The result has a row for each wording, and then one for any document.
    """
    keys, key_bounds, _, phrases, word_bounds = wordings
    infos = find_terms(table, keys)
    counts = np.zeros((len(strong) + 1, 1 + len(contexts)), np.int64)
    for segment in range(len(table)):
        view = open_view(table, segment)
        sets = np.zeros((len(strong), len(view.live_docs)), np.uint64)
        words = np.zeros((len(contexts), len(view.live_docs)), np.uint64)
        found = np.zeros(len(strong), np.int64)
        for wording in range(len(strong)):
            own = infos[segment, key_bounds[wording] : key_bounds[wording + 1]]
            documents, _ = wording_postings(table, segment, own, phrases[wording])
            found[wording] = len(documents)
            if len(own) == 1 and own[0, DENSE] >= 0:
                _add_set(view.dense_sets[own[0, DENSE] * sets.shape[1] :], sets[wording])
            elif len(contexts):
                _set_bits(documents, sets[wording])
        counts[-1, 0] += view.max_doc
        for column, word in enumerate(contexts):
            for wording in range(word_bounds[word], word_bounds[word + 1]):
                if strong[wording] and found[wording]:
                    _add_set(sets[wording], words[column])
            counts[-1, 1 + column] += _count_both(words[column], words[column])
        for wording in range(len(strong)):
            counts[wording, 0] += found[wording]
            for column in range(len(contexts) if found[wording] else 0):
                counts[wording, 1 + column] += _count_both(sets[wording], words[column])
    return counts


@noalloc
def _set_bits(documents: U16, bitset: U64) -> None:
    """The documents ascend, so a word is built in a register and only ever stored."""
    place, bits = np.uint64(0), np.uint64(0)
    for document in documents:
        same = np.uint64(document >> 6) == place
        place = np.uint64(document >> 6)
        bits = bits * np.uint64(same) | np.uint64(1) << np.uint64(document & 63)
        bitset[place] = bits


@noalloc
def _add_set(bitset: U64, into: U64) -> None:
    for at in range(len(into)):
        into[at] |= bitset[at]


@noalloc
def _count_both(one: U64, other: U64) -> int:
    count = 0
    for at in range(len(one)):
        count += popcount(one[at] & other[at])
    return count


@kernel
def score_words(
    table: I64, wordings: Wordings, weights: F32, word_weights: F32, base: float, slope: float
) -> tuple[F32, F32]:
    """BM25 and coverage in each document of the one segment of `table`.

    A word's frequency is summed over its wordings by `weights`. A document's length is
    `base + slope * its tokens`.
    """
    keys, key_bounds, curves, phrases, word_bounds = wordings
    segment = as_int64(0)
    infos, tokens = find_terms(table, keys)[segment], open_view(table, segment).columns.lengths
    scores, frequencies = np.zeros(len(tokens), np.float32), np.zeros(len(tokens), np.float32)
    coverage, lengths = scores.copy(), np.float32(base) + np.float32(slope) * tokens
    for word in range(len(word_weights)):
        found = 0
        for wording in range(word_bounds[word], word_bounds[word + 1]):
            if weights[wording]:
                own = infos[key_bounds[wording] : key_bounds[wording + 1]]
                documents, payloads = wording_postings(table, segment, own, phrases[wording])
                curve = CURVES[curves[wording]]
                _add_frequencies(documents, payloads, curve, weights[wording], frequencies)
                found += len(documents)
        if found:
            _add_word(frequencies, lengths, word_weights[word], scores, coverage)
    return scores, coverage


@noalloc
def _add_frequencies(documents: U16, payloads: U8, curve: F32, weight: float, into: F32) -> None:
    for at in range(len(documents)):
        into[documents[at]] += weight * curve[payloads[at]]


@noalloc
def _add_word(
    frequencies: F32, lengths: F32, weight: np.float32, scores: F32, coverage: F32
) -> None:
    """Add one word's scores and coverage, and clear its frequencies."""
    for at in range(len(scores)):
        frequency, frequencies[at] = frequencies[at], 0
        scores[at] += weight * frequency / (frequency + lengths[at])
        coverage[at] += weight * min(np.float32(1), frequency * np.float32(1 / PRESENT))
