"""What is remembered of a document so that its copies can be told. Part of the stored format.

A text is read as units: a Han character, a word or a number. A shingle is the five units that end
in a Han character, or the three that end in a word.
"""

import numpy as np
import xxhash

from wenliu.core.batch import Batch
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import I32, U8, U32, U64, Records, inline, kernel, loop

BINS = 128
# A bin holds 7 bits of its least shingle's hash. One that no shingle fell in takes its next
# neighbour's, and is marked.
BORROWED = 0x80

SKETCH = np.dtype(
    [
        ("key", "<u8"),  # of the document's id
        ("version", "<i8"),
        ("group", "<u8"),
        ("fingerprint", "<u8", 2),
        ("minhash", "u1", BINS),
        ("figures", "<u8", 8),  # a Bloom filter of the body's numbers
        ("title_figures", "<u8", 2),
        ("title", "<u8", 4),  # a bit for each word and pair of Han characters
        ("size", "<u4"),  # the body's shingles
        ("drift", "<f4"),  # a bound on the Jaccard distance to the group's first document
        ("id_size", "<u4"),
    ]
)

# A shorter body ("Read more") says nothing. It is sketched with its title; only exact copies count.
MIN_SHINGLES = 8

# Shifted this far at each step, a 64-bit hash forgets all but the last five, or three, units.
_FIVE_UNITS = np.uint64(13)
_THREE_UNITS = np.uint64(22)
_EMPTY = np.uint64(2**64 - 1)
_LONGEST_GLOSS = 40
_OPENING = (ord("("), ord("["), ord("【"))
_CLOSING = (ord(")"), ord("]"), ord("】"))
_POINT, _COMMA, _ZERO, _APOSTROPHE = map(ord, ".,0'")


def sketch_documents(batch: Batch) -> Records:
    """What each document's text makes of its sketch."""
    chars, kinds, _, bounds, _ = batch.folded
    sketches = np.zeros(len(batch.writes), SKETCH)
    _fill_sketches(chars, kinds, bounds, sketches)
    edges = bounds.tolist()
    content = chars.data
    fingerprints = [
        xxhash.xxh3_128_digest(content[title:end], seed=body - title)
        for title, body, end in zip(edges[::2], edges[1::2], edges[2::2], strict=False)
    ]
    sketches["fingerprint"] = np.frombuffer(b"".join(fingerprints), np.uint64).reshape(-1, 2)
    return sketches


@kernel
def _fill_sketches(chars: U32, kinds: U8, bounds: I32, sketches: Records) -> None:
    least, of_title = np.empty(BINS, np.uint64), np.empty(BINS, np.uint64)
    for document in range(len(sketches)):
        sketch = sketches[document]
        title, body, end = bounds[2 * document], bounds[2 * document + 1], bounds[2 * document + 2]
        for at in range(BINS):
            least[at] = of_title[at] = _EMPTY
        _read_text(
            chars[title:body], kinds[title:body], of_title, sketch.title_figures[:], sketch.title[:]
        )
        sketch.size = _read_text(
            chars[body:end], kinds[body:end], least, sketch.figures[:], sketch.title[:0]
        )
        if sketch.size < MIN_SHINGLES:
            for at in range(BINS):
                least[at] = min(least[at], of_title[at])
        _fill_bins(least, sketch.minhash)


@loop
def _read_text(chars: U32, kinds: U8, least: U64, figures: U64, wording: U64) -> int:
    """Lower each bin to its least shingle, and mark the numbers and, if it has room, `wording`."""
    five = three = previous = np.uint64(0)
    shingles = at = 0
    while at < len(chars):
        kind, char = kinds[np.uint64(at)], chars[np.uint64(at)]
        if kind >= HAN:
            unit = np.uint64(char) * GOLDEN
            at += 1
        elif kind < DIGIT:
            is_gloss = char in _OPENING and at > 0 and kinds[at - 1] == HAN
            at = _skip_gloss(chars, kinds, at) if is_gloss else at + 1
            continue
        elif kind == DIGIT:
            unit, at = _read_number(chars, kinds, at)
            _mark(figures, unit)
            _mark(figures, unit * GOLDEN)
        else:
            unit = GOLDEN
            while at < len(chars) and DIGIT < kinds[np.uint64(at)] < HAN:
                unit = extend_hash(unit, chars[np.uint64(at)])
                at += 1
        five = (five << _FIVE_UNITS) + unit
        three = (three << _THREE_UNITS) + unit
        shingle = extend_hash(extend_hash(GOLDEN, five if kind >= HAN else three), 0)
        # One-permutation MinHash: the low bits choose the bin.
        chosen = shingle % np.uint64(BINS)
        least[chosen] = min(least[chosen], shingle)
        shingles += 1
        if len(wording):
            _mark(wording, extend_hash(previous * GOLDEN, unit) if kind >= HAN else unit)
            previous = unit
    return shingles


@inline
def _mark(bits: U64, hashed: np.uint64) -> None:
    bit = (hashed >> np.uint64(32)) % np.uint64(64 * len(bits))
    bits[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))


@inline
def _read_number(chars: U32, kinds: U8, at: int) -> tuple[np.uint64, int]:
    """Its hash and its end. 1,200 is 1200, and 09 is 9."""
    number = GOLDEN
    while at < len(chars):
        if kinds[at] != DIGIT:
            goes_on = at + 1 < len(chars) and kinds[at + 1] == DIGIT
            thousands = chars[at] == _COMMA and at + 3 < len(chars) and kinds[at + 3] == DIGIT
            if not (goes_on and (chars[at] == _POINT or thousands)):
                break
        if chars[at] != _COMMA and (chars[at] != _ZERO or number != GOLDEN):
            number = extend_hash(number, chars[at])
        at += 1
    return number, at


@inline
def _skip_gloss(chars: U32, kinds: U8, bracket: int) -> int:
    """Past the bracket, and past what it holds if that is spelled like pinyin: 发展(fā zhǎn)."""
    end = bracket + 1
    while end < min(len(chars) - 1, bracket + _LONGEST_GLOSS) and (
        DIGIT < kinds[end] < HAN
        or kinds[end] == SPACE
        or chars[end] == _APOSTROPHE
        or (kinds[end] == DIGIT and DIGIT < kinds[end - 1] < HAN)  # a tone
    ):
        end += 1
    return end if end < len(chars) and chars[end] in _CLOSING else bracket + 1


@inline
def _fill_bins(least: U64, minhash: U8) -> None:
    nearest = _EMPTY
    for at in range(BINS - 1, -1, -1):
        if least[at] != _EMPTY:
            nearest = least[at]
    for at in range(BINS - 1, -1, -1):
        if least[at] != _EMPTY:
            nearest = least[at]
        # Mixed twice, or the bins that borrow from one would be too alike to make a band.
        bits = extend_hash(extend_hash(nearest, at), 0) >> np.uint64(57)
        minhash[at] = bits | np.uint64(BORROWED if least[at] == _EMPTY else 0)
