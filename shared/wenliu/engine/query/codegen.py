"""Generates a program from a query's postfix form, in one kernel call to keep latency low."""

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
from wenliu.engine.index.tokens import (
    BREAK,
    FORM_MASK,
    Tokens,
    cut_tokens,
    encode_tokens,
    set_stems,
)
from wenliu.engine.index.weights import AS_WORD
from wenliu.engine.query import program as ops
from wenliu.engine.query.analysis import chunk_end, mark_plain_words, phrase_end
from wenliu.engine.query.arrays import fill
from wenliu.engine.query.program import HEADER
from wenliu.native.jit import I16, I32, I64, U8, U16, U32, U64, Records, as_int64, kernel, noalloc
from wenliu.native.memory import from_bytes, reused_scratch, to_bytes
from wenliu.nlp.segmenter.decoding import split_texts
from wenliu.nlp.segmenter.features import BmesModel

# The postfix form has a row of these five int64 for each step, and three more ops:
# LABEL  pushes the documents with the key `first`, or that of any of the `last` rows before it
# KEY    holds the key `first` for such a LABEL
# TEXT   pushes those that match the next text, which has `first` code points
OP, FLAGS, FIRST, LAST, SLOP = range(5)
LABEL, TEXT, KEY = ops.OR + 1, ops.OR + 2, ops.OR + 3
# More flags of a TEXT: it scores; any of its tokens may match; it is a phrase with a slop.
SCORING, QUESTION, SLOPPY = 8, 16, 32
# From an expansion: it is one phrase, matched by stem; the next text is an alternative to it; it
# is there only as a completion, or as a correction.
WHOLE, ALTERNATIVE, COMPLETED, CORRECTED = 1 << 16, 1 << 17, 1 << 18, 1 << 19
NO_STEMS = b"\xff" * 4


@kernel
def generate_program(
    rows: bytes, text: bytes, stems: bytes, models: tuple[U32, U64, U64, I16, I32]
) -> bytes:
    """A packed program, from packed postfix rows and their texts, concatenated in UTF-32.

    It folds, tokenizes and segments the texts, and then writes the steps. The stemmer cannot be
    called from a kernel: if there are words and no `stems`, it returns NO_STEMS and then the words
    in UTF-32, and is to be called again with their `stem_hashes`.
    """
    folding, user, ngrams, weights, transitions = models
    postfix, stored = from_bytes(rows, np.int64).reshape(-1, 5), from_bytes(text, np.uint32)
    leaves, lengths = reused_scratch(len(postfix), np.int64), reused_scratch(len(postfix), np.int32)
    count = 0
    for row in range(len(postfix)):
        leaves[count], lengths[count] = postfix[row, FLAGS], postfix[row, FIRST]
        count += postfix[row, OP] == TEXT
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
        words, word_bounds = split_texts(folded, BmesModel(ngrams, weights, transitions), user)
        sizes = word_sizes(starts, bounds, text_bounds, words, word_bounds)
        _mark_plain(folded, tokens, leaves, sizes)
    scoring, payloads = _scoring_terms(tokens, leaves, sizes)

    most = len(postfix) + 2 * len(ids) + 2 * count
    steps = reused_scratch(most * len(ops.STEP_FIELDS), np.int64)
    fill(steps, 0)
    steps = steps.reshape(most, len(ops.STEP_FIELDS))
    keys = reused_scratch(len(scoring) + len(postfix) + 2 * len(ids), np.int64)
    codes, phrases = (
        reused_scratch(4 * len(ids), np.uint16),
        reused_scratch(4 * len(ids), np.int64).reshape(-1, 4),
    )
    for term in range(len(scoring)):
        keys[term] = scoring[term]
    counts = _write_steps(postfix, folded, tokens, sizes, len(scoring), steps, keys, codes, phrases)
    return _pack(
        steps[: counts[0]],
        keys[: counts[1]],
        payloads,
        codes[: counts[2]],
        tokens,
        sizes,
        phrases[: counts[3]],
    )


