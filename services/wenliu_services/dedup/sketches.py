"""A document's MinHash signature and fingerprints. Part of the stored format.

A token is a Han character, a word or a number. A shingle is the five tokens that end in a Han
character, or the three that end in a word or number.
"""

import numpy as np
import xxhash

from wenliu.core.batch import Batch
from wenliu.core.ids import collection_salt
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import I32, U8, U32, U64, Records, inline, kernel, noalloc
from wenliu_services.dedup.credits import without_credits

BINS = 128
# One-permutation MinHash with b = 7: a bin holds 7 bits of its minimum hash. An empty bin is
# densified from the next filled one, and has this bit set.
DENSIFIED = 0x80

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

# A shorter body ("Read more") is sketched with its title, and matches only exact copies.
MIN_SHINGLES = 8

# Rolling hashes: after five, or three, shifts of this size, a token has left the 64 bits.
_SHIFT_FOR_5 = np.uint64(13)
_SHIFT_FOR_3 = np.uint64(22)
_EMPTY = np.uint64(2**64 - 1)
_LONGEST_GLOSS = 40
_OPENING = (ord("("), ord("["), ord("【"))
_CLOSING = (ord(")"), ord("]"), ord("】"))
_POINT, _COMMA, _ZERO, _APOSTROPHE = map(ord, ".,0'")


def sketch_documents(batch: Batch) -> Records:
    """Each document's sketch, with only the fields that depend on its text filled in."""
    chars, kinds, _, bounds, _ = batch.folded
    sketches = np.zeros(len(batch.writes), SKETCH)
    _fill_sketches(chars, without_credits(chars, kinds, bounds), bounds, sketches)
    edges = bounds.tolist()
    content = chars.data
    fingerprints = [
        xxhash.xxh3_128_digest(content[title:end], seed=body - title)
        for title, body, end in zip(edges[::2], edges[1::2], edges[2::2], strict=False)
    ]
    sketches["fingerprint"] = np.frombuffer(b"".join(fingerprints), np.uint64).reshape(-1, 2)
    if batch.collection:
        salt = np.frombuffer(collection_salt(batch.collection, BINS), np.uint8)
        sketches["minhash"] ^= salt % DENSIFIED
        sketches["fingerprint"] ^= salt[:16].view(np.uint64)
    return sketches


@kernel
def _fill_sketches(chars: U32, kinds: U8, bounds: I32, sketches: Records) -> None:
    """Fill zeroed `sketches` with MinHash signatures and the number and title bitsets.

    Document i's title is chars[bounds[2i]:bounds[2i + 1]]; its body runs on to bounds[2i + 2].
    """
    minima, title_minima = np.empty(BINS, np.uint64), np.empty(BINS, np.uint64)
    for document in range(len(sketches)):
        sketch = sketches[document]
        title, body, end = bounds[2 * document], bounds[2 * document + 1], bounds[2 * document + 2]
        for at in range(BINS):
            minima[at] = title_minima[at] = _EMPTY
        _shingle_text(
            chars[title:body],
            kinds[title:body],
            title_minima,
            sketch.title_figures[:],
            sketch.title[:],
        )
        sketch.size = _shingle_text(
            chars[body:end], kinds[body:end], minima, sketch.figures[:], sketch.title[:0]
        )
        if sketch.size < MIN_SHINGLES:
            for at in range(BINS):
                minima[at] = min(minima[at], title_minima[at])
        _densify(minima, sketch.minhash)


@noalloc
def _shingle_text(chars: U32, kinds: U8, minima: U64, figures: U64, term_bits: U64) -> int:
    """Shingle a text, lowering each of the BINS `minima`, and return the number of shingles.

    Its numbers go into the Bloom filter `figures`. Its words and Han bigrams go into the bitset
    `term_bits`, unless that is empty.
    """
    five = three = previous = np.uint64(0)
    shingles = at = 0
    while at < len(chars):
        kind, char = kinds[np.uint64(at)], chars[np.uint64(at)]
        if kind >= HAN:
            token = np.uint64(char) * GOLDEN
            at += 1
        elif kind < DIGIT:
            is_gloss = char in _OPENING and at > 0 and kinds[at - 1] == HAN
            at = _skip_gloss(chars, kinds, at) if is_gloss else at + 1
            continue
        elif kind == DIGIT:
            token, at = _read_number(chars, kinds, at)
            _set_bit(figures, token)
            _set_bit(figures, token * GOLDEN)
        else:
            token = GOLDEN
            while at < len(chars) and DIGIT < kinds[np.uint64(at)] < HAN:
                token = extend_hash(token, chars[np.uint64(at)])
                at += 1
        five = (five << _SHIFT_FOR_5) + token
        three = (three << _SHIFT_FOR_3) + token
        shingle = extend_hash(extend_hash(GOLDEN, five if kind >= HAN else three), 0)
        # One-permutation MinHash: the low bits choose the bin.
        chosen = shingle % np.uint64(BINS)
        minima[chosen] = min(minima[chosen], shingle)
        shingles += 1
        if len(term_bits):
            _set_bit(term_bits, extend_hash(previous * GOLDEN, token) if kind >= HAN else token)
            previous = token
    return shingles


@inline
def _set_bit(bits: U64, hashed: np.uint64) -> None:
    bit = (hashed >> np.uint64(32)) % np.uint64(64 * len(bits))
    bits[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))


@inline
def _read_number(chars: U32, kinds: U8, at: int) -> tuple[np.uint64, int]:
    """The hash and the end of the number at `at`. 1,200 equals 1200, and 09 equals 9."""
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
    """Skip an opening bracket, and its content too if that looks like pinyin: 发展(fā zhǎn)."""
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
def _densify(minima: U64, minhash: U8) -> None:
    """Cut each minimum to 7 bits, and fill empty bins by rotation (Shrivastava and Li 2014)."""
    nearest = _EMPTY
    for at in range(BINS - 1, -1, -1):
        if minima[at] != _EMPTY:
            nearest = minima[at]
    for at in range(BINS - 1, -1, -1):
        if minima[at] != _EMPTY:
            nearest = minima[at]
        # Mixed twice, or bins densified from the same one would be correlated within a band.
        bits = extend_hash(extend_hash(nearest, at), 0) >> np.uint64(57)
        minhash[at] = bits | np.uint64(DENSIFIED if minima[at] == _EMPTY else 0)
