"""The link graph in memory. The same writes in any order, or repeated, give the same graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wenliu.core.ids import QUALIFIER, qualified_id
from wenliu.native.hash_table import KeyIndex, with_capacity
from wenliu.native.jit import F32, F64, I32, I64, U8, U64, Records, inline, kernel
from wenliu_services.pagerank.changes import NAME, NONE, WRITE, Changes
from wenliu_services.pagerank.push import BLOCK, PushState, push, spread, tolerance_for

# Every id, URL and link is a node, with the same number here and in `PushState`.
NODE = np.dtype(
    [
        ("version", "u8"),
        ("spelling", "i8"),
        # Where its document's links are in `Tables.links`, and how many.
        ("first", "i8"),
        ("links", "i4"),
        ("size", "i4"),
        ("url", "i4"),
        ("canonical", "i4"),
        # Where a link to this name leads.
        ("page", "i4"),
        ("inbound", "i4"),
        ("written", "?"),
        ("stored", "?"),
        # Whether it is a page of the graph: stored, or the end of a link.
        ("present", "?"),
        # Whether it was ever a link's target, and whether it may resolve to another node.
        ("linked", "?"),
        ("aliased", "?"),
        ("marked", "?"),
    ],
    align=True,
)
# Nodes and links in each part of a snapshot, which keeps it near a megabyte.
_SNAPSHOT_ROWS = 1 << 17


class Tables(NamedTuple):
    nodes: Records
    # The links as documents gave them. A document's resolved targets in `PushState` start at the
    # same offset, and may be fewer.
    links: I32
    spellings: U8


class Graph:
    def __init__(self) -> None:
        self.index = KeyIndex()
        self.tables = Tables(np.zeros(0, NODE), np.zeros(0, np.int32), np.zeros(0, np.uint8))
        self.state = PushState.empty()
        self.total = 0.0
        # What a snapshot would hold: a row for each written id, stored document and link.
        self.live_rows = 0
        self._links_used = self._spellings_used = 0
        self._rewritten: list[I32] = []
        self._aliases_moved = False

    @property
    def nodes(self) -> Records:
        return self.tables.nodes[: self.index.count]

    @property
    def weights(self) -> F64:
        return self.state.weights[: self.index.count]

    @property
    def tolerance(self) -> float:
        return tolerance_for(self.index.count)

    def number(self, keys: U64) -> I32:
        """The nodes of these keys, made if need be."""
        before = self.index.count
        numbers = self.index.add(keys)
        if self.index.count > len(self.tables.nodes):
            self.tables = self.tables._replace(
                nodes=with_capacity(self.tables.nodes, self.index.count)
            )
            self.state = self.state.with_room(len(self.tables.nodes), 0)
        _init_nodes(self.tables.nodes, before, self.index.count)
        return numbers

    def spelling(self, node: int) -> str:
        start, size = self.nodes[node][["spelling", "size"]]
        return self.tables.spellings[start : start + size].tobytes().decode()

    def in_collection(self, nodes: Records, collection: str) -> Records:
        """Those of the nodes whose qualified names belong to it."""
        prefix = (qualified_id(collection, "") or QUALIFIER).encode()
        starts, sizes = self.nodes["spelling"][nodes], self.nodes["size"][nodes]
        has_prefix = sizes >= len(prefix)
        for offset, byte in enumerate(prefix):
            has_prefix[has_prefix] = self.tables.spellings[starts[has_prefix] + offset] == byte
        own: Records = nodes[has_prefix if collection else ~has_prefix]
        return own

    def apply(self, changes: Changes) -> None:
        """Apply writes to the graph. The weights are updated by the next `settle`."""
        numbers = self.number(changes.names["key"])
        nodes, old_links, old_spellings = self.tables
        links = with_capacity(old_links, self._links_used + len(changes.links))
        spellings = with_capacity(old_spellings, self._spellings_used + len(changes.spellings))
        if links is not old_links or spellings is not old_spellings:
            self.tables = Tables(nodes, links, spellings)
            self.state = self.state.with_room(0, len(links))
        self._spellings_used = _store_names(self.tables, self._spellings_used, changes, numbers)
        self._links_used, rows, moved = _apply_writes(
            self.tables, self._links_used, changes, numbers
        )
        self._rewritten.append(numbers[changes.writes["id"]])
        self._aliases_moved |= moved
        self.live_rows += rows

    def settle(self, initial: F32 | None = None) -> None:
        """Bring the weights up to date.

        `initial` has weights to start from, by node, for a graph that was never settled.
        """
        if self._aliases_moved:
            self._rewritten.append(_resolve(self.nodes, self.index.keys, self.tables.links))
        sources = np.concatenate([np.zeros(0, np.int32), *self._rewritten])
        self._rewritten, self._aliases_moved = [], False
        if initial is not None:
            self.weights[:], self.state.residuals[: len(initial)] = initial, -initial
            self.state.thresholds[: len(initial)] = self.tolerance * (1 + 0.2 * initial)
            sources = np.arange(self.index.count, dtype=np.int32)
        _relink(self.tables, self.state, sources)
        _update_presence(self.nodes, self.state)
        push(self.state, self.tolerance)
        self.total = float(self.weights.sum())

    def page_of(self, node: int) -> int:
        """Where a link to this name would lead."""
        if self.nodes["aliased"][node] and not self.nodes["linked"][node]:
            # Only names that are linked to are kept up to date.
            _resolve(self.nodes, self.index.keys, self.tables.links)
        return int(self.nodes["page"][node])

    def sources_of(self, page: int) -> I32:
        return _sources_of(self.state, page)

    def snapshot(self) -> Iterator[Changes]:
        """The latest write of each id. It keeps no name that only older writes used."""
        written = np.flatnonzero(self.nodes["written"])
        rows = np.cumsum(self.nodes["links"][written] + 4, dtype=np.int64)
        for part in np.split(written, np.flatnonzero(np.diff(rows // _SNAPSHOT_ROWS)) + 1):
            yield self._changes_of(part)

    def _changes_of(self, ids: I64) -> Changes:
        nodes = self.nodes
        documents = nodes[ids]
        links = self.tables.links[_ranges(documents["first"], documents["links"])]
        shown = np.concatenate([ids[documents["stored"]], links, nodes["canonical"][links]])
        # NONE sorts first, so that it is renumbered to itself.
        used = np.unique(np.concatenate([[NONE], ids, documents["url"], shown]))

        def renumbered(numbers: Records) -> I32:
            return (np.searchsorted(used, numbers) - 1).astype(np.int32)

        named = used[1:]
        names = np.empty(len(named), NAME)
        names["key"] = self.index.keys[named]
        names["size"] = nodes["size"][named] * np.isin(named, shown)
        canonicals = np.where(np.isin(named, links), nodes["canonical"][named], NONE)
        names["canonical"] = renumbered(canonicals)
        writes = np.empty(len(ids), WRITE)
        writes["version"] = documents["version"]
        writes["id"], writes["url"] = renumbered(ids), renumbered(documents["url"])
        writes["links"] = np.where(documents["stored"], documents["links"], NONE)
        spellings = self.tables.spellings[_ranges(nodes["spelling"][named], names["size"])]
        return Changes(names, spellings, writes, renumbered(links))


def _ranges(starts: I64, sizes: I32) -> I64:
    """The indexes of all the ranges, concatenated."""
    shifts: I64 = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return shifts + np.arange(len(shifts))


@kernel
def _init_nodes(nodes: Records, first: int, end: int) -> None:
    for number in range(first, end):
        nodes[number].url, nodes[number].canonical, nodes[number].page = NONE, NONE, number


@kernel
def _store_names(tables: Tables, used: int, changes: Changes, numbers: I32) -> int:
    """Store each new name's text at `used` in `tables.spellings`, and return the new `used`.

    numbers[i] is the node of changes.names[i]. The array must have room for all the names.
    """
    start = 0
    for at in range(len(numbers)):
        name, node = changes.names[at], tables.nodes[numbers[at]]
        if node.size == 0:
            node.spelling, node.size = used, name.size
            for offset in range(name.size):
                tables.spellings[used + offset] = changes.spellings[start + offset]
            used += name.size
        start += name.size
        if name.canonical != NONE:
            node.canonical = numbers[name.canonical]
            node.aliased = True
    return used


@inline
def _may_redirect(nodes: Records, number: np.int64) -> bool:
    """Whether a change to this node may redirect a link."""
    return bool(number != NONE and nodes[number].linked and nodes[number].aliased)


@kernel
def _apply_writes(
    tables: Tables, used: int, changes: Changes, numbers: I32
) -> tuple[int, int, bool]:
    """Apply each write that is newer than its node, appending its links at `used`.

    numbers[i] is the node of changes.names[i], and `tables.links` must have room. Returns the new
    `used`, the change in live rows, and whether any link may now resolve differently.
    """
    nodes = tables.nodes
    end = rows = 0
    moved = False
    for write in changes.writes:
        start, end = end, end + max(write.links, 0)
        number = numbers[write.id]
        node = nodes[number]
        if node.written and write.version <= node.version:
            continue
        url = NONE if write.url == NONE else numbers[write.url]
        if url != NONE:
            nodes[url].aliased = True
        stored = write.links != NONE
        if url != node.url or stored != node.stored:
            for changed in (np.int64(number), np.int64(url), np.int64(node.url)):
                moved |= _may_redirect(nodes, changed)
        rows += 1 + stored + end - start - (np.int64(node.written) + node.stored + node.links)
        node.version, node.written, node.stored, node.url = write.version, True, stored, url
        node.first, node.links = used, end - start
        for link in changes.links[start:end]:
            target = nodes[numbers[link]]
            if not target.linked:
                moved |= target.aliased
                target.linked = True
                if target.canonical != NONE:
                    nodes[target.canonical].linked = True
            tables.links[used] = numbers[link]
            used += 1
    return used, rows, moved


@kernel
def _resolve(nodes: Records, keys: U64, links: I32) -> I32:
    """Resolve each name to a page, and return the documents with a link whose page changed.

    A name resolves to the document with that id, else to one with that URL, else to itself. `keys`
    has each node's hash.
    """
    resolved = np.arange(len(nodes))
    for number in range(len(nodes)):
        url = nodes[number].url
        # If documents share a URL, the lowest key wins, so the order of writes does not matter.
        if (
            url != NONE
            and not nodes[url].stored
            and (resolved[url] == url or keys[number] < keys[resolved[url]])
        ):
            resolved[url] = number
    moved = np.zeros(len(nodes), np.bool_)
    for number in range(len(nodes)):
        node = nodes[number]
        page = resolved[number if node.stored or node.canonical == NONE else node.canonical]
        moved[number] = page != node.page
        node.page = page
    sources = np.empty(len(nodes), np.int32)
    count = 0
    for number in range(len(nodes)):
        for at in range(nodes[number].first, nodes[number].first + nodes[number].links):
            if moved[links[at]]:
                sources[count] = number
                count += 1
                break
    return sources[:count]


@kernel
def _relink(tables: Tables, state: PushState, sources: I32) -> None:
    """Rebuild the out-edges of `sources`, and adjust the residuals to match.

    Each one's weight is subtracted from its old targets and added to its new ones. Self-links and
    repeated links are dropped. `marked` must be false on all nodes, and is left so.
    """
    nodes, targets = tables.nodes, state.targets
    for source in sources:
        node, span = nodes[source], state.spans[source]
        state.dirty[source // BLOCK] = True
        spread(state, source, -state.weights[source])
        for at in range(span.first, span.first + span.degree):
            nodes[targets[at]].inbound -= 1
        end = node.first
        for at in range(node.first, node.first + node.links):
            target = nodes[tables.links[at]].page
            if target != source and not nodes[target].marked:
                nodes[target].marked = True
                targets[end] = target
                end += 1
        for at in range(node.first, end):
            nodes[targets[at]].marked = False
            nodes[targets[at]].inbound += 1
        span.first, span.degree = node.first, end - node.first
        spread(state, source, state.weights[source])


@kernel
def _update_presence(nodes: Records, state: PushState) -> None:
    """In dirty blocks, give each new page a residual of 1, and zero each removed page.

    Call it after `_relink`, so that a removed page has no edges left.
    """
    for block in range(len(state.dirty)):
        if not state.dirty[block]:
            continue
        for number in range(block * BLOCK, min((block + 1) * BLOCK, len(nodes))):
            node = nodes[number]
            present = node.stored or node.inbound > 0
            if not present:
                state.weights[number] = state.residuals[number] = state.thresholds[number] = 0
            elif not node.present:
                state.residuals[number] += 1
            node.present = present


@kernel
def _sources_of(state: PushState, page: int) -> I32:
    """The pages that link to `page`, by a scan, which costs less than keeping reverse edges."""
    spans, targets = state.spans, state.targets
    sources = np.empty(len(spans), np.int32)
    count = 0
    for source in range(len(spans)):
        for at in range(spans[source].first, spans[source].first + spans[source].degree):
            if targets[at] == page:
                sources[count] = source
                count += 1
    return sources[:count]
