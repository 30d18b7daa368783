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
    Cutter,
    E,
    M,
    S,
    symbol_of,
    unit_rows,
)
from wenliu.nlp.segmenter.phrases import extend_phrase, join_matches, longest_matches
from wenliu.nlp.segmenter.units import Spans, split_units
from wenliu.nlp.sequence.decoder import (
    AHEAD,
    DECISIVE,
    add_scores,
    best_moves,
    first_moves,
    sum_at,
    trace_back,
)

# A long text is decoded in pieces that fit the cache. A piece ends at the first sure boundary after
# this many units, or at four times as many.
PIECE = 512
# What a unit's scores gain, if it may follow on from the last and if it must begin a word.
OPENING = np.zeros((2, WINDOW, LABELS), np.int16)
OPENING[1, REACH, [M, E]] = -DECISIVE


@kernel
def prepare_units(chars: U32, kinds: U8, sources: I32, user: U64) -> tuple[Spans, U32, Bools]:
    """The units with each user word as one, their symbols, and where a word must begin."""
    units = split_units(chars, kinds, sources)
    if is_empty(user):
        return units, *_describe_units(chars, kinds, units)
    units, values = join_matches(units, longest_matches(user, chars, units))
    symbols, begins = _describe_units(chars, kinds, units)
    for at in range(len(values)):
        if values[at]:
            begins[at] = begins[at + 1] = True
    return units, symbols, begins


@kernel
def _describe_units(chars: U32, kinds: U8, units: Spans) -> tuple[U32, Bools]:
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
        # Han joins Han, a Latin word or a number.
        begins[at + 1] = (high != HAN) | (low < DIGIT) | (starts[at + 1] != ends[at])
    return symbols, begins


@inline
def piece_end(begins: Bools, first: int) -> int:
    end = min(first + PIECE, len(begins) - 1)
    while not begins[end] and end < first + 4 * PIECE:
        end += 1
    return end


@kernel
def _label_units(rows: U32, opens: Bools, weights: I16, moves: I32) -> U8:
    """The decoder's steps in one loop, so that rows are summed while Viterbi waits for itself."""
    count = len(opens)
    trail = scratch(count * LABELS, np.uint8)
    totals = best = first_moves(moves, LABELS, LABELS)
    # The scores so far of the last unit, this one and the next two.
    window = simd.load(OPENING, 0, WIDTH, np.int16)
    for at in range(count + REACH):
        window = simd.part(window, LABELS, WIDTH, np.int16)
        if at < count:
            prefetch(weights, rows[PAIR, np.uint64(min(at + AHEAD, count - 1))] * WIDTH)
            opening = simd.load(OPENING, opens[at] * WIDTH, WIDTH, np.int16)
            own = simd.add(opening, sum_at(weights, rows, at, TEMPLATES, WIDTH))
            window = simd.add(window, own)
        if at >= REACH:
            simd.store(trail, (at - REACH) * LABELS, best)
            totals = add_scores(best, simd.part(window, 0, LABELS, np.int32))
            best = best_moves(totals, moves, LABELS, LABELS)
    return trace_back(trail, totals, moves, LABELS, LABELS)


@kernel
def split_words(chars: U32, kinds: U8, sources: I32, cutter: Cutter, user: U64) -> Spans:
    (starts, ends), symbols, opens = prepare_units(chars, kinds, sources, user)
    first = 0
    while first < len(symbols):
        end = piece_end(opens, first)
        rows, piece = unit_rows(symbols[first:end], cutter.ngrams), opens[first:end]
        labels = _label_units(rows, piece, cutter.weights, cutter.moves)
        for at in range(len(piece)):
            piece[at] |= (labels[at] == B) | (labels[at] == S)
        first = end

    opened = closed = 0
    for at in range(len(starts)):
        starts[np.uint64(opened)], ends[np.uint64(closed)] = starts[at], ends[at]
        opened += opens[at]
        closed += opens[at + 1]
    return Spans(starts[:closed], ends[:closed])


@kernel
def write_rows(chars: U32, words: Spans, rows: I32) -> None:
    """In the layout of the WORDS column."""
    starts, ends = words
    cells = unchecked(rows)
    for at in range(len(starts)):
        start, end = starts[at], ends[at]
        cells[3 * at], cells[3 * at + 1] = start, end
        cells[3 * at + 2] = extend_phrase(GOLDEN, chars, start, end, False)


@kernel
def split_texts(folded: Folded, cutter: Cutter, user: U64) -> tuple[I32, I32]:
    folded, cutter, user = borrowed((folded, cutter, user))
    rows = np.empty((len(folded.chars), 3), np.int32)
    bounds = np.zeros(len(folded.bounds), np.int32)
    for text in range(len(bounds) - 1):
        own = slice(folded.bounds[text], folded.bounds[text + 1])
        chars = folded.chars[own]
        words = split_words(chars, folded.kinds[own], folded.sources[own], cutter, user)
        write_rows(chars, words, rows[bounds[text] :])
        bounds[text + 1] = bounds[text] + len(words.starts)
    return rows[: bounds[-1]], bounds


@kernel
def locate_words(folded: Folded, cutter: Cutter, user: U64) -> tuple[I32, I32]:
    """As `split_texts` and then `stored_offsets`, but with no hashes."""
    folded, cutter, user = borrowed((folded, cutter, user))
    offsets = np.empty((len(folded.chars), 2), np.int32)
    bounds = np.zeros(len(folded.bounds), np.int32)
    for text in range(len(bounds) - 1):
        own = slice(folded.bounds[text], folded.bounds[text + 1])
        sources = folded.sources[own]
        starts, ends = split_words(folded.chars[own], folded.kinds[own], sources, cutter, user)
        _write_offsets(sources, folded.lengths[text], starts, ends, offsets[bounds[text] :])
        bounds[text + 1] = bounds[text] + len(starts)
    return offsets, bounds


@kernel
def stored_offsets(folded: Folded, rows: I32, bounds: I32) -> I32:
    """The start and end of each row of WORDS or ENTITIES, in code points of its stored text."""
    offsets = np.empty((len(rows), 2), np.int32)
    for text in range(len(bounds) - 1):
        sources = folded.sources[folded.bounds[text] : folded.bounds[text + 1]]
        own = slice(bounds[text], bounds[text + 1])
        _write_offsets(sources, folded.lengths[text], rows[own, 0], rows[own, 1], offsets[own])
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
