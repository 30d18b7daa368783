"""Ranks an expanded query: exact matches first, then completed ones, then corrected ones."""

from collections import defaultdict
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np

from wenliu.engine.index.terms import run_key
from wenliu.engine.query.codegen import COMPLETED, CORRECTED, SCORING
from wenliu.engine.query.collector import BY_SCORE, CANDIDATE, SPAM_SCORE, merge_top
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.program import ANY_TERM, NEAR, open_program
from wenliu.engine.query.ranking import Ranked
from wenliu.engine.query.scoring import FIRST_TERM
from wenliu.engine.query.snapshot import Snapshot

# More than any score, and spam still comes last.
TIER_GAP = SPAM_SCORE / 10


def rank_in_tiers(
    snapshot: Snapshot,
    query: Query,
    depth: int,
    order: int,
    total: bool,
    statistics: bytes,
    **options: Any,
) -> Ranked:
    """`Snapshot.rank`, with each better tier's values raised above the next one's."""
    if not query.rewrite:
        return snapshot.rank(query, depth, order, total=total, statistics=statistics, **options)
    options["statistics"] = _blended(query, statistics or snapshot.term_statistics(query))
    tiers = _better_tiers(query) if order == BY_SCORE and depth else []
    top = np.zeros(0, CANDIDATE)
    for number, tier in enumerate([*tiers, query]):
        is_full = len(top) == depth and (not depth or top["value"][-1] > 0)
        if tier is query or not is_full:
            counting = total and tier is query
            packed, count, used = snapshot.rank(
                tier, 0 if is_full else depth, order, total=counting, **options
            )
            rows = np.frombuffer(bytearray(packed), CANDIDATE)
            for name in "value", "final":
                rows[name] += TIER_GAP * (len(tiers) - number)
            top = merge_top(np.concatenate([top, rows]), depth, False) if len(top) else rows
    return top.tobytes(), max(count, len(top)), used


@lru_cache(64)
def _better_tiers(query: Query) -> list[Query]:
    """The query without its completions and corrections, then without only its corrections.

    They keep its scoring terms, so one set of statistics serves all.
    """
    # Only steps on terms and phrases have these flags.
    flags = query.program.steps["flags"] * (query.program.steps["op"] <= NEAR)
    present = int(np.bitwise_or.reduce(flags))
    tiers = []
    for needed, left_out in (COMPLETED, COMPLETED | CORRECTED), (CORRECTED, CORRECTED):
        if present & needed:
            packed = np.frombuffer(bytearray(query.packed), np.int64)
            steps, keys, _, _ = open_program(packed)
            emptied = flags & left_out > 0
            for first, last in steps[emptied][["first", "last"]].tolist():
                # The same key again is found in the processor's cache.
                keys[first:last] = 0
            steps["op"][emptied], steps["last"][emptied] = ANY_TERM, steps["first"][emptied]
            tiers.append(copy(query))
            tiers[-1].packed = packed.tobytes()
    return tiers


def _blended(query: Query, statistics: bytes) -> bytes:
    """Make each alternative as common as the commonest, so that a rare one does not outrank it."""
    counts = np.frombuffer(statistics, np.int64).tolist()
    if len(counts) != FIRST_TERM + len(query.program.payloads):
        return statistics
    blended = list(counts)
    for alternatives in _choices(query):
        most = max(min(counts[term] for term in required) for required, _ in alternatives)
        for _, terms in alternatives:
            for term in terms:
                blended[term] = counts[term] and max(blended[term], most)
    return np.array(blended, np.int64).tobytes()


@lru_cache(64)
def _choices(query: Query) -> list[list[tuple[list[int], list[int]]]]:
    """For each alternative of each choice, the statistics of its pairs, and of all its terms."""
    ids, spans = query.analysis.ids, dict[int, tuple[int, int]]()
    scoring = query.program.keys[: len(query.program.payloads)].tolist()
    places = {key: FIRST_TERM + term for term, key in enumerate(scoring)}
    for leaf, first, last, flags in query.analysis.phrases:
        if flags & SCORING:
            spans[leaf] = spans.get(leaf, (first,))[0], last

    def terms(first: int, last: int, size: int) -> list[int]:
        keys = (run_key(ids, at, size) for at in range(first, last - size + 1))
        return [places[key] for key in keys if key in places]

    choices = defaultdict(list)
    for leaf, (first, last) in spans.items():
        choice = query.postfix and query.postfix.leaves[leaf].choice
        if choice and (required := terms(first, last, min(last - first, 2))):
            choices[choice].append((required, required + terms(first, last, last - first)))
    return [alternatives for alternatives in choices.values() if len(alternatives) > 1]
