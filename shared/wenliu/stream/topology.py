"""Which services there are, and in what order documents pass through them."""

from wenliu.errors import InvalidInput

# Each chain reads `documents` for itself.
CHAINS = (
    ("segmenter", "tagger", "dedup", "spam", "classifier", "stories", "indexer", "alerts"),
    ("pagerank",),
)
STAGES = tuple(name for chain in CHAINS for name in chain)
SERVICES = (*STAGES, "frontier", "search", "insights", "gateway")
ESSENTIAL = frozenset({"segmenter", "indexer", "search", "gateway"})


def switched_on(without: frozenset[str]) -> list[str]:
    if wrong := without - (set(SERVICES) - ESSENTIAL):
        optional = ", ".join(name for name in SERVICES if name not in ESSENTIAL)
        raise InvalidInput(f"cannot do without {', '.join(wrong)}; only without {optional}")
    return [name for name in SERVICES if name not in without]


def chains(without: frozenset[str]) -> list[list[str]]:
    running = switched_on(without)
    kept = [[name for name in chain if name in running] for chain in CHAINS]
    return [chain for chain in kept if chain]
