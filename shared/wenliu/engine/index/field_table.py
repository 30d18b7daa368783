"""Builds and merges a segment's `FieldTable`: its own fields, and the labels that facets count."""

from collections.abc import Sequence

import numpy as np

from wenliu.engine.index.columns import FieldTable
from wenliu.engine.index.field_values import (
    MAJOR,
    MINOR,
    OBJECT,
    SECTION,
    TEXT,
    TYPE_BITS,
    fields_of,
    label_field,
    value_keys,
)
from wenliu.engine.index.labels import COUNTED, Labels
from wenliu.engine.index.metadata import HOLDS_FIELDS, OwnValues
from wenliu.engine.index.terms import KIND_MASK
from wenliu.native.jit import I64, Bools
from wenliu.native.ragged import Ragged
from wenliu.native.rows import distinct_rows, gather_bytes

# An own value is matched whole, but only this much of it is shown in a facet, and sorted by.
MAX_SHOWN_LENGTH = 256
_IS_COUNTED = np.isin(np.arange(KIND_MASK + 1), COUNTED)


def build_field_table(own: OwnValues, labels: Labels) -> FieldTable:
    size = len(labels.bounds) - 1
    _, name_of, text_of, names, texts = own
    text_keys = value_keys(texts)
    if HOLDS_FIELDS in texts:
        text_keys[texts.index(HOLDS_FIELDS), SECTION] = OBJECT
    if max(map(len, texts), default=0) > MAX_SHOWN_LENGTH:
        texts = [t[:MAX_SHOWN_LENGTH] + "…" * (len(t) > MAX_SHOWN_LENGTH) for t in texts]
    counted = np.flatnonzero(_IS_COUNTED[labels.keys & KIND_MASK])
    label_keys, first_label = labels.keys[counted], len(text_of)

    keys = np.zeros((first_label + len(counted), 3), np.int64)
    keys[:first_label] = text_keys.take(text_of, axis=0)
    keys[:first_label, SECTION] += np.array(fields_of(names), np.int64)[name_of]
    keys[first_label:, SECTION] = label_field(0) + ((label_keys & KIND_MASK) << TYPE_BITS) + TEXT
    keys[first_label:, MAJOR] = label_keys
    firsts, ordinals = _dictionary(keys)
    keys, own_firsts = keys.take(firsts, axis=0), firsts[firsts < first_label]
    starts = _section_starts(keys)

    own_shown = _encoded([*map(texts.__getitem__, text_of[own_firsts].tolist())])
    spans = labels.spans[counted[firsts[len(own_firsts) :] - first_label]]
    shown = _concatenated([own_shown, _encoded_spans(labels.text, spans)])
    titles = [names[name_of[at]] if at < first_label else "" for at in firsts[starts[:-1]].tolist()]
    label_owners = np.repeat(np.arange(size), np.diff(labels.bounds))[counted]
    owned = np.sort(np.concatenate([own.owners, label_owners]) << 32 | ordinals)
    bounds = np.searchsorted(owned, np.arange(size + 1) << 32)
    return _table(keys, starts, _encoded(titles), shown, owned, bounds)


def merge_field_tables(tables: Sequence[FieldTable], keep: Sequence[Bools]) -> FieldTable:
    """Values and fields that only deleted documents had are dropped."""
    sizes = np.concatenate([np.diff(table.bounds) for table in tables])
    bases = np.cumsum([0, *(len(table.majors) for table in tables)])
    old = np.concatenate([t.ordinals + base for t, base in zip(tables, bases[:-1], strict=True)])
    kept = np.concatenate(keep)
    old = old[kept.repeat(sizes)]
    used = np.flatnonzero(np.bincount(old))

    sections = np.concatenate([table.sections for table in tables])
    section_sizes = np.concatenate([np.diff(table.section_starts) for table in tables])
    section_of = np.arange(len(sections)).repeat(section_sizes)[used]
    majors = np.concatenate([table.majors for table in tables])[used]
    minors = np.concatenate([table.minors for table in tables])[used]
    keys = np.column_stack([sections[section_of], majors, minors])
    firsts, ordinals = _dictionary(keys)
    renumbered = np.zeros(bases[-1], np.int64)
    renumbered[used] = ordinals
    keys = keys.take(firsts, axis=0)
    starts = _section_starts(keys)
    names = _gather(
        [Ragged(t.names, t.name_bounds) for t in tables], section_of[firsts[starts[:-1]]]
    )
    texts = _gather([Ragged(t.texts, t.text_bounds) for t in tables], used[firsts])
    return _table(keys, starts, names, texts, *Ragged.of(renumbered[old], sizes[kept]))


def _dictionary(keys: I64) -> tuple[I64, I64]:
    """The first row of each distinct key, in the keys' order, and each row's ordinal."""
    firsts, groups = distinct_rows(keys, 3)
    order = np.lexsort(keys.take(firsts, axis=0).T[::-1])
    ordinals = np.empty(len(order), np.int64)
    ordinals[order] = np.arange(len(order))
    return firsts[order], ordinals[groups]


def _section_starts(keys: I64) -> I64:
    return np.flatnonzero(np.diff(keys[:, SECTION], prepend=-1, append=-2))


def _encoded(texts: list[str]) -> Ragged:
    encoded = [*map(str.encode, texts)]
    return Ragged.of_bytes(encoded)


def _encoded_spans(text: str, spans: I64) -> Ragged:
    """These spans of the text's characters in UTF-8, with no Python string for each."""
    encoded = np.frombuffer(bytearray(text + " ", "utf-8"), np.uint8)
    # A character starts at each byte that is not a continuation byte. The space marks the end.
    offsets = np.flatnonzero(encoded & 0xC0 != 0x80)
    return Ragged(*gather_bytes(encoded, offsets[spans[:, 0]], offsets[spans[:, 1]]))


def _concatenated(parts: Sequence[Ragged]) -> Ragged:
    sizes = np.concatenate([np.diff(part.bounds) for part in parts])
    return Ragged.of(np.concatenate([part.items for part in parts]), sizes)


def _gather(parts: Sequence[Ragged], rows: I64) -> Ragged:
    """These rows of the parts' concatenation."""
    items, bounds = _concatenated(parts)
    return Ragged(*gather_bytes(items, bounds[rows], bounds[rows + 1]))


def _table(
    keys: I64, starts: I64, names: Ragged, texts: Ragged, ordinals: I64, bounds: I64
) -> FieldTable:
    sections, majors, minors = keys[starts[:-1], SECTION], keys[:, MAJOR], keys[:, MINOR]
    return FieldTable(
        sections,
        starts,
        names.items,
        names.bounds,
        majors.copy(),
        minors.astype(np.int32),
        texts.items,
        texts.bounds,
        ordinals.astype(np.uint32),
        bounds,
    )
