"""From every mention in a batch to each document's list of entities, and its places."""

from itertools import islice

import numpy as np

from wenliu.addresses.places import resolve_places
from wenliu.kernels import I32, kernel
from wenliu.segmenting.cutting import as_matrix
from wenliu.stream.batch import Batch
from wenliu.stream.columns import ENTITIES, ENTITY_TYPES
from wenliu.text.folding import Folded, as_text, stored_span
from wenliu.text.hashing import GOLDEN, extend_hash
from wenliu.text.kinds import SPACE, UPPER

_PER, _LOC, _ORG = range(len(ENTITY_TYPES))
# Longer than this, a name is a list or a slip of the model.
MAX_NAME_LENGTH = 100
# What is tallied for each name: the mention that spells it best, that one's text and capitals, and
# then its mentions of each type.
MENTION, TEXT, CAPITALS, VOTES = range(4)


def describe_documents(batch: Batch) -> None:
    mentions = batch[ENTITIES]
    names, bounds = _distinct_names(batch.folded, as_matrix(mentions), mentions.bounds)
    rows = zip(*names.T.tolist(), strict=True)
    texts, folded = batch.texts, as_text(batch.folded.chars)
    for document, count in zip(batch.documents, np.diff(bounds).tolist(), strict=True):
        entities = document.entities
        del entities[:]
        typed: tuple[list[str], ...] = ([], [], [])
        for text, start, end, folded_start, folded_end, kind, spaced in islice(rows, count):
            name, entity = texts[text][start:end], entities.add()
            entity.text, entity.type = (
                " ".join(name.split()) if spaced else name,
                ENTITY_TYPES[kind],
            )
            typed[kind].append(folded[folded_start:folded_end])
        document.places[:] = resolve_places(typed[_LOC], typed[_ORG])


@kernel
def _distinct_names(folded: Folded, mentions: I32, bounds: I32) -> tuple[I32, I32]:
    """Each document's names, the most mentioned first, with the type that most mentions have.

    A row is a text, a stored span in it, a span of all folded characters, a type, and whether there
    is white space inside. Names of one character, such as 中 and 美, say too little alone.
    """
    names, name_bounds = (
        np.empty((len(mentions), 7), np.int32),
        np.zeros(len(bounds) // 2 + 1, np.int32),
    )
    for document in range(len(name_bounds) - 1):
        tallies = _tally(folded, mentions, bounds, 2 * document)
        # A counting sort, which keeps the order of first mention among equals.
        totals = np.zeros(len(tallies), np.int32)
        places = np.zeros(bounds[2 * document + 2] - bounds[2 * document] + 2, np.int32)
        for name in range(len(tallies)):
            totals[name] = (
                tallies[name, VOTES + _PER]
                + tallies[name, VOTES + _LOC]
                + tallies[name, VOTES + _ORG]
            )
            places[totals[name] - 1] += 1
        for total in range(len(places) - 2, -1, -1):
            places[total] += places[total + 1]
        for name in range(len(tallies)):
            row = names[name_bounds[document] + places[totals[name]]]
            places[totals[name]] += 1
            text, mention = tallies[name, TEXT], mentions[tallies[name, MENTION]]
            first, end = folded.bounds[text], folded.bounds[text + 1]
            row[0], row[3], row[4] = text, first + mention[0], first + mention[1]
            row[1], row[2] = stored_span(
                folded.sources[first:end], folded.lengths[text], mention[0], mention[1]
            )
            row[5], row[6] = mention[2], False
            for kind in range(len(ENTITY_TYPES)):
                if tallies[name, VOTES + kind] > tallies[name, VOTES + row[5]]:
                    row[5] = kind
            for at in range(row[3], row[4]):
                row[6] |= folded.kinds[at] == SPACE
        name_bounds[document + 1] = name_bounds[document] + len(tallies)
    return names[: name_bounds[-1]], name_bounds


@kernel
def _tally(folded: Folded, mentions: I32, bounds: I32, title: int) -> I32:
    chars, kinds = folded.chars, folded.kinds
    most = bounds[title + 2] - bounds[title]
    tallies, count = np.zeros((most, VOTES + len(ENTITY_TYPES)), np.int32), 0
    hashes, slots = np.empty(most, np.uint64), np.full(2 * most + 1, -1, np.int32)
    for text in range(title, title + 2):
        for mention in range(bounds[text], bounds[text + 1]):
            start, end = (
                folded.bounds[text] + mentions[mention, 0],
                folded.bounds[text] + mentions[mention, 1],
            )
            if not 1 < end - start <= MAX_NAME_LENGTH:
                continue
            state, capitals = GOLDEN, 0
            for at in range(start, end):
                capitals += kinds[at] == UPPER
                if kinds[at] != SPACE:
                    state = extend_hash(state, chars[at])
            slot = int(np.int64(state % np.uint64(len(slots))))
            while slots[slot] >= 0 and hashes[slots[slot]] != state:
                slot = (slot + 1) % len(slots)
            is_new = slots[slot] < 0
            if is_new:
                slots[slot], hashes[count] = count, state
                count += 1
            name = slots[slot]
            # A headline's capitals give way to the body's spelling.
            if is_new or 0 < capitals < tallies[name, CAPITALS]:
                tallies[name, MENTION], tallies[name, TEXT] = mention, text
                tallies[name, CAPITALS] = capitals
            tallies[name, VOTES + mentions[mention, 2]] += 1
    return tallies[:count]
