"""From every mention in a batch to each document's list of entities, and its places."""

from itertools import pairwise

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, ENTITY_CHARS, ENTITY_LABELS, ENTITY_TYPES, Rows
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import SPACE, UPPER
from wenliu.native.jit import I32, U8, U32, kernel
from wenliu.native.memory import borrowed, scratch
from wenliu.nlp.addresses.atlas import Atlas, atlas, full_names
from wenliu.nlp.addresses.places import find_places
from wenliu.nlp.segmenter.cutting import as_matrix
from wenliu_services.tagger.wire import END, KIND, START, TEXT, encode_names

_PER, _LOC, _ORG = range(len(ENTITY_TYPES))
# Longer than this, a name is a list or a slip of the model.
MAX_NAME_LENGTH = 100
# A name's tally starts as its row does, with the mention that spells it best. Then come that one's
# capitals, the number of its mentions, and of those of each type.
CAPITALS, MENTIONS, VOTES = range(KIND + 1, KIND + 4)


def describe_documents(batch: Batch) -> None:
    mentions, stored = batch[ENTITIES], batch.unfolded.chars
    (names, bounds), (message, ends, chars, char_bounds), (places, place_ends) = _describe(
        batch.folded, stored, as_matrix(mentions), mentions.bounds, atlas()
    )
    labels = np.empty(len(names), ENTITY_LABELS.dtype)
    labels["length"], labels["type"] = np.diff(char_bounds), names[:, KIND]
    batch[ENTITY_LABELS] = Rows.by_document(labels, bounds)
    batch[ENTITY_CHARS] = Rows.by_document(chars, char_bounds[bounds])
    encoded, spelled = message.tobytes(), full_names()[places].tolist()
    for document, (start, end), (first, last) in zip(
        batch.documents, pairwise(ends.tolist()), pairwise(place_ends.tolist()), strict=True
    ):
        document.ClearField("entities")
        document.ClearField("places")
        document.MergeFromString(encoded[start:end])
        if first < last:
            document.places.extend(spelled[first:last])


@kernel
def _describe(
    folded: Folded, stored: U32, mentions: I32, bounds: I32, atlas: Atlas
) -> tuple[tuple[I32, I32], tuple[U8, I32, U32, I32], tuple[I32, I32]]:
    folded, mentions, bounds, atlas = borrowed((folded, mentions, bounds, atlas))
    names, name_bounds = _distinct_names(folded, mentions, bounds)
    encoded = encode_names(folded, stored, names, name_bounds)
    return (names, name_bounds), encoded, _places(folded, names, name_bounds, atlas)


@kernel
def _distinct_names(folded: Folded, mentions: I32, bounds: I32) -> tuple[I32, I32]:
    """Each document's names, the most mentioned first, with the type that most mentions have."""
    names = np.empty((len(mentions), KIND + 1), np.int32)
    name_bounds = np.zeros(len(bounds) // 2 + 1, np.int32)
    for document in range(len(name_bounds) - 1):
        tallies = _tally(folded, mentions, bounds, 2 * document)
        # A counting sort, which keeps the order of first mention among equals.
        places = np.zeros(bounds[2 * document + 2] - bounds[2 * document] + 2, np.int32)
        for name in range(len(tallies)):
            places[tallies[name, MENTIONS] - 1] += 1
        for total in range(len(places) - 2, -1, -1):
            places[total] += places[total + 1]
        for name in range(len(tallies)):
            row = name_bounds[document] + places[tallies[name, MENTIONS]]
            places[tallies[name, MENTIONS]] += 1
            for field in range(KIND + 1):
                names[row, field] = tallies[name, field]
            for kind in range(len(ENTITY_TYPES)):
                if tallies[name, VOTES + kind] > tallies[name, VOTES + names[row, KIND]]:
                    names[row, KIND] = kind
        name_bounds[document + 1] = name_bounds[document] + len(tallies)
    return names[: name_bounds[-1]], name_bounds


@kernel
def _tally(folded: Folded, mentions: I32, bounds: I32, title: int) -> I32:
    """Names of one character, such as 中 and 美, say too little alone, and are left out."""
    chars, kinds = folded.chars, folded.kinds
    most = bounds[title + 2] - bounds[title]
    tallies, count = np.zeros((most, VOTES + len(ENTITY_TYPES)), np.int32), 0
    hashes, slots = scratch(most, np.uint64), scratch(4 * most, np.int32)
    slots[:] = -1
    for text in range(title, title + 2):
        first = folded.bounds[text]
        for mention in range(bounds[text], bounds[text + 1]):
            start, end, kind = mentions[mention, 0], mentions[mention, 1], mentions[mention, 2]
            if not 1 < end - start <= MAX_NAME_LENGTH:
                continue
            state, capitals = GOLDEN, 0
            for at in range(first + start, first + end):
                capitals += kinds[at] == UPPER
                if kinds[at] != SPACE:
                    state = extend_hash(state, chars[at])
            slot = int(np.int64(np.uint32(state))) * len(slots) >> 32
            while slots[slot] >= 0 and hashes[slots[slot]] != state:
                slot = slot + 1 if slot + 1 < len(slots) else 0
            is_new = slots[slot] < 0
            if is_new:
                slots[slot], hashes[count] = count, state
                count += 1
            name = slots[slot]
            # A headline's capitals give way to the body's spelling.
            if is_new or 0 < capitals < tallies[name, CAPITALS]:
                tallies[name, TEXT], tallies[name, START], tallies[name, END] = text, start, end
                tallies[name, KIND], tallies[name, CAPITALS] = kind, capitals
            tallies[name, MENTIONS] += 1
            tallies[name, VOTES + kind] += 1
    return tallies[:count]


@kernel
def _places(folded: Folded, names: I32, bounds: I32, atlas: Atlas) -> tuple[I32, I32]:
    places, ends = np.empty(atlas.lineages.shape[1] * len(names), np.int32), np.zeros_like(bounds)
    spans = np.empty((len(names) + 1, 2), np.int32)
    for document in range(len(bounds) - 1):
        count = locations = 0
        for kind in (_LOC, _ORG):
            for name in range(bounds[document], bounds[document + 1]):
                first = folded.bounds[names[name, TEXT]]
                spans[count, 0] = first + names[name, START]
                spans[count, 1] = first + names[name, END]
                count += names[name, KIND] == kind
            locations = count if kind == _LOC else locations
        found = find_places(atlas, folded.chars, spans[:count], locations)
        for at in range(len(found)):
            places[ends[document] + at] = found[at]
        ends[document + 1] = ends[document] + len(found)
    return places[: ends[-1]], ends
