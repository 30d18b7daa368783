"""A collection's synonyms, looked up by the stems of their tokens."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from wenliu.core.text.folding import fold
from wenliu.engine.index.tokens import FORM_BITS, tokenize
from wenliu.engine.query.postfix import POSSESSIVE
from wenliu.native.deadlines import needs_thread
from wenliu.storage.connection import Store
from wenliu.storage.outages import OUTAGES
from wenliu.storage.synonyms import StoredSynonyms
from wenliu.v1.synonyms_pb2 import SynonymRule

Stems = tuple[int, ...]


def stems_of(texts: Sequence[str]) -> list[Stems]:
    """Texts that have the same stems are the same to an unquoted query."""
    tokens = tokenize(fold([POSSESSIVE.sub("", text) for text in texts]))
    stems = (tokens.ids >> FORM_BITS).tolist()
    return [tuple(stems[first:last]) for first, last in pairwise(tokens.bounds.tolist())]


class Synonyms:
    """As in Solr, the rules of one word add up, and a replacement is not replaced in its turn."""

    def __init__(self, rules: Iterable[SynonymRule] = ()) -> None:
        lists = [(list(rule.words), list(rule.replacements or rule.words)) for rule in rules]
        texts = list({text: None for both in lists for side in both for text in side})
        stems = dict(zip(texts, stems_of(texts), strict=True)) if texts else {}
        # What to search for in place of a word, which is among them unless it is replaced.
        self.meanings: dict[Stems, dict[Stems, str]] = {}
        for words, replacements in lists:
            meanings = {stems[text]: text for text in replacements}
            for word in words:
                known = self.meanings.get(stems[word])
                self.meanings[stems[word]] = known | meanings if known else meanings
        self.longest = max(map(len, self.meanings), default=0)


NO_SYNONYMS = Synonyms()


class _LiveSynonyms:
    def __init__(self, store: Store) -> None:
        self._stored = StoredSynonyms(store)
        self._lock = threading.Lock()
        self._loaded: dict[str, tuple[bytes, Synonyms]] = {}

    def of(self, collection: str) -> Synonyms:
        if not (revision := self._stored.revision(collection)):
            self._loaded.pop(collection, None)
            return NO_SYNONYMS
        if (loaded := self._loaded.get(collection)) and loaded[0] == revision:
            return loaded[1]
        needs_thread()
        with self._lock:
            loaded = self._loaded.get(collection)
            if not loaded or loaded[0] != revision:
                with suppress(*(OUTAGES if loaded else ())):
                    self._loaded[collection] = revision, Synonyms(self._stored.rules(collection))
            return self._loaded[collection][1]


_live = lru_cache(4)(_LiveSynonyms)


def synonyms_of(store: Store, collection: str) -> Synonyms:
    """The same object until they change. The last known ones stand while Redis is away."""
    return _live(store).of(collection)
