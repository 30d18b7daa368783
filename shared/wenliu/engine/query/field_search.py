"""The fields of a snapshot: which there are, the text of their values, and sorting by one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.engine.index.field_values import FIRST_LABEL_FIELD, TYPE_MASK, TYPE_NAMES, field_of
from wenliu.engine.query import field_sorting as sorting
from wenliu.engine.query.field_counts import Matches, count_sections, find_values
from wenliu.engine.query.field_reader import FieldReader
from wenliu.native.deadlines import needs_thread
from wenliu.native.jit import I64, Records
from wenliu.v1.search_pb2 import ListFieldsResponse

_REMEMBERED_NAMES = 100


class FieldSearch:
    def __init__(self, table: I64, readers: Sequence[FieldReader]) -> None:
        self._table, self._readers = table, readers
        self._present: dict[str, bool] = {}
        self._ranked: set[int] = set()

    def has(self, name: str) -> bool:
        """Deleted documents count, until they are merged away."""
        if (present := self._present.get(name)) is None:
            present = self._name(field_of(name)) is not None
            if len(self._present) < _REMEMBERED_NAMES:
                self._present[name] = present
        return present

    def listing(self, limit: int, names: Sequence[str]) -> ListFieldsResponse:
        """The most frequent own fields of live documents, and those of `names` that they have."""
        rows = count_sections(self._table)
        rows = rows[(rows[:, 0] < FIRST_LABEL_FIELD) & (rows[:, 1] > 0)]
        totals = rows[rows[:, 0] & TYPE_MASK == TYPE_MASK]
        fields = totals[np.lexsort((totals[:, 0], -totals[:, 1]))[:limit], 0] - TYPE_MASK
        listed = rows[np.isin(rows[:, 0] & ~TYPE_MASK, [*fields, *map(field_of, names)])]
        response, summaries = ListFieldsResponse(more=len(totals) > limit), {}
        for section, count in listed.tolist():
            field, kind = section & ~TYPE_MASK, section & TYPE_MASK
            if field not in summaries:
                summaries[field] = response.fields.add(name=self._name(field))
            if kind == TYPE_MASK:
                summaries[field].count = count
            else:
                summaries[field].types[TYPE_NAMES[kind]] += count
        return response

    def texts(self, keys: I64) -> list[str]:
        """Each value as some document wrote it, or empty if none here has it."""
        if not self._readers:
            return [""] * len(keys)
        found = find_values(self._table, keys)
        segments = (found >= 0).argmax(axis=0).tolist()
        places = [(segment, found.item(segment, key)) for key, segment in enumerate(segments)]
        return [self._readers[segment].text(at) if at >= 0 else "" for segment, at in places]

    def top(
        self,
        matches: Matches,
        ordering: sorting.Ordering,
        depth: int,
        collapse: bool,
        excluded: bytes,
    ) -> tuple[Records, list[bytes]]:
        """The first `depth` matches as candidates, and their sort keys."""
        if ordering.field not in self._ranked:
            needs_thread()
            for reader in self._readers:
                reader.rank(ordering.field)
            if self._name(ordering.field) is not None:
                self._ranked.add(ordering.field)
        found = sorting.top_by_field(self._table, *matches, *ordering, depth, collapse, excluded)
        rows, bounds, values = found
        ordinals, is_text, majors, minors = values.T
        identities, groups, descending = rows["identity"], rows["group"], ordering.descending
        segments = rows["segment"]

        def keyed(in_order: Iterable[int]) -> Iterator[sorting.Sorted]:
            for row in in_order:
                ordinal, texted, major, minor = values[row].tolist()
                if texted:
                    text = self._readers[segments.item(row)].text(ordinal)
                    folded = (
                        text.lower() if text.isascii() and text.isprintable() else fold_text(text)
                    )
                    key = sorting.text_key(folded, descending)
                else:
                    key = sorting.number_key(major, minor, descending) if ordinal >= 0 else b""
                key = sorting.with_identity(key, identities.item(row))
                yield sorting.Sorted(key, groups.item(row), row)

        # Numbers compare across segments, so they make one list. Text makes one for each segment.
        flip = -1 if descending else 0
        order = np.lexsort((identities, minors ^ flip, majors ^ flip, ordinals < 0))
        if not len(texts := is_text.nonzero()[0]):
            lists = [order.tolist()]
        else:
            lists = [order[is_text[order] == 0].tolist()]
            spans, listed = pairwise(texts.searchsorted(bounds).tolist()), texts.tolist()
            lists += (listed[first:end] for first, end in spans if first < end)
        top = sorting.merge_sorted(map(keyed, lists), depth)
        return rows.take([one.row for one in top]), [one.key for one in top]

    def _name(self, field: int) -> str | None:
        names = (reader.name(field) for reader in self._readers)
        return next((name for name in names if name is not None), None)
