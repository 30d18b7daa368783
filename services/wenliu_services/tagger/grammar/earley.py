"""Earley's chart parser, keeping the most probable way to make each symbol over each span.

Its input is a lattice, so a word may be several terminals, and a terminal several words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, Bools, Records, inline, kernel
from wenliu_services.tagger.grammar.network import Network

# A symbol over the words from `start` to `end`. `item` completed it, or is -1 for a terminal.
SPAN = np.dtype([("symbol", "i4"), ("start", "i4"), ("end", "i4"), ("item", "i4"), ("score", "f8")])
# A rule part of the way through: it was at the item `previous` (or at its start, -1), and then took
# the span `child`. `sibling` links the items of one column that have one origin.
ITEM = np.dtype(
    [(name, "i4") for name in ("state", "origin", "previous", "child", "sibling")]
    + [("score", "f8")],
    align=True,
)


class Budget(NamedTuple):
    """Ambiguity costs the cube of a sentence's length, so the parser counts its work."""

    steps: int
    items: int


class Chart(NamedTuple):
    spans: Records  # none if the budget ran out
    items: Records
    steps: int

    def children(self, span: int) -> Iterator[tuple[int, int]]:
        """From the last to the first: each child's span, and the state to which it led."""
        item = self.spans.item(span)[3]
        while item >= 0:
            state, _, item, child, *_ = self.items.item(item)
            yield child, state


def in_parsing_order(terminals: Records) -> Records:
    return terminals[np.lexsort((-terminals["start"], terminals["end"]))]


def parse(
    network: Network, terminals: Records, goals: I32, budget: Budget, anywhere: bool = False
) -> Chart:
    """`terminals` are SPANs in parsing order. Goals start at word 0, or `anywhere`."""
    return Chart(*_fill_chart(network, terminals, goals, anywhere, *budget))


@kernel
def _fill_chart(
    network: Network, terminals: Records, goals: I32, anywhere: bool, most_steps: int, room: int
) -> tuple[Records, Records, int]:
    arcs, arc_bounds, openings, opening_bounds, owners, finals = network
    length, states = terminals[-1].end if len(terminals) else 0, len(owners)
    # The room left is checked once a span, and no span adds more than this.
    margin = (length + 1) * states
    items, spans = np.empty(room + margin, ITEM), np.empty(room + states, SPAN)
    item_at = np.full((length, states), -1, np.int32)  # by origin and state; stale if before column
    span_of = np.full(states, -1, np.int32)  # by symbol; stale if before the current spans
    improved = np.zeros(states, np.bool_)
    predicted = np.zeros((length + 1, states), np.bool_)
    columns = np.zeros(length + 2, np.int64)  # the items that end at each place begin here
    by_origin = np.empty(length, np.int32)
    item_count, span_count, scanned, steps = 0, 0, 0, margin

    for end in range(1, length + 1):
        wanted = goals if anywhere or end == 1 else goals[:0]
        steps += _predict(network, items[columns[end - 1] : item_count], wanted, predicted[end - 1])
        column = columns[end] = item_count
        by_origin[:] = -1
        # Short spans first: by then, all that a longer one is made of has its best score.
        for start in range(end - 1, -1, -1):
            first = span_count
            while scanned < len(terminals):
                terminal = terminals[scanned]
                if terminal.end != end or terminal.start != start:
                    break
                span_count = _offer(
                    spans, span_of, improved, first, span_count, terminal.symbol, terminal.score, -1
                )
                scanned += 1
            item = by_origin[start]
            while item >= 0:
                state = items[item].state
                score = items[item].score + finals[state]
                span_count = _offer(
                    spans, span_of, improved, first, span_count, owners[state], score, item
                )
                item = items[item].sibling

            # Rules that begin with these symbols. One may end there too, and be begun with in turn.
            at = first
            while at < span_count:
                span, symbol, at = at, spans[at].symbol, at + 1
                if not improved[symbol]:
                    continue
                improved[symbol] = False
                spans[span].start, spans[span].end = start, end
                steps += 1 + opening_bounds[symbol + 1] - opening_bounds[symbol]
                for opening in range(opening_bounds[symbol], opening_bounds[symbol + 1]):
                    arc = arcs[openings[opening]]
                    if not predicted[start, arc.source]:
                        continue
                    item_count = _add(items, item_at, by_origin, column, item_count, start, arc)
                    item, score = item_at[start, arc.target], spans[span].score + arc.weight
                    if score > items[item].score:
                        items[item].score, items[item].previous, items[item].child = score, -1, span
                        score += finals[arc.target]
                        span_count = _offer(
                            spans, span_of, improved, first, span_count, arc.source, score, item
                        )
                        if improved[arc.source]:
                            at = min(at, span_of[arc.source])
                if steps > most_steps:
                    break

            # Rules that were waiting for them.
            for waiting in range(columns[start], columns[start + 1] if span_count > first else 0):
                state, origin = items[waiting].state, items[waiting].origin
                steps += 1 + arc_bounds[state + 1] - arc_bounds[state]
                for number in range(arc_bounds[state], arc_bounds[state + 1]):
                    arc = arcs[number]
                    span = span_of[arc.symbol]
                    if span < first:
                        continue
                    item_count = _add(items, item_at, by_origin, column, item_count, origin, arc)
                    score = items[waiting].score + spans[span].score + arc.weight
                    moved = items[item_at[origin, arc.target]]
                    if score > moved.score:
                        moved.score, moved.previous, moved.child = score, waiting, span
            if steps > most_steps or max(item_count, span_count) > room:
                return spans[:0], items[:0], max(steps, most_steps + 1)
    return spans[:span_count], items[:item_count], steps


@inline
def _offer(
    spans: Records,
    span_of: I32,
    improved: Bools,
    first: int,
    count: int,
    symbol: int,
    score: float,
    item: int,
) -> int:
    """Keep the better way to make a symbol over the current words. Returns the count of spans."""
    is_new = span_of[symbol] < first
    if score > (-np.inf if is_new else spans[span_of[symbol]].score):
        if is_new:
            span_of[symbol] = count
            count += 1
        span = spans[span_of[symbol]]
        span.symbol, span.score, span.item, improved[symbol] = symbol, score, item, True
    return count


@inline
def _add(
    items: Records, item_at: I32, by_origin: I32, column: int, count: int, origin: int, arc: Records
) -> int:
    """See that the column has an item where the arc leads. Returns the count of items."""
    is_new = item_at[origin, arc["target"]] < column
    if is_new:
        item = items[count]
        item.state, item.origin, item.score = arc["target"], origin, -np.inf
        item.sibling = by_origin[origin]
        item_at[origin, arc["target"]] = by_origin[origin] = count
    return count + int(is_new)


@kernel
def _predict(network: Network, items: Records, goals: I32, predicted: Bools) -> int:
    """Mark what may begin after these items, and what that may begin with. Returns the steps."""
    arcs, arc_bounds = network.arcs, network.arc_bounds
    # By state, so that the many items in one state are followed once.
    pending, count, steps = np.empty(len(predicted), np.int32), 0, len(items)
    for at in range(len(items) + len(goals)):
        state = items[at].state if at < len(items) else goals[at - len(items)]
        if not predicted[state]:
            predicted[state], pending[count] = True, state
            count += 1
    while count:
        count -= 1
        state = pending[count]
        for arc in range(arc_bounds[state], arc_bounds[state + 1]):
            steps += 1
            if not predicted[arcs[arc].symbol]:
                predicted[arcs[arc].symbol], pending[count] = True, arcs[arc].symbol
                count += 1
    return steps