@noalloc
def _is_one_phrase(flags: int) -> bool:
    return flags & (ops.EXACT | SLOPPY) == ops.EXACT or flags & WHOLE > 0


@noalloc
def _mark_plain(folded: Folded, tokens: Tokens, leaves: I64, sizes: U8) -> bool:
    """`mark_plain_words` for each text. `leaves` holds each text's flags."""
    all_plain = True
    for leaf in range(len(tokens.bounds) - 1):
        first, last = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
        quoted = _is_one_phrase(leaves[leaf])
        all_plain &= mark_plain_words(folded, tokens, first, last, quoted, sizes)
    return all_plain


@kernel
def _scoring_terms(tokens: Tokens, leaves: I64, sizes: U8) -> tuple[I64, U8]:
    """The keys and payloads of the scoring texts, joined so that neighbours score as a pair."""
    room = len(sizes) + 2 * len(tokens.bounds)
    ids, own_sizes = reused_scratch(room, np.int64), reused_scratch(room, np.uint8)
    bounds, no_labels, question = reused_scratch(3, np.int32), reused_scratch(2, np.int64), False
    fill(bounds, 0)
    fill(no_labels, 0)
    for leaf in range(len(tokens.bounds) - 1):
        question |= (leaves[leaf] & QUESTION) > 0
        if leaves[leaf] & SCORING:
            before = ids[bounds[2] - 1] if bounds[2] else BREAK
            for at in range(tokens.bounds[leaf], tokens.bounds[leaf + 1]):
                ids[bounds[2]], own_sizes[bounds[2]] = tokens.ids[at], sizes[at]
                bounds[2] += 1
            if leaves[leaf] & ALTERNATIVE:
                # Alternatives do not pair with each other, and each pairs with the token before.
                ids[bounds[2]], ids[bounds[2] + 1] = BREAK, before
                own_sizes[bounds[2]] = own_sizes[bounds[2] + 1] = 0
                bounds[2] += 2
    keys, payloads, _ = count_terms(ids, own_sizes, bounds, ids[:0], no_labels)
    count = 0
    for term in range(len(keys)):
        # Outside a question every match has the whole word, so its characters are not scored.
        kept = question or keys[term] & KIND_MASK != CHARACTER or AS_WORD[payloads[term]] > 0
        keys[count], payloads[count] = keys[term], payloads[term]
        count += kept
    return keys[:count], payloads[:count]


