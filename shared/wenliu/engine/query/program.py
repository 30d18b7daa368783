"""A compiled query: postfix steps for a stack machine whose values are sets of documents."""

from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I64, U8, U16, Records, inline, kernel

# Each of the first six pushes a set:
# MATCH_ALL   every document
# ANY_TERM    documents with any of the terms `first` to `last`
# PHRASE      documents with all of those terms, and with the codes `begin` to `end` in sequence
# NEAR        likewise, but the codes are several phrases, with at most `slop` tokens among them
# FIELD_RANGE documents with a value in the section `flags` whose key is in a range: its major
#             parts are `first` and `last`, and its minor parts the two halves of `slop`
# TIME_RANGE  documents from the time `first` until `last`
MATCH_ALL, ANY_TERM, PHRASE, NEAR, FIELD_RANGE, TIME_RANGE, NOT, AND, OR = range(9)
# Flags. With WORD_TERM, the term at `last` is the phrase as one word: a document that has it needs
# no check in the forward index.
TITLE, EXACT, WORD_TERM = 1, 2, 4
STEP_FIELDS = ("op", "flags", "first", "last", "begin", "end", "slop")
STEP = np.dtype([(name, "i8") for name in STEP_FIELDS])
# A packed program is one array, since each array that enters or leaves a kernel costs time. It
# begins with six counts: steps, keys, payloads, codes, tokens and phrases. Those follow in that
# order, with room for an int64 for each payload and code.
HEADER = 6


class Program(NamedTuple):
    steps: Records
    keys: I64  # of the terms that score, then of those that steps name
    payloads: U8  # of the terms that score, as they stand in the query
    codes: U16  # of the phrases, encoded as in the forward index


class Analysis(NamedTuple):
    """The tokens of a query's texts, and the phrases that they were split into."""

    ids: I64
    word_sizes: list[int]
    starts: list[int]
    ends: list[int]
    phrases: list[list[int]]  # the number of the text, the first token, past the last, and flags


@kernel
def open_program(packed: I64) -> Program:
    keys = HEADER + packed[0] * len(STEP_FIELDS)
    payloads = keys + packed[1]
    codes = payloads + packed[2]
    return Program(
        packed[HEADER:keys].view(STEP),
        packed[keys:payloads],
        packed[payloads:].view(np.uint8)[: packed[2]],
        packed[codes:].view(np.uint16)[: packed[3]],
    )


@kernel
def analysis_rows(packed: I64) -> tuple[I64, I64]:
    """Of each token, its id, word size, start and end. Of each phrase, its row of `Analysis`."""
    phrases = len(packed) - 4 * packed[5]
    tokens = packed[phrases - 4 * packed[4] : phrases]
    return tokens.reshape(-1, 4), packed[phrases:].reshape(-1, 4)


def open_analysis(packed: I64) -> Analysis:
    tokens, phrases = analysis_rows(packed)
    _, sizes, starts, ends = tokens.T.tolist()
    return Analysis(tokens[:, 0].copy(), sizes, starts, ends, phrases.tolist())


@inline
def stack_change(op: int) -> int:
    return 1 if op <= TIME_RANGE else -1 if op >= AND else 0


def join_programs(programs: list[Program]) -> tuple[Program, I64]:
    """Concatenate programs, for matching only. Also returns the bounds of each one's steps."""
    steps = np.concatenate([program.steps for program in programs])
    sizes = np.array(
        [(len(p.steps), len(p.keys) - len(p.payloads), len(p.codes)) for p in programs]
    )
    before = np.cumsum(sizes, axis=0) - sizes
    scoring = np.array([len(program.payloads) for program in programs])
    key_shifts = np.repeat(before[:, 1] - scoring, sizes[:, 0])
    key_shifts[steps["op"] > NEAR] = 0
    code_shifts = np.repeat(before[:, 2], sizes[:, 0])
    for names, shifts in (("first", "last"), key_shifts), (("begin", "end"), code_shifts):
        for name in names:
            steps[name] += shifts
    keys = np.concatenate([program.keys[len(program.payloads) :] for program in programs])
    codes = np.concatenate([program.codes for program in programs])
    return Program(steps, keys, programs[0].payloads[:0], codes), np.append(
        before[:, 0], len(steps)
    )
