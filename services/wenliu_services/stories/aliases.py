"""Changes to the story aliases, computed in memory. An alias ends with its last document."""

from collections.abc import Iterable, Sequence

import orjson

from wenliu.storage.connection import Store
from wenliu.storage.story_aliases import ABSORBED, current_stories
from wenliu_services.stories.table import Merge


def story_name(story_id: int) -> str:
    return f"{story_id:016x}"


class AliasChanges:
    def __init__(self, store: Store, merges: Sequence[Merge], leaving: Iterable[int]) -> None:
        """`leaving` has the story id stored on each document that left, after the merges."""
        # What to write to the two hashes. An empty value removes its field.
        self.aliases: dict[str, str] = {}
        self._absorbed: dict[str, dict[str, int]] = {}
        stored_ids = list(map(story_name, leaving))
        before = current_stories(store, stored_ids)
        merged = [story_name(i) for merge in merges for i in (merge.absorbed, merge.survivor)]
        names = [
            *merged,
            *(
                current_id
                for stored_id, current_id in zip(stored_ids, before, strict=True)
                if current_id != stored_id
            ),
        ]
        for name, stored in zip(names, store.hmget(ABSORBED, names) if names else (), strict=True):
            self._absorbed[name] = orjson.loads(stored or b"{}")
        for merge in merges:
            self._merge(story_name(merge.absorbed), merge.size, story_name(merge.survivor))
        current = [
            self.aliases.get(stored_id, current_id)
            for stored_id, current_id in zip(stored_ids, before, strict=True)
        ]
        for stored_id, current_id in zip(stored_ids, current, strict=True):
            if stored_id != current_id:
                self._leave(stored_id, current_id)
        self.left = [int(name, 16) for name in current]

    @property
    def absorbed(self) -> dict[str, str]:
        counts = self._absorbed.items()
        return {name: orjson.dumps(ids).decode() if ids else "" for name, ids in counts}

    def _merge(self, absorbed: str, size: int, survivor: str) -> None:
        moving, self._absorbed[absorbed] = self._absorbed[absorbed], {}
        if direct_members := size - sum(moving.values()):
            moving[absorbed] = direct_members
        self._absorbed[survivor] |= moving
        self.aliases |= dict.fromkeys(moving, survivor)

    def _leave(self, alias: str, story: str) -> None:
        counts = self._absorbed[story]
        # It is missing if another replica has written meanwhile, and then nothing is stored.
        counts[alias] = counts.get(alias, 1) - 1
        if not counts[alias]:
            del counts[alias]
            self.aliases[alias] = ""
