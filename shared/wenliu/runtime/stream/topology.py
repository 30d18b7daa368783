"""Which services there are, and in what order documents pass through them."""

from wenliu.errors import InvalidInput

# Each of these hands its batches to the next. The first reads `documents`.
CHAIN = ("segmenter", "tagger", "dedup", "spam", "classifier", "stories", "indexer")
# Each of these reads what the indexer has stored, and holds no other stage up.
FOLLOWERS = ("alerts", "pagerank")
STAGES = (*CHAIN, *FOLLOWERS)
SERVICES = (*STAGES, "frontier", "search", "insights", "gateway")
ESSENTIAL = frozenset({"segmenter", "indexer", "search", "gateway"})


def enabled_services(without: frozenset[str]) -> list[str]:
    if wrong := without - (set(SERVICES) - ESSENTIAL):
        optional = ", ".join(name for name in SERVICES if name not in ESSENTIAL)
        raise InvalidInput(f"cannot do without {', '.join(wrong)}; only without {optional}")
    return [name for name in SERVICES if name not in without]
