"""Finds a query's phrases in stored texts, in time and memory that long texts do not inflate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.core.text.folding import fold_table, stored_span
from wenliu.core.text.hashing import span_hash
from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.index.tokens import BREAK, FORM_BITS, WORD, cut_tokens, set_stems, stem_hashes
from wenliu.engine.query.excerpts import fold_excerpts
from wenliu.native.deadlines import check_deadline, needs_thread
from wenliu.native.jit import I32, I64, U32, as_int64, kernel, noalloc_inline
from wenliu.native.overdue import is_overdue

# In each field.
MAX_HIGHLIGHTS = 200
# Marking takes 40 bytes a character, so it reads this many characters at a time.
PIECE = 1 << 16
# A piece is read with this many characters before it, and as many for each token of a phrase after.
_MARGIN = 64
# With more, too much of a text is near one of them for excerpts to save time.
_FEW_CHARACTERS = 10
# The columns of a phrase's row, and of a mark's.
_FIRST, _LAST, _IGNORED_BITS, _TITLE_ONLY, _FALLBACK = range(5)
_START, _END, _PHRASE = range(3)
_SPACE = ord(" ")
# A direct-mapped cache of stems. A row is a word's hash XOR its stem, and the stem, so a row that
# two threads wrote at once matches no word.
_known_stems = np.zeros((1 << 16, 2), np.int64)


class Phrases(NamedTuple):
    """What to mark."""

    ids: I64  # tokens
    rows: I64  # first token, last token, bits of an id to ignore, title only, fallback only
    # By row, or empty: the query's word, if the phrase is another word for it.
    stands_for: Sequence[str] = ()


def find_marks(phrases: Phrases, texts: Unfolded, join: bool) -> tuple[I64, I64]:
    """Find the phrases in texts, which alternate between title and body.

    Fallback phrases count only in a text with no other match. Returns rows of (start, end, phrase)
    in stored code points, and the bounds of each text's rows. Those that overlap are merged, and
    with `join` those that touch.
    """
    if not len(phrases.rows):
        return np.empty((0, 3), np.int64), np.zeros(len(texts.lengths) + 1, np.int64)
    if len(texts.chars) <= PIECE:
        return _find_within(phrases, texts, join, 0, len(texts.chars))
    check_deadline()
    if len(texts.lengths) > 2:
        halves = texts.split((len(texts.lengths) + 2) // 4 * 2)
        (marks, bounds), (more, later) = (find_marks(phrases, half, join) for half in halves)
        return np.concatenate([marks, more]), np.concatenate([bounds, later[1:] + len(marks)])
    needs_thread()
    title, body = (
        _find_in_pieces(phrases, own.chars, field, join) for field, own in enumerate(texts.split(1))
    )
    bounds = np.cumsum([0, len(title), len(body)])
    return np.array(title + body, np.int64).reshape(-1, 3), bounds


def _find_in_pieces(phrases: Phrases, text: U32, field: int, join: bool) -> list[list[int]]:
    after = _MARGIN * int(np.max(phrases.rows[:, _LAST] - phrases.rows[:, _FIRST]))
    step = max(PIECE, after // 8)
    by_fallback: tuple[list[list[int]], list[list[int]]] = [], []
    for first in range(0, len(text), step):
        check_deadline()
        offset = max(first - _MARGIN, 0)
        piece = text[offset : first + step + min(after, 2 * step)]
        texts = Unfolded(piece, np.array([0] * field + [len(piece)], np.int32))
        found, _ = _find_within(phrases, texts, join, first - offset, first - offset + step)
        for start, end, phrase in (found + np.array([offset, offset, 0])).tolist():
            marks = by_fallback[phrases.rows[phrase, _FALLBACK]]
            if marks and start < marks[-1][_END] + join:
                marks[-1][_END] = max(marks[-1][_END], end)
            elif len(marks) < MAX_HIGHLIGHTS:
                marks.append([start, end, phrase])
            elif marks is by_fallback[0]:
                return marks
    return by_fallback[0] or by_fallback[1]


def _find_within(
    phrases: Phrases, texts: Unfolded, join: bool, low: int, high: int
) -> tuple[I64, I64]:
    wanted = phrases.ids.tolist()
    has_words = max(wanted) >= WORD
    if not has_words and BREAK not in wanted and len(wanted) <= _FEW_CHARACTERS:
        return _mark_excerpts(*texts, fold_table(), *phrases[:2], join, low, high)
    chars, kinds, sources, bounds, lengths = texts.fold()
    ids, starts, ends, token_bounds, letters = cut_tokens(chars, kinds, bounds)
    # Without stems, a word matches nothing, as it should if the query has no word.
    if len(letters) and has_words:
        set_stems(ids, _stems(letters))
    tokens = ids, starts, ends, token_bounds
    return _mark(*tokens, sources, bounds, lengths, phrases.ids, phrases.rows, join, low, high)


@kernel
def _mark_excerpts(
    stored: U32, lengths: I32, table: U32, query: I64, phrases: I64, join: bool, low: int, high: int
) -> tuple[I64, I64]:
    chars, kinds, sources, bounds = fold_excerpts(stored, lengths, table, query)
    ids, starts, ends, token_bounds, _ = cut_tokens(chars, kinds, bounds)
    return _mark(
        ids, starts, ends, token_bounds, sources, bounds, lengths, query, phrases, join, low, high
    )


def _stems(letters: U32) -> I64:
    """As `stem_hashes`, which would take most of an English page's time."""
    stems, missed, hashes, missed_letters = _look_up_stems(letters, _known_stems)
    if len(missed):
        stems[missed] = found = stem_hashes(missed_letters)
        _known_stems[hashes % len(_known_stems)] = np.column_stack([hashes ^ found, found])
    return stems


