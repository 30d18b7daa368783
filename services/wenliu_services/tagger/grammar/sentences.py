"""The sentences of a batch, and which of them a grammar could match at all."""

from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import ENTITIES, WORDS, Rows
from wenliu.core.text.hashing import GOLDEN
from wenliu.core.text.kinds import HAN, UPPER
from wenliu.native.jit import I32, U8, U32, U64, Bools, Records, kernel
from wenliu.native.perfect_hash import look_up
from wenliu.nlp.segmenter.phrases import IS_PREFIX, extend_phrase
from wenliu_services.tagger.grammar.network import Network

# A longer sentence is parsed in pieces.
MAX_SENTENCE_WORDS = 200
# A capitalised word this short, before a full stop, may be one such as Mr or Corp.
ABBREVIATION_LENGTH = 4
# A grammar whose rules nest more deeply than this is taken to match.
_MAX_PASSES = 8


class Sentences(NamedTuple):
    """Word and character indices are relative to the whole batch."""

    starts: I32
    ends: I32
    bounds: I32  # sentence `s` has the words from `bounds[s]` to `bounds[s + 1]`
    names: I32  # a row for each mention: its first word, the word after it, and its type


def sentences_of(batch: Batch) -> Sentences:
    folded = batch.folded

    def batch_offsets(column: Rows) -> tuple[I32, I32]:
        shifts = np.repeat(folded.bounds[:-1], np.diff(column.bounds))
        return column.rows["start"] + shifts, column.rows["end"] + shifts

    starts, ends = batch_offsets(batch[WORDS])
    name_starts, name_ends = batch_offsets(batch[ENTITIES])
    spans = ends.searchsorted(name_starts, "right"), starts.searchsorted(name_ends)
    names = np.column_stack([*spans, batch[ENTITIES].rows["type"]]).astype(np.int32)
    bounds = _split(folded.chars, folded.kinds, starts, ends, batch[WORDS].bounds)
    return Sentences(starts, ends, bounds, names)


@kernel
def _split(chars: U32, kinds: U8, starts: I32, ends: I32, texts: I32) -> I32:
    """Rule-based sentence splitting. Returns the word index of each sentence boundary.

    `starts` and `ends` index `chars` and `kinds`, and text `t` has the words from `texts[t]` to
    `texts[t + 1]`. A quotation is not split, except at the end of a paragraph.
    """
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
                if entry > IS_PREFIX:
                    found.append((first, at + 1, entry >> 1))
                if not entry & IS_PREFIX:
                    break
    rows = np.empty((len(found), 3), np.int32)
    for row, (first, end, value) in enumerate(found):
        rows[row, 0], rows[row, 1], rows[row, 2] = first, end, value
    return rows


@kernel
def could_match(
    network: Network, goals: I32, required_base: I32, present: I32, present_bounds: Records
) -> Bools:
    """A prefilter: whether each sentence's terminals could derive a goal, ignoring their order.

    It is a fixed-point iteration over the arcs, and a sentence passes if that does not converge.
    `required_base` gives each terminal's base, and -1 for other states. Sentence `s` has base 0,
    and `present[present_bounds[s]:present_bounds[s + 1]]`.
    """
    arcs, owners, finals = network.arcs, network.owners, network.finals
    possible = np.zeros(len(present_bounds) - 1, np.bool_)
    last_seen = np.full(required_base.max() + 2, -1)  # by base, the last sentence that held it
    derivable, reached = np.empty(len(owners), np.bool_), np.empty(len(owners), np.bool_)
    for sentence in range(len(possible)):
        last_seen[0] = sentence
        for base in present[present_bounds[sentence] : present_bounds[sentence + 1]]:
            if base < len(last_seen) - 1:
                last_seen[base] = sentence
        for state in range(len(owners)):
            derivable[state] = last_seen[required_base[state]] == sentence
            reached[state] = owners[state] == state
        changed = True
        for _ in range(_MAX_PASSES):
            changed = False
            for arc in arcs:
                if derivable[arc.symbol] and reached[arc.source] and not reached[arc.target]:
                    reached[arc.target] = changed = True
                    derivable[owners[arc.target]] |= finals[arc.target] > -np.inf
            if not changed:
                break
        for goal in goals:
            possible[sentence] |= changed or derivable[goal]
    return possible
