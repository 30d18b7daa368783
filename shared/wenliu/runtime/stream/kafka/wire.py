"""A batch on a topic between stages. Of its columns only the words travel, at two bits a character.

They are kept with each write, so a stage that does not read them passes them on as they came.
"""

from itertools import pairwise

import numpy as np
from google.protobuf.message import DecodeError

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS, Column, Rows
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.errors import InvalidInput
from wenliu.native.intrinsics import choose
from wenliu.native.jit import I32, U8, U32, Records, kernel
from wenliu.runtime.stream.log import serialized
from wenliu.v1 import batch_pb2
from wenliu.v1.document_pb2 import Document

# A character's bits say that a word begins with it, and that one ends with it.
_BEGINS, _ENDS = 1, 2
_CHARACTERS_A_BYTE = 4


class Received(Batch):
    # While its writes are just those of one message, that leaves again with no copy.
    message: batch_pb2.Batch | None = None

    def __getitem__(self, column: Column) -> Rows:
        if column == WORDS and column not in self._columns:
            self[WORDS] = _unpacked_words(self)
        return super().__getitem__(column)


def encode(batch: Batch) -> bytes:
    if not isinstance(batch, Received):
        _pack_words(batch)
    elif batch.message:
        return batch.message.SerializeToString()
    return serialized(batch.writes, batch.start, batch.origin)


def decode(payload: bytes, partition: int) -> Received:
    try:
        message = batch_pb2.Batch.FromString(payload)
    except DecodeError as error:
        raise InvalidInput(f"not a batch: {error}") from error
    batch = Received(message.writes, partition, message.origin, message.start)
    batch.message = message
    return batch


def load_kernels() -> None:
    batch = Batch.of([Document(text="a")])
    batch[WORDS] = Rows(np.zeros(0, WORDS.dtype), np.zeros(3, np.int32))
    decode(encode(batch), 0)[WORDS]


def _byte_bounds(batch: Batch) -> I32:
    """Each write's bits begin a new byte."""
    bounds = np.zeros(len(batch.writes) + 1, np.int32)
    np.cumsum(-(np.diff(batch.folded.bounds[::2]) // -_CHARACTERS_A_BYTE), out=bounds[1:])
    return bounds


def _pack_words(batch: Batch) -> None:
    if not batch.writes:
        return
    bounds = _byte_bounds(batch)
    bits = _mark_words(*batch[WORDS], batch.folded.bounds, bounds).tobytes()
    for write, (first, end) in zip(batch.writes, pairwise(bounds.tolist()), strict=True):
        write.words = bits[first:end]


def _unpacked_words(batch: Batch) -> Rows:
    pieces, bounds = [write.words for write in batch.writes], _byte_bounds(batch)
    # Any bits make words that lie within their text, but kernels do not check their indexes.
    if list(map(len, pieces)) != np.diff(bounds).tolist():
        raise InvalidInput("the words do not fit the text")
    bits = np.frombuffer(bytearray().join(pieces), np.uint8)
    rows = np.empty(len(batch.folded.chars) + 1, WORDS.dtype)
    row_bounds = _find_words(bits, bounds, batch.folded.chars, batch.folded.bounds, rows)
    return Rows(rows[: row_bounds[-1]], row_bounds)


@kernel
def _mark_words(rows: Records, row_bounds: I32, texts: I32, byte_bounds: I32) -> U8:
    bits = np.zeros(byte_bounds[-1], np.uint8)
    for text in range(len(texts) - 1):
        base = _CHARACTERS_A_BYTE * byte_bounds[text // 2] + texts[text] - texts[text & ~1]
        for word in rows[row_bounds[text] : row_bounds[text + 1]]:
            first, last = base + word.start, base + word.end - 1
            bits[np.uint64(first >> 2)] |= _BEGINS << 2 * (first & 3)
            bits[np.uint64(last >> 2)] |= _ENDS << 2 * (last & 3)
    return bits


@kernel
def _find_words(bits: U8, byte_bounds: I32, chars: U32, texts: I32, rows: Records) -> I32:
    row_bounds = np.zeros(len(texts), np.int32)
    count = 0
    for text in range(len(texts) - 1):
        base = _CHARACTERS_A_BYTE * byte_bounds[text // 2] + texts[text] - texts[text & ~1]
        own = chars[texts[text] : texts[text + 1]]
        start, state, ended = 0, GOLDEN, False
        for at in range(len(own)):
            marks = bits[np.uint64(base + at >> 2)] >> 2 * (base + at & 3)
            begins = ended | (marks & _BEGINS > 0)
            start = choose(begins, at, start)
            state = extend_hash(choose(begins, GOLDEN, state), own[at])
            # Written at every character, and kept only at a word's last.
            row = rows[np.uint64(count)]
            row.start, row.end, row.hash = start, at + 1, state
            ended = marks & _ENDS > 0
            count += ended
        row_bounds[text + 1] = count
    return row_bounds
