"""A query in the form that kernels run: steps on a stack of sets of documents."""

from typing import NamedTuple

import numpy as np

from wenliu.index.terms import LONGEST_WORD, count_terms, run_key
from wenliu.index.tokens import BREAK, FORM_MASK, spell
from wenliu.kernels import I64, U8, U16, Records, inline, kernel

# Each of the first five pushes a set:
# EVERYTHING
# SOME    documents with any of the terms `first` to `last`
# RUN     documents with all of those terms, in which the units `begin` to `end` stand in a row
# NEAR    likewise, but the units are several runs, which at most `slop` other tokens stand among
# PERIOD  documents from the time `first` until `last`
EVERYTHING, SOME, RUN, NEAR, PERIOD, NOT, AND, OR = range(8)
# Flags. With PROVEN, the term after the last is a word that proves the run wherever it occurs.
TITLE, EXACT, PROVEN = 1, 2, 4
STEP = np.dtype([(name, "i8") for name in ("op", "flags", "first", "last", "begin", "end", "slop")])

Step = tuple[int, int, int, int, int, int, int]


class Program(NamedTuple):
    steps: Records
    keys: I64  # of the terms that score, then of those that steps name
    payloads: U8  # of the terms that score, as they stand in the query
    units: U16


def step(op: int, first: int = 0, last: int = 0, flags: int = 0, slop: int = 0) -> Step:
    return op, flags, first, last, 0, 0, slop


@inline
def stack_change(op: int) -> int:
    return 1 if op <= PERIOD else -1 if op >= AND else 0


def narrowed(program: Program, labels: I64) -> Program:
    """Its matches that have one of these labels."""
    first = len(program.keys)
    more = np.array([step(SOME, first, first + len(labels)), step(AND)], STEP)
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


@kernel
def link(
    steps: Records, runs: I64, ids: I64, sizes: U8, scored: int, labels: I64
) -> tuple[I64, U8, U16]:
    """Make the steps name terms and units, and return the rest of their Program.

    Until now a RUN or NEAR step names pairs in `runs`, each the bounds of tokens in `ids`. A SOME
    step names `labels`, or with no range, every token that scores: the first `scored`.
    """
    bounds = np.zeros(3, np.int32)
    bounds[2] = scored
    scoring, payloads, _ = count_terms(ids, sizes, bounds, labels[:0], np.zeros(2, np.int64))
    keys = np.empty(len(scoring) + len(labels) + 2 * len(ids), np.int64)
    units = np.empty(4 * len(ids), np.uint16)
    count = spelled = 0
    for key in scoring:
        keys[count] = key
        count += 1
    for at in range(len(steps)):
        step = steps[at]
        first, last, first_key = step["first"], step["last"], count
        if step["op"] == SOME:
            for key in labels[first:last]:
                keys[count] = key
                count += 1
            for token in range(scored if first == last else 0):
                if ids[token] != BREAK:
                    keys[count] = run_key(ids, token, 1)
                    count += 1
        elif step["op"] == RUN or step["op"] == NEAR:
            step["begin"] = spelled
            start = end = 0
            for run in range(first, last):
                start, end = runs[2 * run], runs[2 * run + 1]
                count = _add_needed_terms(keys, count, ids[start:end])
                bounds[1] = end - start
                for unit in spell(ids[start:end], bounds[:2])[0]:
                    units[spelled] = unit
                    spelled += 1
            step["end"] = spelled - 1
            by_stem = not step["flags"] & EXACT or not _has_forms(ids[start:end])
            if step["op"] == RUN and by_stem:
                if end - start <= 2:
                    step["op"] = SOME
                elif end - start <= LONGEST_WORD:
                    step["flags"] |= PROVEN
                    keys[count] = run_key(ids, start, end - start)
        else:
            continue
        step["first"], step["last"] = first_key, count
        count += (step["flags"] & PROVEN) > 0
    return keys[:count], payloads, units[:spelled]


@kernel
def _add_needed_terms(keys: I64, count: int, run: I64) -> int:
    """Its pairs, and any token that is in none."""
    for at in range(len(run)):
        paired = at + 1 < len(run) and run[at + 1] != BREAK
        if run[at] != BREAK and (paired or at == 0 or run[at - 1] == BREAK):
            keys[count] = run_key(run, at, 1 + paired)
            count += 1
    return count


@kernel
def _has_forms(run: I64) -> bool:
    forms = 0
    for token in run:
        forms |= token & FORM_MASK
    return forms != 0
