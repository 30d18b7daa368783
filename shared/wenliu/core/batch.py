"""The unit of work of every stage."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from typing import Any, Self, TypeVar

import numpy as np

from wenliu.core.columns import Column, Rows
from wenliu.core.ids import qualified_id
from wenliu.core.text.folding import Folded
from wenliu.core.text.utf16 import Unfolded, read_utf16, to_utf16
from wenliu.core.writes import text_of
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

Value = TypeVar("Value")


class Batch:
    """Writes of one partition and collection, in order. It may be empty, or hold an id twice.

    Document `d` has two texts: its title is text `2 * d` and its body `2 * d + 1`. Both are empty
    for a delete. A stage reads them from `folded`, `unfolded` or `texts`, as `documents` may lack
    their bodies. It sets what it finds on `documents`, or adds a column.
    """

    def __init__(
        self, writes: Iterable[Write], partition: int = 0, origin: int = 0, start: int = 0
    ) -> None:
        self.writes = list(writes)
        self.documents = [write.document for write in self.writes]
        self.partition = partition
        self.collection = self.documents[0].collection if self.documents else ""
        # The first and last log entry that the batch covers.
        self.start = start
        self.origin = origin
        self._columns: dict[Column, Rows] = {}
        # What stages compute from the whole batch and share, by the function that computes it.
        # Unlike columns, it is not copied by `single`, `joined` or `emptied`.
        self.cache: dict[object, Any] = {}

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """A batch outside the stream, for an RPC or for training."""
        return cls(Write(document=document) for document in documents)

    @cached_property
    def qualified_ids(self) -> list[str]:
        prefix = qualified_id(self.collection, "")
        return [prefix + document.id for document in self.documents]

    @cached_property
    def texts(self) -> list[str]:
        texts = [""] * (2 * len(self.writes))
        texts[::2] = [document.title for document in self.documents]
        texts[1::2] = map(text_of, self.writes)
        return texts

    @cached_property
    def unfolded(self) -> Unfolded:
        texts = [b""] * (2 * len(self.writes))
        texts[::2] = [to_utf16(document.title) for document in self.documents]
        texts[1::2] = [write.wide_text or to_utf16(write.document.text) for write in self.writes]
        return read_utf16(texts)

    @cached_property
    def folded(self) -> Folded:
        return self.unfolded.fold()

    def __getitem__(self, column: Column) -> Rows:
        return self._columns[column]

    def __setitem__(self, column: Column, value: Rows) -> None:
        self._columns[column] = value

    def single(self, index: int) -> Self:
        """One write with its rows. It covers no entry, as the rest of its entry may yet fail."""
        single = type(self)([self.writes[index]], self.partition)
        for column, (rows, bounds) in self._columns.items():
            own = bounds[2 * index : 2 * index + 3]
            single[column] = Rows(rows[own[0] : own[-1]], own - own[0])
        return single

    def joined(self, rest: Sequence[Self]) -> Self:
        """This batch and then the others, which have the same columns."""
        batches = [self, *rest]
        writes = (write for batch in batches for write in batch.writes)
        whole = type(self)(
            writes, self.partition, max(batch.origin for batch in batches), self.start
        )
        for column in self._columns:
            sizes = np.concatenate([[0], *(np.diff(batch[column].bounds) for batch in batches)])
            rows = np.concatenate([batch[column].rows for batch in batches])
            whole[column] = Rows(rows, sizes.cumsum(dtype=np.int32))
        return whole

    def emptied(self) -> Self:
        """It covers the same entries, with none of their writes."""
        empty = type(self)([], self.partition, self.origin, self.start)
        for column in self._columns:
            empty[column] = Rows(np.empty(0, column.dtype), np.zeros(1, np.int32))
        return empty


def cached_on_batch(compute: Callable[[Batch], Value]) -> Callable[[Batch], Value]:
    """Compute once for each batch. `compute` must read nothing that a later stage changes."""

    @wraps(compute)
    def cached(batch: Batch) -> Value:
        if compute not in batch.cache:
            batch.cache[compute] = compute(batch)
        value: Value = batch.cache[compute]
        return value

    return cached
