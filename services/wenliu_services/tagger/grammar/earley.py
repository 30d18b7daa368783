"""A Viterbi Earley parser: the chart keeps the best derivation of each symbol over each span.

Its input is a lattice, so a word may be several terminals, and a terminal several words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import I32, Bools, Records, inline, kernel
from wenliu_services.tagger.grammar.network import Network

# A symbol over the words from `start` to `end`. `item` completed it, or is -1 for a terminal.
SPAN = np.dtype([("symbol", "i4"), ("start", "i4"), ("end", "i4"), ("item", "i4"), ("score", "f8")])
# An Earley item: a partly matched rule. Its backpointers are the item `previous` (-1 at the rule's
# start) and the span `child`. `sibling` links the items of one column with the same origin.
ITEM = np.dtype(
    [(name, "i4") for name in ("state", "origin", "previous", "child", "sibling")]
    + [("score", "f8")],
    align=True,
)


class Budget(NamedTuple):
    """Limits on work and memory, since parsing is cubic in the length of an ambiguous sentence."""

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
    network: Network, terminals: Records, goals: I32, anywhere: bool, max_steps: int, capacity: int
) -> tuple[Records, Records, int]:
    """Earley's algorithm over a recursive transition network, with Viterbi scores.

    For each end position it predicts, then scans and completes the spans that end there, the
    shortest first. Unary rules are relaxed until no score improves, which ends because no weight
    is above zero. `terminals` are SPANs, sorted by end and then by falling start.

    Returns the spans, the items and the steps taken. If `max_steps` or `capacity` is exceeded,
    both arrays are empty and the steps are above `max_steps`.
    """
    arcs, arc_bounds, start_arcs, start_arc_bounds, owners, finals = network
    length, states = terminals[-1].end if len(terminals) else 0, len(owners)
    # Capacity is checked once per span, and no span adds more items than this.
    margin = (length + 1) * states
    items, spans = np.empty(capacity + margin, ITEM), np.empty(capacity + states, SPAN)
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
        # Shortest first, so that a span's constituents already have their best scores.
        for start in range(end - 1, -1, -1):
            first = span_count
            while scanned < len(terminals):
                terminal = terminals[scanned]
                if terminal.end != end or terminal.start != start:
                    break
                span_count = _relax_span(
                    spans, span_of, improved, first, span_count, terminal.symbol, terminal.score, -1
                )
                scanned += 1
            item = by_origin[start]
            while item >= 0:
                state = items[item].state
                score = items[item].score + finals[state]
                span_count = _relax_span(
                    spans, span_of, improved, first, span_count, owners[state], score, item
                )
                item = items[item].sibling

            # Start the predicted rules that begin with these symbols. A unary rule completes at
            # once, and its symbol is then visited too.
            at = first
            while at < span_count:
                span, symbol, at = at, spans[at].symbol, at + 1
                if not improved[symbol]:
                    continue
                improved[symbol] = False
                spans[span].start, spans[span].end = start, end
                steps += 1 + start_arc_bounds[symbol + 1] - start_arc_bounds[symbol]
                for start_arc in range(start_arc_bounds[symbol], start_arc_bounds[symbol + 1]):
                    arc = arcs[start_arcs[start_arc]]
                    if not predicted[start, arc.source]:
                        continue
                    item_count = _ensure_item(
                        items, item_at, by_origin, column, item_count, start, arc
                    )
                    item, score = item_at[start, arc.target], spans[span].score + arc.weight
                    if score > items[item].score:
                        items[item].score, items[item].previous, items[item].child = score, -1, span
                        score += finals[arc.target]
                        span_count = _relax_span(
                            spans, span_of, improved, first, span_count, arc.source, score, item
                        )
                        if improved[arc.source]:
                            at = min(at, span_of[arc.source])
                if steps > max_steps:
                    break

            # Complete: advance the items that end at `start` over these symbols.
            if span_count > first:
                for waiting in range(columns[start], columns[start + 1]):
                    state, origin = items[waiting].state, items[waiting].origin
                    steps += 1 + arc_bounds[state + 1] - arc_bounds[state]
                    for number in range(arc_bounds[state], arc_bounds[state + 1]):
                        arc = arcs[number]
                        span = span_of[arc.symbol]
                        if span < first:
                            continue
                        item_count = _ensure_item(
                            items, item_at, by_origin, column, item_count, origin, arc
                        )
                        score = items[waiting].score + spans[span].score + arc.weight
                        advanced = items[item_at[origin, arc.target]]
                        if score > advanced.score:
                            advanced.score, advanced.previous, advanced.child = score, waiting, span
            if steps > max_steps or max(item_count, span_count) > capacity:
                return spans[:0], items[:0], max(steps, max_steps + 1)
    return spans[:span_count], items[:item_count], steps


@inline
def _relax_span(
    spans: Records,
    span_of: I32,
    improved: Bools,
    first: int,
    count: int,
    symbol: int,
    score: float,
    item: int,
) -> int:
    """Keep the better derivation of `symbol` among the spans from `first`. Returns the span
    count.
    """
    is_new = span_of[symbol] < first
    if score > (-np.inf if is_new else spans[span_of[symbol]].score):
        if is_new:
            span_of[symbol] = count
            count += 1
        span = spans[span_of[symbol]]
        span.symbol, span.score, span.item, improved[symbol] = symbol, score, item, True
    return count


@inline
def _ensure_item(
    items: Records, item_at: I32, by_origin: I32, column: int, count: int, origin: int, arc: Records
) -> int:
    """Add an item for the arc's target and `origin`, if the column lacks it. Returns the count."""
    is_new = item_at[origin, arc["target"]] < column
    if is_new:
        item = items[count]
        item.state, item.origin, item.score = arc["target"], origin, -np.inf
        item.sibling = by_origin[origin]
        item_at[origin, arc["target"]] = by_origin[origin] = count
    return count + int(is_new)


@kernel
def _predict(network: Network, items: Records, goals: I32, predicted: Bools) -> int:
    """Earley's predictor: mark the left-corner closure of the items' states and of `goals`.

    `predicted` has a flag for each state. Returns the steps taken.
    """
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
