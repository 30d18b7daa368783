"""Address completion: finding the division whose lineage best matches an address's names."""

from collections.abc import Sequence
from typing import NamedTuple

from wenliu.nlp.addresses.divisions import CITY, TOWN, Division, divisions, stem_of
from wenliu.nlp.addresses.former_names import successors

# Match weights: the listed name, a short form or another suffix, or one wrong character.
EXACT, SHORTENED, MISSPELT = 6, 5, 2
# Added if the parser took the name for one of that level.
SAME_LEVEL = 1
# Added to the first city that an address names, so that a namesake far away cannot outweigh it.
FIRST_CITY = 2
MAX_CANDIDATES = 10
# Names that differ in these are different places, as 江东区 and 江北区 are.
_DIRECTIONS = frozenset("东南西北上下中")


class Completion(NamedTuple):
    divisions: tuple[Division, ...]  # from the province down, as far as is certain
    candidates: list[Division]  # if several fit equally well
    misspelt: dict[Division, int]  # which of the names stood for each corrected division


def complete(names: Sequence[tuple[str, int]]) -> Completion:
    """From folded names, each with the level that it seems to have."""
    name_weights = [_candidate_weights(name, level) for name, level in names]
    cities = (one for one, (_, level) in zip(name_weights, names, strict=True) if level == CITY)
    for division, weight in (first_city := next(cities, {})).items():
        if division.level <= CITY and weight >= SHORTENED:
            first_city[division] += FIRST_CITY
    alignments = {leaf: _align(leaf, name_weights) for weights in name_weights for leaf in weights}
    scores = {
        leaf: sum(name_weights[number][division] for division, number in alignment.items())
        for leaf, alignment in alignments.items()
        if leaf in alignment
        and _is_plausible(
            leaf, names[alignment[leaf]][0], name_weights[alignment[leaf]][leaf], len(alignment)
        )
    }
    if not scores:
        return Completion((), [], {})
    # Towns' names repeat all over the country, so one alone cannot outweigh a larger division.
    firm = {
        leaf: score
        for leaf, score in scores.items()
        if len(alignments[leaf]) > 1 or (leaf.level < TOWN and score >= SHORTENED)
    }
    scores = firm or scores
    top = max(scores.values())
    tied = [leaf for leaf, score in scores.items() if score == top]
    best = [leaf for leaf in tied if not any(other in leaf.ancestors for other in tied)]
    certain = tuple(d for d in best[0].lineage if all(d in leaf.lineage for leaf in best))
    misspelt = {
        division: number
        for division, number in alignments[best[0]].items()
        if division in certain and name_weights[number][division] < SHORTENED
    }
    return Completion(certain, best[:MAX_CANDIDATES] if len(best) > 1 else [], misspelt)


def _candidate_weights(name: str, level: int) -> dict[Division, int]:
    table = divisions()
    # Counties become districts and cities, and towns become subdistricts, under the same name.
    renamed = (
        d for d in table.named.get(stem_of(name), ()) if (d.level == TOWN) == (level == TOWN)
    )
    listed = table.named.get(name, ())
    weights = dict.fromkeys(renamed, SHORTENED)
    weights |= {d: EXACT if d.full == name else SHORTENED for d in listed}
    if successor := successors().get(name):
        weights.setdefault(successor, SHORTENED)
    # A valid name is never corrected.
    if not successor and not any(
        d.full == name or (d.level == TOWN) == (level == TOWN) for d in listed
    ):
        for d in table.alike(name):
            is_level = d.level == level or (d.level < TOWN > level)
            if is_level and not _differ_in_direction(name, d.full):
                weights.setdefault(d, MISSPELT)
    return {d: weight + SAME_LEVEL * (d.level == level) for d, weight in weights.items()}


def _differ_in_direction(name: str, other: str) -> bool:
    return any(a != b and {a, b} <= _DIRECTIONS for a, b in zip(name, other, strict=False))


def _align(leaf: Division, name_weights: list[dict[Division, int]]) -> dict[Division, int]:
    """Greedily assign names to the divisions of the lineage, by weight, using each name once."""
    options = [
        (-weights[division], number, division.level, division)
        for division in leaf.lineage
        for number, weights in enumerate(name_weights)
        if division in weights
    ]
    alignment: dict[Division, int] = {}
    for _, number, _, division in sorted(options, key=lambda option: option[:3]):
        if division not in alignment and number not in alignment.values():
            alignment[division] = number
    return alignment


def _is_plausible(leaf: Division, name: str, weight: int, names_matched: int) -> bool:
    """Reject a weak match that no other name supports, since it is usually a coincidence."""
    if names_matched > 1:
        return True
    if leaf.level == TOWN:
        return weight > EXACT
    return weight >= SHORTENED or len(name) > 2
