"""Stories that have merged. Documents keep the id that they were given, and readers resolve it."""

from collections.abc import Sequence

import orjson

from wenliu.storage.connection import Store, key
from wenliu.v1.document_pb2 import Document

TAG = "stories"
# A hash from each absorbed id to the story that it is now part of. There are no chains.
ALIASES = key(TAG, "aliases")
# A hash from a story to a JSON object: each id that it absorbed, and how many documents have it.
ABSORBED = key(TAG, "absorbed")


def current_stories(store: Store, stories: Sequence[str]) -> list[str]:
    found = store.hmget(ALIASES, stories) if any(stories) else [None] * len(stories)
    return [now.decode() if now else story for story, now in zip(stories, found, strict=True)]


def resolve_stories(store: Store, documents: Sequence[Document]) -> None:
    stories = current_stories(store, [document.story for document in documents])
    for document, story in zip(documents, stories, strict=True):
        document.story = story


def story_ids(store: Store, story: str) -> list[str]:
    """Every id that a document of this story may have, the current one first."""
    (current,) = current_stories(store, [story])
    return [current, *orjson.loads(store.hget(ABSORBED, current) or b"{}")]
