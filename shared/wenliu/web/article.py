"""Which lines of a page are its main text."""

import re
from functools import lru_cache
from itertools import accumulate

from wenliu.web.layout import Box, Layout, Line

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "header", "menu", "figcaption", "figure"})
# Words in a class or id. The first kind may be part of a longer word.
_FURNITURE_NAMES = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|footer|breadcrumb|newsletter|subscri|share|sharing"
    r"|social|advert|sponsor|promo|popular|trending|cookie|consent|copyright|disclaimer|caption"
    r"|byline|pagination|toolbar|popup|modal|login|signup|outbrain|taboola|disqus|navigation|navbar"
    r"|\b(?:ads?|nav|menu|tags?|meta|bio|author|credits?|foot|hot|rank|side|banner|reply|widget"
    r"|gallery|slideshow|more|teaser|rail|date|time|timestamp|hidden|hide|complementary)\b"
)
_WORD_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\d]+")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PARAGRAPHS = _HEADINGS | {"p", "li", "tr", "pre", "dd", "dt"}

# Text counts for a box and this many around it, less for each.
_REACH = (1.0, 0.6, 0.3, 0.15)
# What a line must have, in bytes, to count in full as prose.
_PROSE_SIZE = 80
# The share of its worth that text keeps inside furniture, in case the names mislead.
_FURNITURE_WORTH = 0.15
# A larger box is taken if it adds this share of prose, net of its links and short lines.
_WORTH_WIDENING = 0.25


def main_lines(layout: Layout, headline: int | None) -> list[int]:
    """Their numbers. `headline` is the line that holds the title, if one does."""
    lines = layout.lines
    worth = [_worth(line) for line in lines]
    furniture = _furniture(layout, worth, headline)
    for at, line in enumerate(lines):
        box = line.box.parent if line.box.tag in _PARAGRAPHS else line.box
        share = _FURNITURE_WORTH if furniture[at] else 1.0
        if headline is not None and at < headline:
            share *= 0.5
        for reach in _REACH:
            if box is None or not worth[at]:
                break
            box.score += worth[at] * share * reach
            box = box.parent
    core = max(layout.boxes, key=lambda box: box.score)
    if not core.score:
        core = layout.boxes[0]
    if all(furniture[at] for at in range(core.start, core.end) if worth[at]):
        inner = [box for box in layout.boxes if core.start <= box.start < box.end <= core.end]
        furniture = _furniture(
            Layout(lines, [b for b in inner if b.end - b.start < core.end - core.start]),
            worth,
            headline,
        )
    chosen = _widened(core, lines, worth, furniture)
    kept = [at for at in range(chosen.start, chosen.end) if not furniture[at] and at != headline]
    if headline is not None and sum(worth[at] for at in kept if at < headline) < 0.2 * sum(
        worth[at] for at in kept
    ):
        kept = [at for at in kept if at > headline]
    return _without_link_lists(lines, kept)


def _worth(line: Line) -> float:
    plain = line.size - line.linked
    if 2 * plain < line.size:
        return 0.0
    return plain * min(1.0, plain / _PROSE_SIZE)


@lru_cache(1 << 12)
def _names_furniture(names: str) -> bool:
    return bool(_FURNITURE_NAMES.search(_WORD_BREAKS.sub(" ", names).lower()))


def _furniture(layout: Layout, worth: list[float], headline: int | None) -> list[bool]:
    """By line: whether markup says that it is no part of the article."""
    before = [0.0, *accumulate(worth)]
    marked = [False] * len(worth)
    for box in layout.boxes:
        if box.start == box.end or marked[box.start]:
            continue
        if box.hidden or box.tag in _FURNITURE_TAGS or (box.names and _names_furniture(box.names)):
            # A wrapper such as `with-sidebar` holds the article too.
            held = before[box.end] - before[box.start]
            has_headline = headline is not None and box.start <= headline < box.end
            if held < (0.2 if has_headline else 0.85) * before[-1] or not held:
                marked[box.start : box.end] = [True] * (box.end - box.start)
    return marked


def _widened(core: Box, lines: list[Line], worth: list[float], furniture: list[bool]) -> Box:
    """The box around `core` that holds the whole article, which may be cut into sections."""
    gains = (
        -0.1 * line.size if skipped else value - line.linked - 10
        for line, value, skipped in zip(lines, worth, furniture, strict=True)
    )
    before = [0.0, *accumulate(gains)]
    best, box = core, core.parent
    while box is not None:
        held = before[best.end] - before[best.start]
        if before[box.end] - before[box.start] - held > _WORTH_WIDENING * max(held, _PROSE_SIZE):
            best = box
        box = box.parent
    return best


def _without_link_lists(lines: list[Line], kept: list[int]) -> list[int]:
    def is_link(at: int) -> bool:
        return lines[at].linked > 0.7 * lines[at].size

    text = [at for at in kept if not is_link(at)]
    while len(text) > 1 and lines[text[-1]].box.tag in _HEADINGS:
        text.pop()
    return text
