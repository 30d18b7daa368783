"""The segmenter's kernels: from folded text to words."""

import numpy as np

from wenliu.core.columns import Column, Rows
from wenliu.core.text.folding import Folded, stored_span
from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import DIGIT, HAN
from wenliu.native import simd
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import I16, I32, U8, U32, U64, Bools, inline, kernel
from wenliu.native.memory import borrowed, scratch, unchecked
from wenliu.native.perfect_hash import is_empty
from wenliu.nlp.segmenter.features import (
    LABELS,
    PAIR,
    REACH,
    TEMPLATES,
    WIDTH,
    WINDOW,
    B,
    BmesModel,
    E,
    M,
    S,
    symbol_of,
    unit_rows,
)
from wenliu.nlp.segmenter.phrases import extend_phrase, join_matches, longest_matches
from wenliu.nlp.segmenter.units import Spans, split_units
from wenliu.nlp.sequence.decoder import (
    CONSTRAINT_SCORE,
    PREFETCH_DISTANCE,
    add_emissions,
    backtrace,
    start_scores,
    sum_weights_at,
    viterbi_step,
)

# A long text is decoded in chunks that fit the CPU cache. A chunk ends at the first forced
# boundary after this many units, or at four times as many.
CHUNK_SIZE = 512
# Added to a unit's scores: row 0 if it is unconstrained, row 1 if it must begin a word.
CONSTRAINTS = np.zeros((2, WINDOW, LABELS), np.int16)
CONSTRAINTS[1, REACH, [M, E]] = -CONSTRAINT_SCORE


@kernel
def prepare_units(chars: U32, kinds: U8, sources: I32, user: U64) -> tuple[Spans, U32, Bools]:
    """Pre-tokenise one folded text, and merge each user word into one unit.

    Returns the units, a symbol for each, and `begins`, which is true where a word must begin and
    has one more element for the end of the text.
    """
    units = split_units(chars, kinds, sources)
    if is_empty(user):
        return units, *_unit_symbols(chars, kinds, units)
    units, values = join_matches(units, longest_matches(user, chars, units))
    symbols, begins = _unit_symbols(chars, kinds, units)
    for at in range(len(values)):
        if values[at]:
            begins[at] = begins[at + 1] = True
    return units, symbols, begins


@kernel
def _unit_symbols(chars: U32, kinds: U8, units: Spans) -> tuple[U32, Bools]:
    """Each unit's symbol, and the forced word boundaries. Separate loops let each vectorise."""
    starts, ends = units
    symbols, begins = np.empty(len(starts), np.uint32), np.ones(len(starts) + 1, np.bool_)
    unit_kinds = scratch(len(starts), np.uint8)
    for at in range(len(starts)):
        start = np.uint32(starts[at])
        symbols[at], unit_kinds[at] = chars[start], kinds[start]
    for at in range(len(starts)):
        symbols[at] = symbol_of(symbols[at], unit_kinds[at], ends[at] - starts[at])
    for at in range(len(starts) - 1):
        low, high = min(unit_kinds[at], unit_kinds[at + 1]), max(unit_kinds[at], unit_kinds[at + 1])
        # A Han character may join an adjacent Han character, Latin word or number.
        begins[at + 1] = (high != HAN) | (low < DIGIT) | (starts[at + 1] != ends[at])
    return symbols, begins


@inline
def chunk_end(begins: Bools, first: int) -> int:
    end = min(first + CHUNK_SIZE, len(begins) - 1)
    while not begins[end] and end < first + 4 * CHUNK_SIZE:
        end += 1
    return end


@kernel
def _label_units(rows: U32, begins: Bools, weights: I16, transitions: I32) -> U8:
    """BMES labels by Viterbi, fused with the emission sums so that their latencies overlap.

    `rows` is `[template, unit]`, `weights` is `[row, WIDTH]`, and `transitions` is packed. A
    chunk is short enough that its scores need no renormalising.
    """
    count = len(begins)
    backpointers = scratch(count * LABELS, np.uint8)
    totals = best = start_scores(transitions, LABELS, LABELS)
    # Partial emission scores of the previous unit, this one and the next two.
    window = simd.load(CONSTRAINTS, 0, WIDTH, np.int16)
    for at in range(count + REACH):
        window = simd.slice_lanes(window, LABELS, WIDTH, np.int16)
        if at < count:
            prefetch(weights, rows[PAIR, np.uint64(min(at + PREFETCH_DISTANCE, count - 1))] * WIDTH)
            constraint = simd.load(CONSTRAINTS, begins[at] * WIDTH, WIDTH, np.int16)
            emissions = simd.add(constraint, sum_weights_at(weights, rows, at, TEMPLATES, WIDTH))
            window = simd.add(window, emissions)
        if at >= REACH:
            simd.store(backpointers, (at - REACH) * LABELS, best)
            totals = add_emissions(best, simd.slice_lanes(window, 0, LABELS, np.int32))
            best = viterbi_step(totals, transitions, LABELS, LABELS)
    return backtrace(backpointers, totals, transitions, LABELS, LABELS)


