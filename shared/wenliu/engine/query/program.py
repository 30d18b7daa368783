"""A query in the form that kernels run: steps on a stack of sets of documents."""

from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I64, U8, U16, Records, inline, kernel

# Each of the first five pushes a set:
# EVERYTHING
# SOME    documents with any of the terms `first` to `last`
# RUN     documents with all of those terms, in which the units `begin` to `end` stand in a row
# NEAR    likewise, but the units are several runs, which at most `slop` other tokens stand among
# PERIOD  documents from the time `first` until `last`
EVERYTHING, SOME, RUN, NEAR, PERIOD, NOT, AND, OR = range(8)
# Flags. With PROVEN, the term after the last is a word that proves the run wherever it occurs.
TITLE, EXACT, PROVEN = 1, 2, 4
STEP_FIELDS = ("op", "flags", "first", "last", "begin", "end", "slop")
STEP = np.dtype([(name, "i8") for name in STEP_FIELDS])
# A packed program is one array, since each array that enters or leaves a kernel costs time. It
# begins with six counts: steps, keys, payloads, units, tokens and runs. Those follow in that order,
# with room for an int64 for each payload and unit.
HEADER = 6


class Program(NamedTuple):
    steps: Records
    keys: I64  # of the terms that score, then of those that steps name
    payloads: U8  # of the terms that score, as they stand in the query
    units: U16


class Reading(NamedTuple):
    """How a query's texts were read: their tokens, and the runs that they were split into."""

    ids: I64
    word_sizes: list[int]
    starts: list[int]
    ends: list[int]
    runs: list[list[int]]  # the number of the text, the first token, past the last, and flags


@kernel
def open_program(packed: I64) -> Program:
    keys = HEADER + packed[0] * len(STEP_FIELDS)
    payloads = keys + packed[1]
    units = payloads + packed[2]
    return Program(
        packed[HEADER:keys].view(STEP),
        packed[keys:payloads],
        packed[payloads:].view(np.uint8)[: packed[2]],
        packed[units:].view(np.uint16)[: packed[3]],
    )


def open_reading(packed: I64) -> Reading:
    runs = len(packed) - 4 * packed[5]
    ids, *others = packed[runs - 4 * packed[4] : runs].reshape(-1, 4).T
    sizes, starts, ends = (column.tolist() for column in others)
    return Reading(ids.copy(), sizes, starts, ends, packed[runs:].reshape(-1, 4).tolist())


@inline
def stack_change(op: int) -> int:
    return 1 if op <= PERIOD else -1 if op >= AND else 0


def narrowed(program: Program, labels: I64) -> Program:
    """Its matches that have one of these labels."""
    first = len(program.keys)
    more = np.zeros(2, STEP)
    more["op"], more["first"], more["last"] = (SOME, AND), first, first + len(labels)
    steps, keys = np.concatenate([program.steps, more]), np.concatenate([program.keys, labels])
    return program._replace(steps=steps, keys=keys)


def join_programs(programs: list[Program]) -> tuple[Program, I64]:
    """All of them end to end, for matching only, and the bounds of each one's steps."""
    steps = np.concatenate([program.steps for program in programs])
    sizes = np.array(
        [(len(p.steps), len(p.keys) - len(p.payloads), len(p.units)) for p in programs]
    )
    before = np.cumsum(sizes, axis=0) - sizes
    scoring = np.array([len(program.payloads) for program in programs])
    key_shifts = np.repeat(before[:, 1] - scoring, sizes[:, 0]) * (steps["op"] != PERIOD)
    unit_shifts = np.repeat(before[:, 2], sizes[:, 0])
    for names, shifts in (("first", "last"), key_shifts), (("begin", "end"), unit_shifts):
        for name in names:
            steps[name] += shifts
    keys = np.concatenate([program.keys[len(program.payloads) :] for program in programs])
    units = np.concatenate([program.units for program in programs])
    return Program(steps, keys, programs[0].payloads[:0], units), np.append(
        before[:, 0], len(steps)
    )
