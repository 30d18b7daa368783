"""From the names in an address to the one division that fits most of them."""

from collections.abc import Sequence
from typing import NamedTuple

from wenliu.nlp.addresses.divisions import TOWN, Division, divisions, stem_of

# What a name counts for: as it is listed, short or with another suffix, or with a wrong character.
EXACT, SHORTENED, MISSPELT = 6, 5, 2
# Added if the parser took the name for one of that level.
SAME_LEVEL = 1
MAX_CANDIDATES = 10


class Completion(NamedTuple):
    divisions: tuple[Division, ...]  # from the province down, as far as is certain
    candidates: list[Division]  # if several fit equally well
    misspelt: dict[Division, int]  # which of the names stood for each corrected division


def complete(names: Sequence[tuple[str, int]]) -> Completion:
    """From folded names, each with the level that it seems to have."""
    readings = [_readings(name, level) for name, level in names]
    fits = {leaf: _fit(leaf, readings) for reading in readings for leaf in reading}
    scores = {
        leaf: sum(readings[number][division] for division, number in fit.items())
        for leaf, fit in fits.items()
        if leaf in fit and _stands(leaf, names[fit[leaf]][0], readings[fit[leaf]][leaf], len(fit))
    }
    if not scores:
        return Completion((), [], {})
    top = max(scores.values())
    tied = [leaf for leaf, score in scores.items() if score == top]
    best = [leaf for leaf in tied if not any(other in leaf.ancestors for other in tied)]
    certain = tuple(d for d in best[0].lineage if all(d in leaf.lineage for leaf in best))
    misspelt = {
        division: number
        for division, number in fits[best[0]].items()
        if division in certain and readings[number][division] < SHORTENED
    }
    return Completion(certain, best[:MAX_CANDIDATES] if len(best) > 1 else [], misspelt)


def _readings(name: str, level: int) -> dict[Division, int]:
    table = divisions()
    # Counties become districts and cities, and towns become subdistricts, under the same name.
    renamed = (
        d for d in table.named.get(stem_of(name), ()) if (d.level == TOWN) == (level == TOWN)
    )
    listed = table.named.get(name, ())
    weights = dict.fromkeys(renamed, SHORTENED)
    weights |= {d: EXACT if d.full == name else SHORTENED for d in listed}
    # A name that exists can still be a slip, but only the other names can show that.
    alike = (d for d in table.alike(name) if d.level == level or (d.level < TOWN > level))
    weights = dict.fromkeys(alike, MISSPELT) | weights
    return {d: weight + SAME_LEVEL * (d.level == level) for d, weight in weights.items()}


def _fit(leaf: Division, readings: list[dict[Division, int]]) -> dict[Division, int]:
    """Which name stands for each division of the lineage. A name is used once, at its best."""
    options = [
        (-reading[division], number, division.level, division)
        for division in leaf.lineage
        for number, reading in enumerate(readings)
        if division in reading
    ]
    fit: dict[Division, int] = {}
    for _, number, _, division in sorted(options, key=lambda option: option[:3]):
        if division not in fit and number not in fit.values():
            fit[division] = number
    return fit


def _stands(leaf: Division, name: str, weight: int, names_fitted: int) -> bool:
    """With no other name to bear it out, a weak likeness is more often chance."""
    if names_fitted > 1:
        return True
    if leaf.level == TOWN:
        return weight > EXACT
    return weight >= SHORTENED or len(name) > 2
