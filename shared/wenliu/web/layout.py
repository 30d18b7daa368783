"""A page as lines of text, and the boxes that hold runs of them."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

_SKIPPED_TAGS = frozenset(
    """-comment script style noscript template svg canvas iframe object video audio select textarea
    button input label rt rp dialog title map""".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """body address article aside blockquote center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table
    tbody thead tfoot caption tr ul""".split()  # noqa: SIM905
)
_CELLS = ("td", "th")
# Looking into a cell takes time, which nested cells would multiply.
_CELL_DEPTH = 64
_PERMALINKS = ("¶", "#", "§")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = re.compile("[\0\u200b\ufeff]")


@dataclass(slots=True)
class Box:
    """A block element. It holds lines `start` to `end`."""

    tag: str
    # Its class, id, role and itemprop.
    names: str
    parent: "Box | None"
    start: int
    end: int = 0
    hidden: bool = False
    score: float = 0.0


@dataclass(slots=True)
class Line:
    text: str
    # In UTF-8 bytes, by which a Han character counts about as much as its share of a word.
    size: int
    linked: int
    box: Box


@dataclass
class Layout:
    lines: list[Line] = field(default_factory=list)
    # Outer before inner.
    boxes: list[Box] = field(default_factory=list)


def lay_out(root: LexborNode) -> Layout:
    layout = Layout()
    lines, boxes = layout.lines, layout.boxes
    box = Box("", "", None, 0)
    boxes.append(box)
    pieces: list[str] = []
    linked = links_open = 0

    def end_line() -> None:
        nonlocal linked
        joined = _INVISIBLE.sub("", "".join(pieces))
        text = joined.strip("\n").rstrip() if box.tag == "pre" else " ".join(joined.split())
        if text:
            lines.append(Line(text, len(text.encode()), linked, box))
        pieces.clear()
        linked = 0

    # The elements that are open, each with whether it made a box and whether it is a link.
    path: list[tuple[LexborNode, bool, bool]] = []
    node = root.first_child
    while node is not None or path:
        if node is None:
            element, is_box, is_link = path.pop()
            links_open -= is_link
            if is_box:
                if pieces:
                    end_line()
                box.end = len(lines)
                box = box.parent or box
            node = element.next
        elif (tag := node.tag) == "-text":
            if (text := node.text_content) and (pieces or not text.isspace()):
                if not links_open:
                    pieces.append(text)
                elif text not in _PERMALINKS:
                    pieces.append(text)
                    linked += len(text.strip().encode())
            node = node.next
        elif tag is None or tag in _SKIPPED_TAGS:
            node = node.next
        else:
            # A cell is part of its row's line, unless the table lays out the page.
            is_box = tag in _BLOCKS or (
                tag in _CELLS and len(path) < _CELL_DEPTH and node.css_first("br,p,div") is not None
            )
            if pieces and (is_box or tag == "br"):
                end_line()
            elif pieces and tag in _CELLS:
                pieces.append(" ")
            if is_box:
                box = _box_of(node, tag, box, len(lines))
                boxes.append(box)
            is_link = tag == "a" and "href" in node.attrs
            links_open += is_link
            path.append((node, is_box, is_link))
            node = node.first_child
    end_line()
    box.end = len(lines)
    return layout


def _box_of(element: LexborNode, tag: str, parent: Box, start: int) -> Box:
    box = Box(tag, "", parent, start)
    attributes = element.attributes
    # Such an id is made from a heading's words, and says nothing of the box's part in the page.
    if (
        tag in ("section", "dt")
        and "class" not in attributes
        and attributes.get("id") != "comments"
    ):
        attributes.pop("id", None)
    for name, value in attributes.items():
        if name in ("class", "id", "role", "itemprop"):
            box.names += f" {value}"
        elif name == "hidden" or (name == "style" and _HIDDEN_STYLE.search(value or "")):
            box.hidden = True
    return box
