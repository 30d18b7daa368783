"""From an outline and its texts to a program, in one call: a query has microseconds to spare."""

import numpy as np

from wenliu.core.text.folding import Folded, fold_all
from wenliu.engine.index.terms import (
    CHARACTER,
    KIND_MASK,
    LONGEST_WORD,
    count_terms,
    run_key,
    word_sizes,
)
from wenliu.engine.index.tokens import BREAK, FORM_MASK, Tokens, cut_tokens, set_stems, spell_into
from wenliu.engine.index.weights import AS_WORD
from wenliu.engine.query import program as ops
from wenliu.engine.query.program import HEADER
from wenliu.engine.query.splitting import mark_plain_words, piece_end, run_end
from wenliu.engine.query.views import fill
from wenliu.native.jit import I16, I32, I64, U8, U16, U32, U64, Records, as_int64, kernel, loop
from wenliu.native.memory import from_bytes, reused_scratch, to_bytes
from wenliu.nlp.segmenter.cutting import split_texts
from wenliu.nlp.segmenter.features import Cutter

# An outline is steps too, but of these fields alone, and with two more ops:
# LABEL  pushes the documents with the key `first`
# TEXT   pushes those that match the next text, which has `first` code points
OP, FLAGS, FIRST, LAST, SLOP = range(5)
LABEL, TEXT = ops.OR + 1, ops.OR + 2
# More flags of a TEXT: it scores; any of its tokens may match; its words need only be near.
WANTED, QUESTION, LOOSE = 8, 16, 32
NO_STEMS = b"\xff" * 4


@kernel
def link(rows: bytes, text: bytes, stems: bytes, models: tuple[U32, U64, U64, I16, I32]) -> bytes:
    """A packed program, from a packed outline and its texts in UTF-32.

    If it lacks the `stems` of words: NO_STEMS, and then the letters of those in UTF-32.
    """
    folding, user, ngrams, weights, moves = models
    outline, stored = from_bytes(rows, np.int64).reshape(-1, 5), from_bytes(text, np.uint32)
    leaves, lengths = reused_scratch(len(outline), np.int64), reused_scratch(len(outline), np.int32)
    count = 0
    for row in range(len(outline)):
        leaves[count], lengths[count] = outline[row, FLAGS], outline[row, FIRST]
        count += outline[row, OP] == TEXT
    chars, kinds, sources, text_bounds = fold_all(stored, lengths[:count], folding)
    folded = Folded(chars, kinds, sources, text_bounds, lengths[:count])
    ids, starts, ends, bounds, letters = cut_tokens(chars, kinds, text_bounds)
    if len(letters) and not len(stems):
        request = reused_scratch(1 + len(letters), np.uint32)
        request[0] = 0xFFFFFFFF
        _copy(letters, request, as_int64(1))
        return to_bytes(request)
    set_stems(ids, from_bytes(stems, np.int64))
    tokens, sizes = Tokens(ids, starts, ends, bounds), reused_scratch(len(ids) + 1, np.uint8)
    fill(sizes, 0)
    if not _mark_plain(folded, tokens, leaves, sizes):
        words, word_bounds = split_texts(folded, Cutter(ngrams, weights, moves), user)
        sizes = word_sizes(starts, bounds, text_bounds, words, word_bounds)
        _mark_plain(folded, tokens, leaves, sizes)
    scoring, payloads = _scoring_terms(tokens, leaves, sizes)

    most = len(outline) + 2 * len(ids) + 2 * count
    steps = reused_scratch(most * len(ops.STEP_FIELDS), np.int64)
    fill(steps, 0)
    steps = steps.reshape(most, len(ops.STEP_FIELDS))
    keys = reused_scratch(len(scoring) + len(outline) + 2 * len(ids), np.int64)
    units, runs = (
        reused_scratch(4 * len(ids), np.uint16),
        reused_scratch(4 * len(ids), np.int64).reshape(-1, 4),
    )
    for term in range(len(scoring)):
        keys[term] = scoring[term]
    counts = _write_steps(outline, folded, tokens, sizes, len(scoring), steps, keys, units, runs)
    return _pack(
        steps[: counts[0]],
        keys[: counts[1]],
        payloads,
        units[: counts[2]],
        tokens,
        sizes,
        runs[: counts[3]],
    )


@loop
def _mark_plain(folded: Folded, tokens: Tokens, leaves: I64, sizes: U8) -> bool:
    all_plain = True
    for leaf in range(len(tokens.bounds) - 1):
        first, last = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
        phrase = leaves[leaf] & (ops.EXACT | LOOSE) == ops.EXACT
        all_plain &= mark_plain_words(folded, tokens, first, last, phrase, sizes)
    return all_plain


@kernel
def _scoring_terms(tokens: Tokens, leaves: I64, sizes: U8) -> tuple[I64, U8]:
    """The terms of the wanted texts, taken as one, so that neighbours also score as a pair."""
    ids, own_sizes = reused_scratch(len(tokens.ids), np.int64), reused_scratch(len(sizes), np.uint8)
    bounds, no_labels, question = reused_scratch(3, np.int32), reused_scratch(2, np.int64), False
    fill(bounds, 0)
    fill(no_labels, 0)
    for leaf in range(len(tokens.bounds) - 1):
        question |= (leaves[leaf] & QUESTION) > 0
        for at in range(
            tokens.bounds[leaf], tokens.bounds[leaf + 1] * ((leaves[leaf] & WANTED) > 0)
        ):
            ids[bounds[2]], own_sizes[bounds[2]] = tokens.ids[at], sizes[at]
            bounds[2] += 1
    keys, payloads, _ = count_terms(ids, own_sizes, bounds, ids[:0], no_labels)
    count = 0
    for term in range(len(keys)):
        # Where every match has the whole word, its characters tell nothing more.
        kept = question or keys[term] & KIND_MASK != CHARACTER or AS_WORD[payloads[term]] > 0
        keys[count], payloads[count] = keys[term], payloads[term]
        count += kept
    return keys[:count], payloads[:count]


