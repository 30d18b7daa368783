"""A page's own title, without the name of its site."""

import re

from wenliu.web.layout import Line

# A hyphen parts a title only where it is not inside a Latin word or a number.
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
    best, best_score = None, 0.0
    for at, line in enumerate(lines):
        if len(line.text) > _LONGEST:
            continue
        tag = line.box.tag
        is_heading = tag in ("h1", "h2", "h3") or "title" in line.box.names.lower()
        if not is_heading and not shortest <= len(line.text) <= 2 * max(
            map(len, declared), default=0
        ):
            continue
        letters = _letters(line.text)
        if 2 * len(letters) >= shortest and any(letters in whole for whole in wholes):
            score = len(letters) * (3.0 if tag == "h1" else 2 if is_heading else 1)
        elif tag == "h1" and not line.linked and _overlap(letters, wholes) > 0.4:
            score = 2.5 * len(letters) * _overlap(letters, wholes)
        else:
            continue
        if line.linked:
            score *= 0.6
        if score > best_score:
            best, best_score = at, score
    if best is not None:
        return lines[best].text, best
    first = next(
        (at for at, line in enumerate(lines) if line.box.tag == "h1" and not line.linked), None
    )
    if first is not None and len(_letters(lines[first].text)) > shortest:
        return lines[first].text[:_LONGEST], first
    return (cores[0] if cores else ""), None


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _overlap(letters: str, wholes: list[str]) -> float:
    """The share of its runs of three characters that a declared title has too."""
    runs = [letters[at : at + 3] for at in range(len(letters) - 2)]
    return sum(any(run in whole for whole in wholes) for run in runs) / max(len(runs), 1)
