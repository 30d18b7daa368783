"""A grammar as a recursive transition network: one weighted automaton for each symbol.

Weights are log probabilities, so never above zero. No symbol may match the empty string.
"""

from collections.abc import Hashable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from wenliu.native.jit import F64, I32, Records

ARC = np.dtype([("source", "i4"), ("symbol", "i4"), ("target", "i4"), ("weight", "f8")], align=True)

Symbol = TypeVar("Symbol", bound=Hashable)


class Network(NamedTuple):
    """A symbol's id is the start state of its automaton. A terminal's automaton has no arcs."""

    arcs: Records
    arc_bounds: I32  # state `s` is the source of the arcs from `arc_bounds[s]` to the next bound
    start_arcs: I32  # the arcs that leave start states, in order of their symbol
    start_arc_bounds: I32
    owners: I32  # by state: the symbol that it is part of
    finals: F64  # by state: the weight of ending there, or minus infinity


class NetworkBuilder(Generic[Symbol]):
    def __init__(self) -> None:
        self.symbols: dict[Symbol, int] = {}
        self.arcs: list[tuple[int, int, int, float]] = []
        self.finals: list[float] = []
        self._owners: list[int] = []

    def symbol(self, name: Symbol) -> int:
        if name not in self.symbols:
            self.symbols[name] = self.state(len(self._owners))
        return self.symbols[name]

    def state(self, owner: int) -> int:
        self._owners.append(owner)
        self.finals.append(-np.inf)
        return len(self._owners) - 1

    def build(self) -> Network:
        arcs, owners = np.array(sorted(set(self.arcs)), ARC), np.array(self._owners, np.int32)
        start_arcs = np.flatnonzero(owners[arcs["source"]] == arcs["source"])
        start_arcs = start_arcs[np.argsort(arcs["symbol"][start_arcs], kind="stable")]
        states = np.arange(len(owners) + 1)
        return Network(
            arcs,
            np.searchsorted(arcs["source"], states).astype(np.int32),
            start_arcs.astype(np.int32),
            np.searchsorted(arcs["symbol"][start_arcs], states).astype(np.int32),
            owners,
            np.array(self.finals),
        )
