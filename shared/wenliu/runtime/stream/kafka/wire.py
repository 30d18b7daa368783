"""The wire format of a batch between stages: its writes, and two bits a character for words.

No other column is sent. The bits are stored in each write, so a stage that does not read words
forwards them without decoding.
"""

from itertools import pairwise

import numpy as np
from google.protobuf.message import DecodeError

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS, Column, Rows
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.engine.index.postings import MAX_DOCUMENTS
from wenliu.errors import InvalidInput
from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U8, U32, Records, kernel
from wenliu.runtime.stream.log import check_writes, serialized
from wenliu.v1 import batch_pb2
from wenliu.v1.document_pb2 import Document

# The two bits of a character: a word begins here, and a word ends here.
_BEGINS, _ENDS = 1, 2
_CHARS_PER_BYTE = 4


class DecodedBatch(Batch):
    # The decoded message, which is serialized again without a copy. None after a split or join.
    message: batch_pb2.Batch | None = None

    def __getitem__(self, column: Column) -> Rows:
        if column == WORDS and column not in self._columns:
            self[WORDS] = _unpacked_words(self)
        return super().__getitem__(column)


def encode(batch: Batch) -> bytes:
    if not isinstance(batch, DecodedBatch):
        _pack_words(batch)
    elif batch.message:
        return batch.message.SerializeToString()
    return serialized(batch.writes, batch.start, batch.origin)


def decode(payload: bytes, partition: int) -> DecodedBatch:
    try:
        message = batch_pb2.Batch.FromString(payload)
    except DecodeError as error:
        raise InvalidInput(f"not a batch: {error}") from error
    check_writes(message.writes, MAX_DOCUMENTS)
    batch = DecodedBatch(message.writes, partition, message.origin, message.start)
    batch.message = message
    return batch


def load_kernels() -> None:
    batch = Batch.of([Document(text="a")])
    batch[WORDS] = Rows(np.zeros(0, WORDS.dtype), np.zeros(3, np.int32))
    decode(encode(batch), 0)[WORDS]


def _byte_bounds(batch: Batch) -> I32:
    """Each write's byte offset in the bitmap, then the total. Writes are byte-aligned."""
    bounds = np.zeros(len(batch.writes) + 1, np.int32)
    np.cumsum(-(np.diff(batch.folded.bounds[::2]) // -_CHARS_PER_BYTE), out=bounds[1:])
    return bounds


def _pack_words(batch: Batch) -> None:
    if not batch.writes:
        return
    bounds = _byte_bounds(batch)
    bits = _encode_boundaries(*batch[WORDS], batch.folded.bounds, bounds).tobytes()
    for write, (first, end) in zip(batch.writes, pairwise(bounds.tolist()), strict=True):
        write.words = bits[first:end]


def _unpacked_words(batch: Batch) -> Rows:
    pieces, bounds = [write.words for write in batch.writes], _byte_bounds(batch)
    # Any bits decode to words inside their text, but the kernel trusts the lengths.
    if list(map(len, pieces)) != np.diff(bounds).tolist():
        raise InvalidInput("the words do not fit the text")
    bits = np.frombuffer(bytearray().join(pieces), np.uint8)
    rows = np.empty(len(batch.folded.chars) + 1, WORDS.dtype)
    row_bounds = _decode_boundaries(bits, bounds, batch.folded.chars, batch.folded.bounds, rows)
    return Rows(rows[: row_bounds[-1]], row_bounds)


@kernel
def _encode_boundaries(rows: Records, row_bounds: I32, texts: I32, byte_bounds: I32) -> U8:
    """Pack word boundaries into a bitmap: two bits a character, low bits first.

    Texts 2i and 2i + 1 are the title and body of write i, whose bits start at `byte_bounds[i]`.
    Text t spans characters `texts[t]:texts[t + 1]`, and has words `row_bounds[t]:row_bounds[t + 1]`
    of `rows`. Assumes that each word is non-empty and inside its text, with offsets relative to it.
    """
    bits = np.zeros(byte_bounds[-1], np.uint8)
    for text in range(len(texts) - 1):
        base = _CHARS_PER_BYTE * byte_bounds[text // 2] + texts[text] - texts[text & ~1]
        for word in rows[row_bounds[text] : row_bounds[text + 1]]:
            first, last = base + word.start, base + word.end - 1
            bits[np.uint64(first >> 2)] |= _BEGINS << 2 * (first & 3)
            bits[np.uint64(last >> 2)] |= _ENDS << 2 * (last & 3)
    return bits


@kernel
def _decode_boundaries(bits: U8, byte_bounds: I32, chars: U32, texts: I32, rows: Records) -> I32:
    """Unpack the bitmap of `_encode_boundaries` into `rows` in one scan, hashing each word.

    `chars` holds all folded texts, split at `texts`. Returns each text's bounds in `rows`. Assumes
    that `bits` covers every character and that `rows` has room for one word a character.
    """
    row_bounds = np.zeros(len(texts), np.int32)
    count = 0
    for text in range(len(texts) - 1):
        base = _CHARS_PER_BYTE * byte_bounds[text // 2] + texts[text] - texts[text & ~1]
        own = chars[texts[text] : texts[text + 1]]
        start, state, ended = 0, GOLDEN, False
        for at in range(len(own)):
            marks = bits[np.uint64(base + at >> 2)] >> 2 * (base + at & 3)
            begins = ended | (marks & _BEGINS > 0)
            start = select(begins, at, start)
            state = extend_hash(select(begins, GOLDEN, state), own[at])
            # Branchless: write the row at every character, and advance only at a word's end.
            row = rows[np.uint64(count)]
            row.start, row.end, row.hash = start, at + 1, state
            ended = marks & _ENDS > 0
            count += ended
        row_bounds[text + 1] = count
    return row_bounds
