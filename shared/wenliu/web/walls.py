"""Walls: pages that stand in for an article, such as a captcha, a login form or a soft 404."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from wenliu.core.text.folding import fold_text
from wenliu.web.pages import Page
from wenliu.web.wall_phrases import CAPTCHA, LOGIN, PATTERNS, PAYWALL, REMOVED

# Sizes are in UTF-8 bytes, by which a Han character counts about as much as its share of a word.
# A page with more text than this is never certain to be a wall.
MAX_WALL_SIZE = 3000
# What a wall may say beside its stock phrases: without a wall's title, and with one.
_OTHER_TEXT = 90
_OTHER_TEXT_UNDER_TITLE = 300
# A page with so many linked headlines is an index, where a stock phrase is only furniture.
_INDEX_HEADLINES = 3
# With more links, a form may be only part of the site's header or comments.
_MAX_LINKS_BESIDE_FORM = 10
_MAX_TEXT_BESIDE_FORM = 300
# A wall says what it is at its start, or at the end of a teaser.
_EDGE = 200

# What a reader must fill in or solve, as the vendors of such walls mark it up.
_FORMS = {
    LOGIN: "input[type=password i]",
    CAPTCHA: "[id*=captcha i], [class*=captcha i], [name*=captcha i], [src*=captcha i], "
    "#challenge-form, .cf-turnstile, [class*=geetest], [src*=_Incapsula_], .nc-container",
}
_BESIDE_ARTICLE = re.compile("head|top|nav|side|foot|comment|reply|modal|dialog|pop", re.IGNORECASE)
# A site's own announcement of an outage is an article.
_ANNOUNCEMENT = re.compile("关于.+的(?:通知|公告|通告)")
_TITLE_PARTS = re.compile(r"\s*(?:[|_·–—]|\s-\s|(?<![a-z])-|-(?![a-z]))\s*")
_SENTENCE = re.compile(r"[^。!?]+?(?:[。!?]|\.\s|$)")
# A story may quote a wall.
_QUOTED = re.compile(r'[“"「][^“”"「」]{0,200}[”"」]')


class Wall(NamedTuple):
    # Such as "a captcha".
    kind: str
    # If not, the page has other text too: it may be a teaser, or a story about such things.
    certain: bool


def find_wall(page: Page) -> Wall | None:
    title, encoded = _folded(page.title), page.text[: MAX_WALL_SIZE + 1].encode()
    parts = [part.strip(" .!?。") for part in _TITLE_PARTS.split(title)]
    titled = [kind for kind, (titles, _) in PATTERNS.items() if any(map(titles.fullmatch, parts))]
    if len(encoded) > MAX_WALL_SIZE:
        return Wall(titled[0], certain=False) if titled and not page.published else None
    if not titled and len(encoded) > 3 * _EDGE and not _has_phrase_at_edge(encoded):
        return None
    sentences = _SENTENCE.findall(_QUOTED.sub("", _folded(page.text)))
    said, stock = [], set[str]()
    for kind, (_, phrases) in PATTERNS.items():
        if found := list(filter(phrases.search, sentences)):
            said.append(kind)
            stock.update(found)
    is_short = len(encoded) < _MAX_TEXT_BESIDE_FORM and not (page.published or page.selected)
    if is_short and not (titled or said) and (form := _form_of(page)):
        return Wall(form, certain=True)
    if not (titled or said):
        return None
    other = sum(len(one.encode()) for one in sentences if one not in stock)
    # A wall hardly ever says when it was published.
    if page.published:
        certain = bool(said) and not other and (bool(titled) or REMOVED in said)
    elif titled:
        certain = titled[0] in said or other < (_OTHER_TEXT_UNDER_TITLE if said else _OTHER_TEXT)
    else:
        is_furniture = is_index(page) and REMOVED not in said
        certain = other < _OTHER_TEXT * len(stock) and not is_furniture
        certain &= not _ANNOUNCEMENT.search(title)
    return Wall((titled or [PAYWALL] * (PAYWALL in said) or said)[0], certain and not page.selected)


def is_index(page: Page) -> bool:
    headlines = (link for link in page.anchors if link.is_headline)
    return len(list(islice(headlines, _INDEX_HEADLINES))) == _INDEX_HEADLINES


def _has_phrase_at_edge(encoded: bytes) -> bool:
    edges = _folded((encoded[:_EDGE] + b"\n" + encoded[-_EDGE:]).decode(errors="ignore"))
    return any(phrases.search(edges) for _, phrases in PATTERNS.values())


def _form_of(page: Page) -> str | None:
    """The kind of form that stands in an article's place, on a page with little else."""
    if len(page.links) <= _MAX_LINKS_BESIDE_FORM and not is_index(page):
        for kind, selector in _FORMS.items():
            for element in page.document.css(selector):
                if element.tag != "script" and not _is_beside_article(element):
                    return kind
    return None


def _is_beside_article(element: LexborNode) -> bool:
    outer: LexborNode | None = element
    while outer is not None and outer.tag != "body":
        names = f"{outer.tag} {outer.attrs.get('class')} {outer.attrs.get('id')}"
        if _BESIDE_ARTICLE.search(names):
            return True
        outer = outer.parent
    return False


def has_paywall(lines: Iterable[str]) -> bool:
    """Whether any short line, in the article or beside it, asks the reader to pay."""
    shown = _folded("\n".join(line for line in lines if len(line) < _OTHER_TEXT_UNDER_TITLE))
    return bool(PATTERNS[PAYWALL][1].search(shown))


def _folded(text: str) -> str:
    # A line ends a sentence.
    return fold_text(text.replace("’", "'").replace("\n", "!"))
