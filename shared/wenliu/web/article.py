"""Main text extraction: scores blocks by text and link density, as Readability does."""

import re
from datetime import UTC
from functools import lru_cache
from itertools import accumulate

from wenliu.web.dates import find_time, has_time_label
from wenliu.web.layout import Box, Layout, Line

_BOILERPLATE_TAGS = frozenset({"nav", "aside", "footer", "header", "menu", "figcaption", "figure"})
# Words in a class or id. The first kind may be part of a longer word.
_BOILERPLATE_NAMES = re.compile(
    r"comment(?!ary)|related|recommend|sidebar|footer|breadcrumb|newsletter|subscri|share|sharing"
    r"|social|advert|sponsor|promo|popular|trending|cookie|consent|copyright|disclaimer|caption"
    r"|byline|pagination|toolbar|popup|modal|login|signup|outbrain|taboola|disqus|navigation|navbar"
    r"|qr[ -]?code|erweima"
    r"|\b(?:ads?|nav|menu|tags?|meta|bio|author|credits?|foot|hot|rank|side|banner|reply|widget"
    r"|gallery|slideshow|more|teaser|rail|date|time|timestamp|hidden|hide|complementary)\b"
)
_BODY_NAMES = re.compile(r"(?:article|story|entry|post)[-_]*(?:body|content|text)", re.IGNORECASE)
_WORD_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\d]+")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PARAGRAPHS = _HEADINGS | {"p", "li", "tr", "pre", "dd", "dt"}

# The weight of a line's score for its own box and for each ancestor.
_ANCESTOR_WEIGHTS = (1.0, 0.6, 0.3, 0.15)
# What a line must have, in bytes, to count in full as prose.
_PROSE_SIZE = 80
# More prose than a headline's own surroundings have.
_ARTICLE_SIZE = 600
# Text inside boilerplate keeps this share of its score, since class names can mislead.
_BOILERPLATE_WEIGHT = 0.15
_ABOVE_HEADLINE_WEIGHT = 0.5
# So many lines below the headline, text counts half.
_NEAR = 100
_LINE_COST = 10
# A larger box is taken if it adds this share of prose, net of its links and short lines.
_MIN_WIDENING_GAIN = 0.2
_SENTENCE_ENDS = tuple(".!?。！？")


def main_lines(layout: Layout, headline: int | None) -> list[int]:
    """Their numbers. `headline` is the line that holds the title, if one does."""
    lines = layout.lines
    scores = [0.0 if at == headline else _text_score(line) for at, line in enumerate(lines)]
    boilerplate = _boilerplate(layout, scores, headline)
    core = _densest(layout, scores, _covered(boilerplate, len(lines)), headline)
    # An ancestor of the article is not boilerplate, whatever its class name.
    boilerplate = [box for box in boilerplate if box.start > core.start or box.end < core.end]
    skipped = _covered(boilerplate, len(lines))
    # With hardly any prose, one short line is no sign of where the article is.
    is_bare = sum(scores[core.start : core.end]) < _PROSE_SIZE
    chosen = layout.boxes[0] if is_bare else _widened(core, lines, scores, skipped)
    kept = [
        at
        for at in range(chosen.start, chosen.end)
        if not skipped[at] and at != headline and not _is_link(lines[at])
    ]
    below = [at for at in kept if headline is None or at > headline]
    if sum(scores[at] for at in below) > 0.8 * sum(scores[at] for at in kept):
        kept = below
    if len(kept) > 1 and _is_byline(lines[kept[0]]):
        del kept[0]
    # There may be one for "Published" and one for "Updated".
    if len(kept) > 1 and has_time_label(lines[kept[0]].text) and _is_byline(lines[kept[0]]):
        del kept[0]
    # A heading at the end belonged to something that was left out.
    while len(kept) > 1 and lines[kept[-1]].box.tag in _HEADINGS:
        kept.pop()
    if not kept and headline is not None and lines[headline].box.tag not in _HEADINGS:
        return [headline]
    return kept


def _is_link(line: Line) -> bool:
    """As in a menu or a list of other stories, and unlike a sentence with links in it."""
    is_sentence = line.size - line.linked > 20 and line.text.endswith(_SENTENCE_ENDS)
    return line.linked > 0.7 * line.size and not is_sentence


def _is_byline(line: Line) -> bool:
    is_short = line.size < 2 * _PROSE_SIZE and not line.text.endswith(_SENTENCE_ENDS)
    return is_short and bool((found := find_time(line.text, UTC)) and found[1])


def _text_score(line: Line) -> float:
    plain = line.size - line.linked
    return plain * min(1.0, plain / _PROSE_SIZE) if plain >= line.linked else 0.0


@lru_cache(1 << 12)
def _is_boilerplate_name(names: str) -> bool:
    words = _WORD_BREAKS.sub(" ", names).lower()
    return bool(_BOILERPLATE_NAMES.search(words)) and "embed" not in words


def _boilerplate(layout: Layout, scores: list[float], headline: int | None) -> list[Box]:
    """The boxes whose markup says that they are no part of the article."""
    before = [0.0, *accumulate(scores)]
    found = []
    for box in layout.boxes:
        if (
            box.hidden
            or box.tag in _BOILERPLATE_TAGS
            or (box.names and _is_boilerplate_name(box.names))
        ):
            # A wrapper such as `with-sidebar` holds the article too.
            held = before[box.end] - before[box.start]
            has_headline = headline is not None and box.start <= headline < box.end
            most = _ARTICLE_SIZE if has_headline else 0.85 * before[-1]
            if held <= most or box.tag == "footer":
                found.append(box)
    return found


def _covered(boxes: list[Box], lines: int) -> list[bool]:
    covered = [False] * lines
    for box in boxes:
        if box.start < box.end and not covered[box.start]:
            covered[box.start : box.end] = [True] * (box.end - box.start)
    return covered


def _densest(layout: Layout, scores: list[float], skipped: list[bool], headline: int | None) -> Box:
    """The box that has the most prose close inside it."""
    for at, line in enumerate(layout.lines):
        value = scores[at] * (_BOILERPLATE_WEIGHT if skipped[at] else 1.0)
        if headline is not None:
            value *= _ABOVE_HEADLINE_WEIGHT if at < headline else _NEAR / (_NEAR + at - headline)
        box = line.box.parent if line.box.tag in _PARAGRAPHS else line.box
        for weight in _ANCESTOR_WEIGHTS:
            if box is None or not value:
                break
            box.score += value * weight
            box = box.parent
    return max(
        layout.boxes,
        key=lambda box: box.score * (2 if box.score and _BODY_NAMES.search(box.names) else 1),
    )


def _widened(core: Box, lines: list[Line], scores: list[float], skipped: list[bool]) -> Box:
    """The box around `core` that holds the whole article, which may be cut into sections."""
    gains = (
        -0.1 * line.size if is_skipped else value - line.linked - _LINE_COST
        for line, value, is_skipped in zip(lines, scores, skipped, strict=True)
    )
    before = [0.0, *accumulate(gains)]
    best, box = core, core.parent
    while box is not None:
        held = before[best.end] - before[best.start]
        needed = _MIN_WIDENING_GAIN * max(held, _PROSE_SIZE)
        if before[box.end] - before[box.start] - held > needed:
            best = box
        box = box.parent
    return best
