"""From every mention in a batch to each document's list of entities, and its places."""

from itertools import pairwise

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, ENTITY_TYPES
from wenliu.core.text.folding import Folded
from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.core.text.kinds import SPACE, UPPER
from wenliu.native.hash_table import find_or_add, slot_count
from wenliu.native.jit import I32, U8, U32, kernel
from wenliu.native.memory import borrowed, scratch
from wenliu.nlp.addresses.places import find_places
from wenliu.nlp.addresses.toponym_table import ToponymTable, full_names, toponym_table
from wenliu.nlp.segmenter.decoding import as_matrix
from wenliu_services.tagger.wire import END, KIND, START, TEXT, encode_names

_PER, _LOC, _ORG = range(len(ENTITY_TYPES))
# A longer name is usually a list or a model error.
MAX_NAME_LENGTH = 100
# A name's statistics extend the row of its best-spelled mention with that mention's number of
# capitals, the number of mentions, and the number of mentions of each type.
CAPITALS, MENTIONS, VOTES = range(KIND + 1, KIND + 4)


def describe_documents(batch: Batch) -> None:
    mentions, stored = batch[ENTITIES], batch.unfolded.chars
    (message, ends), (places, place_ends) = _describe(
        batch.folded, stored, as_matrix(mentions), mentions.bounds, toponym_table()
    )
    encoded, place_names = message.tobytes(), full_names()[places].tolist()
    for document, (start, end), (first, last) in zip(
        batch.documents, pairwise(ends.tolist()), pairwise(place_ends.tolist()), strict=True
    ):
        document.ClearField("entities")
        document.ClearField("places")
        document.MergeFromString(encoded[start:end])
        if first < last:
            document.places.extend(place_names[first:last])


@kernel
def _describe(
    folded: Folded, stored: U32, mentions: I32, bounds: I32, toponyms: ToponymTable
) -> tuple[tuple[U8, I32], tuple[I32, I32]]:
    folded, mentions, bounds, toponyms = borrowed((folded, mentions, bounds, toponyms))
    names, name_bounds = _distinct_names(folded, mentions, bounds)
    encoded = encode_names(folded, stored, names, name_bounds)
    return encoded, _places(folded, names, name_bounds, toponyms)


@kernel
def _distinct_names(folded: Folded, mentions: I32, bounds: I32) -> tuple[I32, I32]:
    """Each document's distinct names, the most mentioned first, with a majority vote on the type.

    `mentions` and `bounds` are the ENTITIES column, in which document `d` is texts `2 * d` and `2
    * d + 1`. Returns rows of (TEXT, START, END, KIND), and their bounds by document.
    """
    names = np.empty((len(mentions), KIND + 1), np.int32)
    name_bounds = np.zeros(len(bounds) // 2 + 1, np.int32)
    for document in range(len(name_bounds) - 1):
        stats = _count_mentions(folded, mentions, bounds, 2 * document)
        # A counting sort, which keeps the order of first mention among equals.
        offsets = np.zeros(bounds[2 * document + 2] - bounds[2 * document] + 2, np.int32)
        for name in range(len(stats)):
            offsets[stats[name, MENTIONS] - 1] += 1
        for total in range(len(offsets) - 2, -1, -1):
            offsets[total] += offsets[total + 1]
        for name in range(len(stats)):
            row = name_bounds[document] + offsets[stats[name, MENTIONS]]
            offsets[stats[name, MENTIONS]] += 1
            for field in range(KIND + 1):
                names[row, field] = stats[name, field]
            for kind in range(len(ENTITY_TYPES)):
                if stats[name, VOTES + kind] > stats[name, VOTES + names[row, KIND]]:
                    names[row, KIND] = kind
        name_bounds[document + 1] = name_bounds[document] + len(stats)
    return names[: name_bounds[-1]], name_bounds


@kernel
def _count_mentions(folded: Folded, mentions: I32, bounds: I32, title: int) -> I32:
    """Group one document's mentions by the hash of their folded text without spaces.

    `title` is the index of the document's first text. Returns a row of statistics for each name,
    in order of first mention. Names of one character, such as 中 and 美, are too ambiguous and are
    dropped.
    """
    chars, kinds = folded.chars, folded.kinds
    mention_count = bounds[title + 2] - bounds[title]
    stats, count = np.zeros((mention_count, VOTES + len(ENTITY_TYPES)), np.int32), 0
    hashes = scratch(mention_count, np.uint64)
    slots = scratch(slot_count(mention_count), np.uint32)
    slots[:] = 0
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
            name = np.int64(find_or_add(slots, hashes, 0, count, state, state >> np.uint64(32)))
            is_new = name == count
            count += is_new
            # Prefer the spelling with the fewest capitals above zero, so not a headline's.
            if is_new or 0 < capitals < stats[name, CAPITALS]:
                stats[name, TEXT], stats[name, START], stats[name, END] = text, start, end
                stats[name, KIND], stats[name, CAPITALS] = kind, capitals
            stats[name, MENTIONS] += 1
            stats[name, VOTES + kind] += 1
    return stats[:count]


@kernel
def _places(folded: Folded, names: I32, bounds: I32, toponyms: ToponymTable) -> tuple[I32, I32]:
    """Each document's division numbers, and their bounds, from the rows of `_distinct_names`."""
    places, ends = (
        np.empty(toponyms.lineages.shape[1] * len(names), np.int32),
        np.zeros_like(bounds),
    )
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
        found = find_places(toponyms, folded.chars, spans[:count], locations)
        for at in range(len(found)):
            places[ends[document] + at] = found[at]
        ends[document + 1] = ends[document] + len(found)
    return places[: ends[-1]], ends
