"""The user dictionary in Redis. The segmenter service writes it, and any service may read it."""

from wenliu.nlp.segmenter.user_words import UserDictionary
from wenliu.storage.connection import Store, key
from wenliu.storage.reloadable import Reloadable

# A hash from each word's matching form to its tag, a tab, and the word as the user spelled it.
WORDS_KEY = key("words", "entries")
# A hash whose fields are the matching forms of the proposals that users turned down.
DISMISSED_KEY = key("dismissed", "entries")


class LiveWords(Reloadable[UserDictionary]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, key("words", "revision"), self._read)

    def entries(self) -> dict[str, tuple[str, str]]:
        """Each word and its tag, by its matching form."""
        stored = self._store.hgetall(WORDS_KEY).items()
        parts = ((form.decode(), entry.decode().partition("\t")) for form, entry in stored)
        return {form: (word, tag) for form, (tag, _, word) in parts}

    def dismissed(self) -> set[str]:
        return {form.decode() for form in self._store.hgetall(DISMISSED_KEY)}

    def _read(self) -> UserDictionary:
        return UserDictionary({form: tag for form, (_, tag) in self.entries().items()})
