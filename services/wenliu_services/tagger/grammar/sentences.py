"""The sentences of a batch, and which of them a grammar could match at all."""

from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS, Rows
from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import HAN, UPPER
from wenliu.native.jit import I32, U8, U32, U64, Bools, Records, kernel
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.segmenter.phrases import CONTINUES, extend_phrase
from wenliu_services.tagger.grammar.network import Network

# A longer sentence is parsed in pieces.
MAX_SENTENCE_WORDS = 200
# A capitalised word this short, before a full stop, may be one such as Mr or Corp.
ABBREVIATION_LENGTH = 4
# A grammar whose rules nest more deeply than this is taken to match.
_SWEEPS = 8


class Sentences(NamedTuple):
    """Words are counted through the whole batch, and so are their characters."""

    starts: I32
    ends: I32
    bounds: I32  # sentence `s` has the words from `bounds[s]` to `bounds[s + 1]`
    names: I32  # a row for each mention: its first word, the word after it, and its type


def sentences_of(batch: Batch) -> Sentences:
    folded = batch.folded

    def through_batch(column: Rows) -> tuple[I32, I32]:
        shifts = np.repeat(folded.bounds[:-1], np.diff(column.bounds))
        return column.rows["start"] + shifts, column.rows["end"] + shifts

    starts, ends = through_batch(batch[WORDS])
    name_starts, name_ends = through_batch(batch[ENTITIES])
    spans = ends.searchsorted(name_starts, "right"), starts.searchsorted(name_ends)
    names = np.column_stack([*spans, batch[ENTITIES].rows["type"]]).astype(np.int32)
    bounds = _split(folded.chars, folded.kinds, starts, ends, batch[WORDS].bounds)
    return Sentences(starts, ends, bounds, names)


@kernel
def _split(chars: U32, kinds: U8, starts: I32, ends: I32, texts: I32) -> I32:
    """What stands within quotation marks stays together, as far as the end of its paragraph."""
    bounds, count = np.zeros(len(starts) + 1, np.int32), 0
    for text in range(len(texts) - 1):
        quoted = False
        for word in range(texts[text], texts[text + 1]):
            char, last = chars[starts[word]], word + 1 == texts[text + 1]
            if char == 0x201C or char == 0x300C:  # “ and 「
                quoted = True
            elif char == 0x201D or char == 0x300D or char == 0x22:  # ”, 」 and "
                quoted = char == 0x22 and not quoted
            stops = char == 0x3002 or char == 0x21 or char == 0x3F  # 。, ! and ?
            if not last and starts[word + 1] > ends[word]:
                end, following = ends[word], starts[word + 1]
                if char == 0x2E and word > 0 and kinds[following] >= UPPER:
                    short = ends[word - 1] - starts[word - 1] <= ABBREVIATION_LENGTH
                    stops = not (short and kinds[starts[word - 1]] == UPPER)
                # English may be wrapped at any word, so there a paragraph needs a wider gap.
                if following - end > 2 or kinds[following] == HAN or chars[end] == chars[end + 1]:
                    for at in range(end, following):
                        last |= chars[at] == 0x0A
            quoted &= not last
            if last or (stops and not quoted) or word + 1 - bounds[count] == MAX_SENTENCE_WORDS:
                count += 1
                bounds[count] = word + 1
    return bounds[: count + 1]


@kernel
def find_phrases(table: U64, chars: U32, sentences: Sentences) -> I32:
    """A row for every match within a sentence: its first word, the word after it, and its value."""
    starts, ends, bounds = sentences.starts, sentences.ends, sentences.bounds
    found = []
    for sentence in range(len(bounds) - 1):
        for first in range(bounds[sentence], bounds[sentence + 1]):
            state = GOLDEN
            for at in range(first, bounds[sentence + 1]):
                spaced = at > first and starts[at] > ends[at - 1]
                state = extend_phrase(state, chars, starts[at], ends[at], spaced)
                entry = look_up(table, state)
                if entry > CONTINUES:
                    found.append((first, at + 1, entry >> 1))
                if not entry & CONTINUES:
                    break
    rows = np.empty((len(found), 3), np.int32)
    for row, (first, end, value) in enumerate(found):
        rows[row, 0], rows[row, 1], rows[row, 2] = first, end, value
    return rows


@kernel
def could_match(network: Network, goals: I32, needs: I32, present: I32, owned: Records) -> Bools:
    """Whether a goal could be made of what each sentence holds, in any order.

    `needs` gives the base of each terminal, and -1 for other states. Sentence `s` holds base 0, and
    those from `present[owned[s]]` to `present[owned[s + 1]]`.
    """
    arcs, owners, finals = network.arcs, network.owners, network.finals
    possible = np.zeros(len(owned) - 1, np.bool_)
    held_by = np.full(needs.max() + 2, -1)  # by base, the last sentence that held it
    made, reached = np.empty(len(owners), np.bool_), np.empty(len(owners), np.bool_)
    for sentence in range(len(possible)):
        held_by[0] = sentence
        for base in present[owned[sentence] : owned[sentence + 1]]:
            if base < len(held_by) - 1:
                held_by[base] = sentence
        for state in range(len(owners)):
            made[state] = held_by[needs[state]] == sentence
            reached[state] = owners[state] == state
        grew = True
        for _ in range(_SWEEPS):
            grew = False
            for arc in arcs:
                if made[arc.symbol] and reached[arc.source] and not reached[arc.target]:
                    reached[arc.target] = grew = True
                    made[owners[arc.target]] |= finals[arc.target] > -np.inf
            if not grew:
                break
        for goal in goals:
            possible[sentence] |= grew or made[goal]
    return possible
