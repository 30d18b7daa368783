"""The unit of work of every stage."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from google.protobuf.message import DecodeError

from wenliu.errors import InvalidInput
from wenliu.stream.columns import COLUMNS, Column, Rows, fits
from wenliu.text.folding import Folded, fold
from wenliu.v1 import batch_pb2
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document


class Batch:
    """Writes of one partition, in order. It may be empty, and may hold an id more than once.

    Document `d` has two texts: its title is text `2 * d` and its body `2 * d + 1`. Both are empty
    for a delete. A stage sets what it finds on `documents`, or adds a column.
    """

    def __init__(
        self, writes: Iterable[Write], partition: int = 0, origin: int = 0, start: int = 0
    ) -> None:
        self.writes = list(writes)
        self.documents = [write.document for write in self.writes]
        self.partition = partition
        # It covers the entries of `documents` from `start` to `origin`.
        self.start = start
        self.origin = origin
        self._columns: dict[Column, Rows] = {}

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """A batch outside the stream, for an RPC or for training."""
        return cls(Write(document=document) for document in documents)

    @cached_property
    def texts(self) -> list[str]:
        return [text for document in self.documents for text in (document.title, document.text)]

    @cached_property
    def folded(self) -> Folded:
        return fold(self.texts)

    def __getitem__(self, column: Column) -> Rows:
        return self._columns[column]

    def __setitem__(self, column: Column, value: Rows) -> None:
        self._columns[column] = value

    def single(self, place: int) -> "Batch":
        """One write with its rows. It covers no entry, as the rest of its entry may yet fail."""
        part = Batch([self.writes[place]], self.partition)
        for column, (rows, bounds) in self._columns.items():
            own = bounds[2 * place : 2 * place + 3]
            part[column] = Rows(rows[own[0] : own[-1]], own - own[0])
        return part

    def joined(self, rest: Sequence["Batch"]) -> "Batch":
        """This batch and then the others, which have the same columns."""
        parts = [self, *rest]
        writes = (write for part in parts for write in part.writes)
        whole = Batch(writes, self.partition, max(part.origin for part in parts), self.start)
        for column in self._columns:
            sizes = np.concatenate([[0], *(np.diff(part[column].bounds) for part in parts)])
            rows = np.concatenate([part[column].rows for part in parts])
            whole[column] = Rows(rows, sizes.cumsum(dtype=np.int32))
        return whole

    def emptied(self) -> "Batch":
        """It covers the same entries, with none of their writes."""
        empty = Batch([], self.partition, self.origin, self.start)
        for column in self._columns:
            empty[column] = Rows(np.empty(0, column.dtype), np.zeros(1, np.int32))
        return empty

    def encode(self) -> bytes:
        message = batch_pb2.Batch(writes=self.writes, start=self.start, origin=self.origin)
        for column, (rows, bounds) in self._columns.items():
            message.columns[column.name].rows = rows.tobytes()
            message.columns[column.name].bounds = bounds.tobytes()
        return message.SerializeToString()

    @classmethod
    def decode(cls, payload: bytes, partition: int) -> Self:
        """Raises `InvalidInput` for anything that `encode` could not have written."""
        try:
            message = batch_pb2.Batch.FromString(payload)
            batch = cls(message.writes, partition, message.origin, message.start)
            for name, packed in message.columns.items():
                column = COLUMNS[name]
                # Copies: to Numba a read-only array is another type, with a compilation of its own.
                rows = np.frombuffer(bytearray(packed.rows), column.dtype)
                batch[column] = Rows(rows, np.frombuffer(bytearray(packed.bounds), np.int32))
                if not fits(batch[column], batch.folded.bounds):
                    raise ValueError(f"the column {name} does not fit its texts")
        except (DecodeError, KeyError, ValueError) as error:
            raise InvalidInput(f"not a batch: {error}") from error
        return batch
