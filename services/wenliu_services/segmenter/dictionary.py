"""Changes to the user dictionary."""

from collections.abc import Iterable

from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.user_words import checked_words, matching_forms
from wenliu.storage.user_dictionary import DISMISSED_KEY, WORDS_KEY, LiveWords

# Every replica reads all the words again after a change.
MAX_WORDS = 500_000


class EditableWords(LiveWords):
    def add(self, words: Iterable[tuple[str, str]]) -> int:
        """From (word, tag) pairs. Returns how many were new."""
        entries = {form: f"{tag}\t{word}" for form, (word, tag) in checked_words(words).items()}
        if not entries:
            return 0
        new = self._store.hmget(WORDS_KEY, list(entries)).count(None)
        if self._store.hlen(WORDS_KEY) + new > MAX_WORDS:
            raise InvalidInput(f"the user dictionary holds at most {MAX_WORDS:,} words")
        self._store.hset(WORDS_KEY, mapping=entries)
        self.announce_and_wait()
        return int(new)

    def remove(self, words: list[str]) -> int:
        removed = self._store.hdel(WORDS_KEY, *matching_forms(words)) if words else 0
        self.announce_and_wait()
        return int(removed)

    def dismiss(self, words: list[str], undo: bool) -> None:
        if not (forms := list(checked_words((word, "") for word in words))):
            return
        if undo:
            self._store.hdel(DISMISSED_KEY, *forms)
        elif self._store.hlen(DISMISSED_KEY) + len(forms) > MAX_WORDS:
            raise InvalidInput(f"at most {MAX_WORDS:,} words can be dismissed")
        else:
            self._store.hset(DISMISSED_KEY, mapping=dict.fromkeys(forms, ""))
        # The new revision expires cached proposals.
        self.announce_and_wait()

    def listed(self, words: list[str]) -> list[tuple[str, str]]:
        """These words with their tags, or all if none is named."""
        entries = self.entries()
        forms = dict.fromkeys(matching_forms(words)) or sorted(entries)
        return [entries[form] for form in forms if form in entries]
