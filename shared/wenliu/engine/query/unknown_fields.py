"""What becomes of a name that is no field: an error that offers the nearest, or else text."""

import difflib
from collections.abc import Collection, Sequence
from datetime import tzinfo

from wenliu.core.text.folding import fold_text
from wenliu.engine.query.field_syntax import (
    LONG_FORM,
    RESERVED,
    Mention,
    Reading,
    own_name,
    query_name,
    with_colons_escaped,
)
from wenliu.engine.query.syntax import own_fields_in
from wenliu.errors import InvalidInput

# How alike a field's name must be to be offered, and to show that a headline is a mistyped filter.
_OFFERED, _MISTYPED = 0.6, 0.8
# One character of two.
_OFFERED_IN_CHINESE = 0.5
_INSTEAD = {
    "published": "use after: and before:",
    "ingested": "use after: and before:",
    "text": "write the words alone",
    "spam": "use is:spam",
}


def unknown_as_text(
    query: str, zone: tzinfo, unknown: Collection[str], known: Sequence[str], least: Reading
) -> str:
    """The query with each unknown name made text, if it has a reading of `least` or more.

    Any other unknown name is an error. `known` are the names of the own fields.
    """
    found = [one for one in own_fields_in(query, zone)[0] if own_name(one.written) in unknown]
    for mention in found:
        name = own_name(mention.written)
        mistyped = mention.reading == Reading.PROSE and _nearest(name, known, _MISTYPED)
        if mention.reading < least or mistyped:
            raise unknown_field(name, known, _how_to_escape(query, mention))
    return with_colons_escaped(query, [mention.colon for mention in found])


def unknown_field(name: str, known: Sequence[str], advice: str = "") -> InvalidInput:
    written = query_name(name[:100])
    if name.lower() in RESERVED and not advice:
        return InvalidInput(f"{name} cannot be counted or sorted by; send a copy as another field")
    if name.lower() in _INSTEAD:
        offer = f": in a query, {_INSTEAD[name.lower()]}."
    elif nearest := _nearest(name, known, _OFFERED if name.isascii() else _OFFERED_IN_CHINESE):
        offer = f"; did you mean {' or '.join(nearest)}?"
    elif known:
        offer = f"; there are {', '.join(map(query_name, known[:8]))}{', …' * (len(known) > 8)}."
    else:
        offer = "."
    later = f"For a field that has not come yet, write {LONG_FORM}{written.removeprefix(LONG_FORM)}"
    return InvalidInput(f"there is no field {written}{offer} {advice}{later}")


def _how_to_escape(query: str, mention: Mention) -> str:
    rest = query[mention.colon : mention.colon + 21]
    value = rest[0] + rest[1:].partition(" ")[0]
    example = f"{mention.written[:100]}\\{value}"
    return f"To search for it as text, put it in quotes or write {example}. "


def _nearest(name: str, known: Sequence[str], cutoff: float) -> list[str]:
    written = {fold_text(own): query_name(own) for own in known} | {one: one for one in RESERVED}
    folded = fold_text(name[:100])
    # Also `author.name` for `name`.
    nested = [one for one in written if one.endswith(f".{folded}")]
    close = difflib.get_close_matches(folded, sorted(written), 3, cutoff)
    return [written[one] for one in dict.fromkeys([*nested, *close])][:3]