@noalloc
def _set_step(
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


@noalloc
def _write_steps(
    postfix: I64,
    folded: Folded,
    tokens: Tokens,
    sizes: U8,
    key: int,
    steps: I64,
    keys: I64,
    codes: U16,
    phrases: I64,
) -> tuple[int, int, int, int]:
    """Translate the postfix rows, expanding each TEXT into steps on terms and phrases.

    It fills `steps`, which must be zeroed, `keys` from the index `key` on, `codes` and `phrases`,
    and returns the count of each. A row of `phrases` is a text's number, the bounds in tokens, and
    flags.
    """
    step = code = phrase = leaf = as_int64(0)
    for op, flags, first, last, slop in postfix:
        first_key, first_code, first_phrase = key, code, phrase
        if op in (LABEL, KEY):
            keys[key], key = first, key + 1
            if op == KEY:
                continue
            op, first, last = ops.ANY_TERM, first_key - last, key
        elif op == TEXT:
            start, end = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
            phrase = _split(folded, tokens, sizes, flags, leaf, phrases, phrase)
            leaf, op = leaf + 1, ops.ANY_TERM
            if flags & QUESTION:
                for at in range(start, end):
                    keys[key] = run_key(tokens.ids, at, as_int64(1))
                    key += tokens.ids[at] != BREAK
            elif flags & SLOPPY and phrase - first_phrase > 1:
                op = ops.NEAR
                for _, start, end, _ in phrases[first_phrase:phrase]:
                    key = _add_required_terms(keys, key, tokens.ids[start:end])
                    code = encode_tokens(tokens.ids[start:end], codes, code)
            elif phrase > first_phrase:
                for number in range(first_phrase, phrase):
                    own = tokens.ids[phrases[number, 1] : phrases[number, 2]]
                    key, code = _write_phrase(own, flags, steps[step], keys, key, codes, code)
                    step += 1
                    if number > first_phrase:
                        steps[step, 0], step = ops.AND, step + 1
                continue
            first, last = first_key, key
        _set_step(steps[step], op, flags, first, last, first_code, code - 1, slop)
        step += 1
    return step, key, code, phrase


@noalloc
def _split(
    folded: Folded, tokens: Tokens, sizes: U8, flags: int, leaf: int, phrases: I64, count: int
) -> int:
    """Append the phrases of the text `leaf` after the first `count`, and return the new count."""
    first, last = as_int64(tokens.bounds[leaf]), as_int64(tokens.bounds[leaf + 1])
    quoted, chunk = _is_one_phrase(flags), first
    while first < last:
        if first >= chunk:
            chunk = chunk_end(folded, tokens, first, last)
        end = last if quoted else phrase_end(folded, tokens, sizes, first, chunk)
        phrases[count, 0], phrases[count, 1], phrases[count, 2], phrases[count, 3] = (
            leaf,
            first,
            end,
            flags,
        )
        first, count = end + (end < last and tokens.ids[end] == BREAK), count + 1
    return count


@noalloc
def _write_phrase(
    phrase: I64, flags: int, step: I64, keys: I64, first: int, codes: U16, begin: int
) -> tuple[int, int]:
    """Write one phrase's step, keys and codes, and return the new counts of keys and codes.

    One or two tokens that match by stem are a single term, and need no phrase check.
    """
    last, end = _add_required_terms(keys, first, phrase), encode_tokens(phrase, codes, begin)
    by_stem = True
    for token in phrase:
        by_stem &= not (flags & ops.EXACT and token & FORM_MASK)
    has_word_term = by_stem and 2 < len(phrase) <= LONGEST_WORD
    if has_word_term:
        flags |= ops.WORD_TERM
        keys[last] = run_key(phrase, as_int64(0), len(phrase))
    op = ops.ANY_TERM if by_stem and len(phrase) <= 2 else ops.PHRASE
    _set_step(step, op, flags, first, last, begin, end - 1, as_int64(0))
    return last + has_word_term, end


@noalloc
def _add_required_terms(keys: I64, count: int, phrase: I64) -> int:
    """Append the keys of the phrase's bigrams, and of any token that is in none."""
    for at in range(len(phrase)):
        paired = at + 1 < len(phrase) and phrase[at + 1] != BREAK
        if phrase[at] != BREAK and (paired or at == 0 or phrase[at - 1] == BREAK):
            keys[count] = run_key(phrase, at, 1 + paired)
            count += 1
    return count


@kernel
def _pack(
    steps: I64, keys: I64, payloads: U8, codes: U16, tokens: Tokens, sizes: U8, phrases: I64
) -> bytes:
    """See `program.HEADER` for the layout, which `open_program` and `open_analysis` read."""
    counts = len(steps), len(keys), len(payloads), len(codes), len(tokens.ids), len(phrases)
    size = HEADER + steps.size + len(keys) + len(payloads) + len(codes) + 4 * len(tokens.ids)
    packed = reused_scratch(size + phrases.size, np.int64)
    fill(packed, 0)
    for at in range(HEADER):
        packed[at] = counts[at]
    at = _copy(steps.reshape(-1), packed, as_int64(HEADER))
    at = _copy(keys, packed, at)
    _copy(payloads, packed[at:].view(np.uint8), as_int64(0))
    at += len(payloads)
    _copy(codes, packed[at:].view(np.uint16), as_int64(0))
    at += len(codes)
    for token in range(len(tokens.ids)):
        packed[at], packed[at + 1] = tokens.ids[token], sizes[token]
        packed[at + 2], packed[at + 3] = tokens.starts[token], tokens.ends[token]
        at += 4
    _copy(phrases.reshape(-1), packed, at)
    return to_bytes(packed)


@noalloc
def _copy(values: Records, into: Records, at: int) -> int:
    for place in range(len(values)):
        into[at + place] = values[place]
    return at + len(values)
