"""The unit of work of every stage."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np

from wenliu.stream.columns import Column, Rows
from wenliu.text.folding import Folded, fold
from wenliu.v1 import batch_pb2
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document


class Batch:
    """Writes of one partition, in order. It may be empty, and may hold an id more than once.

    Document `d` has two texts: its title is text `2 * d` and its body `2 * d + 1`. Both are empty
    for a delete. A stage sets what it finds on `documents`, or adds a column.
    """

    def __init__(self, writes: Iterable[Write], partition: int = 0, origin: int = 0) -> None:
        self.writes = list(writes)
        self.documents = [write.document for write in self.writes]
        self.partition = partition
        self.origin = origin
        self._columns: dict[str, Rows] = {}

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
        rows, bounds = self._columns[column.name]
        return Rows(rows.view(column.dtype), bounds)

    def __setitem__(self, column: Column, value: Rows) -> None:
        self._columns[column.name] = value

    def encode(self) -> bytes:
        message = batch_pb2.Batch(origin=self.origin, writes=self.writes)
        for name, (rows, bounds) in self._columns.items():
            message.columns[name].rows = rows.tobytes()
            message.columns[name].bounds = bounds.tobytes()
        return message.SerializeToString()