@loop
def _put(
    row: I64, op: int, flags: int, first: int, last: int, begin: int, end: int, slop: int
) -> None:
    row[0], row[1], row[2], row[3], row[4], row[5], row[6] = (
        op,
        flags,
        first,
        last,
        begin,
        end,
        slop,
    )


@loop
def _write_steps(
    outline: I64,
    folded: Folded,
    tokens: Tokens,
    sizes: U8,
    key: int,
    steps: I64,
    keys: I64,
    units: U16,
    runs: I64,
) -> tuple[int, int, int, int]:
    """Fill the last four, with keys from `key` on, and return how much of each. A run is a row of
    its text's number, its bounds in tokens, and its flags."""
    step = unit = run = leaf = as_int64(0)
    for op, flags, first, last, slop in outline:
        first_key, first_unit, first_run = key, unit, run
        if op == LABEL:
            keys[key], key = first, key + 1
            op, first, last = ops.SOME, first_key, key
        elif op == TEXT:
            start, end = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
            run = _split(folded, tokens, sizes, flags, leaf, runs, run)
            leaf, op = leaf + 1, ops.SOME
            if flags & QUESTION:
                for at in range(start, end):
                    keys[key] = run_key(tokens.ids, at, as_int64(1))
                    key += tokens.ids[at] != BREAK
            elif flags & LOOSE and run - first_run > 1:
                op = ops.NEAR
                for _, start, end, _ in runs[first_run:run]:
                    key = _add_needed_terms(keys, key, tokens.ids[start:end])
                    unit = spell_into(tokens.ids[start:end], units, unit)
            elif run > first_run:
                for number in range(first_run, run):
                    own = tokens.ids[runs[number, 1] : runs[number, 2]]
                    key, unit = _write_run(own, flags, steps[step], keys, key, units, unit)
                    step += 1
                    if number > first_run:
                        steps[step, 0], step = ops.AND, step + 1
                continue
            first, last = first_key, key
        _put(steps[step], op, flags, first, last, first_unit, unit - 1, slop)
        step += 1
    return step, key, unit, run


@loop
def _split(
    folded: Folded, tokens: Tokens, sizes: U8, flags: int, leaf: int, runs: I64, count: int
) -> int:
    first, last = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
    phrase, piece = flags & (ops.EXACT | LOOSE) == ops.EXACT, first
    while first < last:
        if first >= piece:
            piece = piece_end(folded, tokens, first, last)
        end = last if phrase else run_end(folded, tokens, sizes, first, piece)
        runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = leaf, first, end, flags
        first, count = end + (end < last and tokens.ids[end] == BREAK), count + 1
    return count


@loop
def _write_run(
    run: I64, flags: int, step: I64, keys: I64, first: int, units: U16, begin: int
) -> tuple[int, int]:
    """Returns the new counts of keys and of units."""
    last, end = _add_needed_terms(keys, first, run), spell_into(run, units, begin)
    by_stem = True
    for token in run:
        by_stem &= not (flags & ops.EXACT and token & FORM_MASK)
    proven = by_stem and 2 < len(run) <= LONGEST_WORD
    if proven:
        keys[last] = run_key(run, as_int64(0), len(run))
    op = ops.SOME if by_stem and len(run) <= 2 else ops.RUN
    _put(step, op, flags | ops.PROVEN * proven, first, last, begin, end - 1, as_int64(0))
    return last + proven, end


@loop
def _add_needed_terms(keys: I64, count: int, run: I64) -> int:
    """Its pairs, and any token that is in none."""
    for at in range(len(run)):
        paired = at + 1 < len(run) and run[at + 1] != BREAK
        if run[at] != BREAK and (paired or at == 0 or run[at - 1] == BREAK):
            keys[count] = run_key(run, at, 1 + paired)
            count += 1
    return count


@kernel
def _pack(
    steps: I64, keys: I64, payloads: U8, units: U16, tokens: Tokens, sizes: U8, runs: I64
) -> bytes:
    """See `open_program` and `open_reading`."""
    counts = len(steps), len(keys), len(payloads), len(units), len(tokens.ids), len(runs)
    size = HEADER + steps.size + len(keys) + len(payloads) + len(units) + 4 * len(tokens.ids)
    packed = reused_scratch(size + runs.size, np.int64)
    fill(packed, 0)
    for at in range(HEADER):
        packed[at] = counts[at]
    at = _copy(steps.reshape(-1), packed, as_int64(HEADER))
    at = _copy(keys, packed, at)
    _copy(payloads, packed[at:].view(np.uint8), as_int64(0))
    at += len(payloads)
    _copy(units, packed[at:].view(np.uint16), as_int64(0))
    at += len(units)
    for token in range(len(tokens.ids)):
        packed[at], packed[at + 1] = tokens.ids[token], sizes[token]
        packed[at + 2], packed[at + 3] = tokens.starts[token], tokens.ends[token]
        at += 4
    _copy(runs.reshape(-1), packed, at)
    return to_bytes(packed)


@loop
def _copy(values: Records, into: Records, at: int) -> int:
    for place in range(len(values)):
        into[at + place] = values[place]
    return at + len(values)