@kernel
def _look_up_stems(letters: U32, known: I64) -> tuple[I64, I64, I64, U32]:
    """Each word's stem if it is known. Of the others, their indices, hashes and letters."""
    most = len(letters) // 2
    stems, missed = np.empty(most, np.int64), np.empty(most, np.int64)
    hashes, others = np.empty(most, np.int64), np.empty(len(letters), np.uint32)
    words = misses = written = start = as_int64(0)
    for end in range(len(letters)):
        if letters[end] == _SPACE:
            own = as_int64(span_hash(letters, start, end) >> np.uint64(2))
            slot = own & len(known) - 1
            stems[words] = known[slot, 1]
            if known[slot, 0] ^ stems[words] != own:
                missed[misses], hashes[misses], misses = words, own, misses + 1
                for at in range(start, end + 1):
                    others[written], written = letters[at], written + 1
            words, start = words + 1, end + 1
    return stems[:words], missed[:misses], hashes[:misses], others[:written]


@noalloc_inline
def _common_length(ids: I64, at: int, phrase: I64, shift: int, overlaps: I64, window: I64) -> int:
    """How many of the phrase's tokens stand at `ids[at:]`, by the Z algorithm.

    `overlaps[n]` is that number for `phrase[n:]`. `window` is the span of the match that has
    reached furthest, so `at` must rise from call to call. No token is compared twice with success.
    """
    same = 0
    if at < window[1]:
        same = min(overlaps[at - window[0]], window[1] - at)
    if at + same >= window[1]:
        most = min(len(phrase), len(ids) - at)
        while same < most and ids[at + same] >> shift == phrase[same] >> shift:
            same += 1
        window[0], window[1] = at, at + same
    return same


@kernel
def _mark(
    ids: I64,
    starts: I32,
    ends: I32,
    bounds: I32,
    sources: I32,
    text_bounds: I32,
    lengths: I32,
    query: I64,
    phrases: I64,
    join: bool,
    low: int,
    high: int,
) -> tuple[I64, I64]:
    """`find_marks` in tokenized texts, for marks that start from `low` until `high`.

    `query` and `phrases` are the ids and rows of `Phrases`.
    """
    texts = len(bounds) - 1
    rows = np.empty((min(texts * MAX_HIGHLIGHTS, len(ids)), 3), np.int64)
    row_bounds = np.zeros(texts + 1, np.int64)
    places = np.zeros(len(phrases) + 1, np.int64)
    for phrase in range(len(phrases)):
        places[phrase + 1] = places[phrase] + phrases[phrase, _LAST] - phrases[phrase, _FIRST]
    overlaps, windows = np.zeros(places[-1], np.int64), np.zeros((len(phrases), 2), np.int64)
    # Chained hash tables of the phrases and of the fallbacks, by first stem. Entries count from 1.
    heads, following = np.zeros((2, 1024), np.int32), np.zeros(len(phrases) + 1, np.int32)
    for phrase in range(len(phrases)):
        tokens = query[phrases[phrase, _FIRST] : phrases[phrase, _LAST]]
        own, shift = overlaps[places[phrase] :], phrases[phrase, _IGNORED_BITS]
        for at in range(1, len(tokens)):
            own[at] = _common_length(tokens, at, tokens, shift, own, windows[phrase])
        windows[phrase, 1] = 0
        table, slot = heads[phrases[phrase, _FALLBACK]], tokens[0] >> FORM_BITS & 1023
        following[phrase + 1], table[slot] = table[slot], phrase + 1
    count = tried = 0
    for text in range(texts):
        base, before, own_ids = text_bounds[text], count, ids[: bounds[text + 1]]
        own_sources = sources[base : text_bounds[text + 1]]
        for fallback in range(2):
            if count > before:
                break
            for place in range(np.uint64(bounds[text]), np.uint64(len(own_ids))):
                entry = heads[fallback, np.uint64(ids[place] >> FORM_BITS & 1023)]
                while entry:
                    phrase, entry, at = entry - 1, following[entry], as_int64(place)
                    tried += 1
                    if not tried & 0xFFF and is_overdue():
                        return rows[:0], np.zeros(texts + 1, np.int64)
                    if phrases[phrase, _TITLE_ONLY] and text % 2:
                        continue
                    tokens = query[phrases[phrase, _FIRST] : phrases[phrase, _LAST]]
                    own, shift = overlaps[places[phrase] :], phrases[phrase, _IGNORED_BITS]
                    size = _common_length(own_ids, at, tokens, shift, own, windows[phrase])
                    if size < len(tokens):
                        continue
                    span = starts[at] - base, ends[at + size - 1] - base
                    start, end = stored_span(own_sources, lengths[text], span[0], span[1])
                    if count > before and start < rows[count - 1, _END] + join:
                        rows[count - 1, _END] = max(rows[count - 1, _END], end)
                    elif count - before < MAX_HIGHLIGHTS and low <= start < high:
                        rows[count, _START], rows[count, _END] = start, end
                        rows[count, _PHRASE], count = phrase, count + 1
        row_bounds[text + 1] = count
    return rows[:count], row_bounds
