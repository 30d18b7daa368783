"""Changes to the story aliases, worked out in memory. An alias goes with its last document."""

from collections.abc import Iterable, Sequence

import orjson

from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import ABSORBED, current_stories
from wenliu_services.stories.table import Merge


def story_name(story_id: int) -> str:
    return f"{story_id:016x}"


class AliasChanges:
    def __init__(self, store: Store, merges: Sequence[Merge], leaving: Iterable[int]) -> None:
        """`leaving` has the id borne by each document that left, after the merges."""
        # What to write to the two hashes. An empty value removes its field.
        self.aliases: dict[str, str] = {}
        self._absorbed: dict[str, dict[str, int]] = {}
        borne = list(map(story_name, leaving))
        before = current_stories(store, borne)
        merged = [story_name(i) for merge in merges for i in (merge.absorbed, merge.survivor)]
        names = [*merged, *(now for own, now in zip(borne, before, strict=True) if now != own)]
        for name, stored in zip(names, store.hmget(ABSORBED, names) if names else (), strict=True):
            self._absorbed[name] = orjson.loads(stored or b"{}")
        for merge in merges:
            self._merge(story_name(merge.absorbed), merge.size, story_name(merge.survivor))
        current = [self.aliases.get(own, now) for own, now in zip(borne, before, strict=True)]
        for own, now in zip(borne, current, strict=True):
            if own != now:
                self._leave(own, now)
        self.left = [int(name, 16) for name in current]

    @property
    def absorbed(self) -> dict[str, str]:
        counts = self._absorbed.items()
        return {name: orjson.dumps(ids).decode() if ids else "" for name, ids in counts}

    def _merge(self, absorbed: str, size: int, survivor: str) -> None:
        moving, self._absorbed[absorbed] = self._absorbed[absorbed], {}
        if own := size - sum(moving.values()):
            moving[absorbed] = own
        self._absorbed[survivor] |= moving
        self.aliases |= dict.fromkeys(moving, survivor)

    def _leave(self, alias: str, story: str) -> None:
        counts = self._absorbed[story]
        # It is missing if another replica has written meanwhile, and then nothing is stored.
        counts[alias] = counts.get(alias, 1) - 1
        if not counts[alias]:
            del counts[alias]
            self.aliases[alias] = ""
