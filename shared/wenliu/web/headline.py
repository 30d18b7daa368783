"""A page's own title, without the name of its site."""

import re

from wenliu.web.layout import Line

# A hyphen is a separator only outside a Latin word or a number.
_SEPARATOR = re.compile(r"\s*(?:[|｜_»]|--+|\s[-–—·:]+\s|(?<![A-Za-z\d])-|-(?![A-Za-z\d]))\s*")
_NOT_LETTERS = re.compile(r"[\W_]+")
_LONGEST = 300


def find_headline(lines: list[Line], declared: list[str]) -> tuple[str, int | None]:
    """The title and the line that shows it. `declared` are what `<title>` and the like say."""
    declared = [" ".join(title.split())[:_LONGEST] for title in declared if title.strip()]
    wholes = [_letters(title) for title in declared]
    cores = [
        max(_SEPARATOR.split(title), key=lambda part: len(part.encode())) for title in declared
    ]
    shortest = min((len(_letters(core)) for core in cores), default=0)
    longest = max(map(len, declared), default=0)

    def likelihood(line: Line) -> float:
        is_h1 = line.box.tag == "h1"
        is_heading = line.box.tag in ("h1", "h2", "h3") or "title" in line.box.names.lower()
        if len(line.text) > _LONGEST or not (
            is_heading or shortest <= len(line.text) <= 2 * longest
        ):
            return 0
        letters, is_plain_h1 = _letters(line.text), is_h1 and not line.linked
        leads = is_plain_h1 and any(whole.startswith(letters) for whole in wholes)
        if leads or (2 * len(letters) >= shortest and any(letters in whole for whole in wholes)):
            # A linked heading is often the site's name, or another story.
            return (
                len(letters)
                * (3 if is_h1 else 2 if is_heading else 1)
                * (0.6 if line.linked else 1)
            )
        overlap = _overlap(letters, wholes) if is_plain_h1 else 0
        return 2.5 * len(letters) * overlap if overlap > 0.4 else 0

    scores = list(map(likelihood, lines))
    if any(scores):
        best = scores.index(max(scores))
        return lines[best].text, best
    # Some sites declare only their own name on every page.
    for at, line in enumerate(lines):
        if line.box.tag == "h1" and not line.linked and len(_letters(line.text)) >= shortest:
            return line.text[:_LONGEST], at
    # With nothing to confirm it, only what trails the longest part is taken for the site's name.
    return (declared[0][: declared[0].index(cores[0])] + cores[0] if cores else ""), None


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _overlap(letters: str, wholes: list[str]) -> float:
    """The share of its runs of three characters that a declared title has too."""
    runs = [letters[at : at + 3] for at in range(len(letters) - 2)]
    return sum(any(run in whole for whole in wholes) for run in runs) / max(len(runs), 1)
