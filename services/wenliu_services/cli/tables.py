"""A search's breakdown, named queries and statistics, as tables of text."""

import unicodedata
from collections.abc import Iterator, Sequence

from wenliu.v1.search_pb2 import INTERVAL_HOUR, SearchResponse, Table, TableRow


def table_lines(response: SearchResponse) -> Iterator[str]:
    """Each facet and the histogram, and all matches as the last row of each."""
    whole = TableRow(
        value="all",
        count=response.total,
        breakdown=response.breakdown,
        queries=response.queries,
        stats=response.stats,
    )
    header = ["count", *(one.value for one in [*whole.breakdown, *whole.queries])]
    header += [
        f"{one.name} {part}" for one in whole.stats for part in ("min", "max", "mean", "sum")
    ]
    if len(header) == 1:
        return
    for table in response.tables or [Table()]:
        name, rows = table.name, table.rows
        end = (16 if response.interval == INTERVAL_HOUR else 10) if name == "histogram" else None
        lines = [[row.value[:end], *_cells(row)] for row in [*rows, whole]]
        yield from ("", *_aligned([[name, *header], *lines]))


def _cells(row: TableRow) -> Iterator[str]:
    yield f"{row.count:,}"
    yield from (f"{one.count:,}" for one in row.breakdown)
    # A share of voice is of the named queries' counts together.
    voices = sum(one.count for one in row.queries)
    for one in row.queries:
        share = f" ({one.count / voices:.0%})" if voices and len(row.queries) > 1 else ""
        yield f"{one.count:,}{share}"
    for stats in row.stats:
        for number in stats.min, stats.max, stats.mean, stats.sum:
            yield _number(number) if stats.count else "-"


def _number(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").rstrip(".") if abs(number) >= 1 else f"{number:.3g}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        first, *gaps = (" " * (most - _width(c)) for c, most in zip(row, widths, strict=True))
        yield "  ".join([row[0] + first, *map(str.__add__, gaps, row[1:])])


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