@kernel
def split_words(chars: U32, kinds: U8, sources: I32, model: BmesModel, user: U64) -> Spans:
    """Segment one folded text: label its units chunk by chunk, then merge them into words.

    `user` is the user dictionary's phrase table. The words' spans index `chars`.
    """
    (starts, ends), symbols, begins = prepare_units(chars, kinds, sources, user)
    first = 0
    while first < len(symbols):
        end = chunk_end(begins, first)
        rows, chunk = unit_rows(symbols[first:end], model.ngrams), begins[first:end]
        labels = _label_units(rows, chunk, model.weights, model.transitions)
        for at in range(len(chunk)):
            chunk[at] |= (labels[at] == B) | (labels[at] == S)
        first = end

    # Compact in place, branch-free since word boundaries are unpredictable.
    start_count = end_count = 0
    for at in range(len(starts)):
        starts[np.uint64(start_count)], ends[np.uint64(end_count)] = starts[at], ends[at]
        start_count += begins[at]
        end_count += begins[at + 1]
    return Spans(starts[:end_count], ends[:end_count])


@kernel
def write_rows(chars: U32, words: Spans, rows: I32) -> None:
    """Write (start, end, term hash) per word, as in the WORDS column. `rows` must have room."""
    starts, ends = words
    cells = unchecked(rows)
    for at in range(len(starts)):
        start, end = starts[at], ends[at]
        cells[3 * at], cells[3 * at + 1] = start, end
        cells[3 * at + 2] = extend_phrase(GOLDEN, chars, start, end, False)


@kernel
def split_texts(folded: Folded, model: BmesModel, user: U64) -> tuple[I32, I32]:
    """The WORDS column of a batch: text `t` has the rows from `bounds[t]` to `bounds[t + 1]`."""
    folded, model, user = borrowed((folded, model, user))
    rows = np.empty((len(folded.chars), 3), np.int32)
    bounds = np.zeros(len(folded.bounds), np.int32)
    for text in range(len(bounds) - 1):
        span = slice(folded.bounds[text], folded.bounds[text + 1])
        chars = folded.chars[span]
        words = split_words(chars, folded.kinds[span], folded.sources[span], model, user)
        write_rows(chars, words, rows[bounds[text] :])
        bounds[text + 1] = bounds[text] + len(words.starts)
    return rows[: bounds[-1]], bounds


@kernel
def locate_words(folded: Folded, model: BmesModel, user: U64) -> tuple[I32, I32]:
    """As `split_texts` and then `stored_offsets`, but with no hashes."""
    folded, model, user = borrowed((folded, model, user))
    offsets = np.empty((len(folded.chars), 2), np.int32)
    bounds = np.zeros(len(folded.bounds), np.int32)
    for text in range(len(bounds) - 1):
        span = slice(folded.bounds[text], folded.bounds[text + 1])
        sources = folded.sources[span]
        starts, ends = split_words(folded.chars[span], folded.kinds[span], sources, model, user)
        _write_offsets(sources, folded.lengths[text], starts, ends, offsets[bounds[text] :])
        bounds[text + 1] = bounds[text] + len(starts)
    return offsets, bounds


@kernel
def stored_offsets(folded: Folded, rows: I32, bounds: I32) -> I32:
    """The start and end of each row of WORDS or ENTITIES, in code points of its stored text."""
    offsets = np.empty((len(rows), 2), np.int32)
    for text in range(len(bounds) - 1):
        sources = folded.sources[folded.bounds[text] : folded.bounds[text + 1]]
        span = slice(bounds[text], bounds[text + 1])
        _write_offsets(sources, folded.lengths[text], rows[span, 0], rows[span, 1], offsets[span])
    return offsets


@inline
def _write_offsets(sources: I32, length: int, starts: I32, ends: I32, offsets: I32) -> None:
    for at in range(len(starts)):
        start, end = int(np.uint32(starts[at])), int(np.uint32(ends[at]))
        offsets[at, 0], offsets[at, 1] = stored_span(sources, length, start, end)


def as_matrix(column: Rows) -> I32:
    """WORDS and ENTITIES as kernels take them: three 32-bit numbers a row."""
    return column.rows.view(np.int32).reshape(-1, 3)


def as_column(column: Column, rows: I32, bounds: I32) -> Rows:
    return Rows(rows.reshape(-1).view(column.dtype), bounds)
