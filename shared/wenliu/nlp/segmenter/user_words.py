"""The user dictionary: words that always stay whole, each with an optional tag."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from wenliu.core.columns import ENTITY_TYPES
from wenliu.core.text.folding import as_text, fold
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.phrases import phrase_table
from wenliu.nlp.segmenter.tags import POS_TAGS, standard_tag
from wenliu.nlp.segmenter.word_files import MAX_WORD_LENGTH

# A word's value in the table is the index of its tag here. 0 is no word.
USER_TAGS = (None, "", *POS_TAGS, *ENTITY_TYPES)
FIRST_POS_VALUE = 2
FIRST_ENTITY_VALUE = FIRST_POS_VALUE + len(POS_TAGS)
_VALUES = {tag: value for value, tag in enumerate(USER_TAGS)}


def matching_forms(words: list[str]) -> list[str]:
    """Two spellings are one word if they fold alike, however they are spaced."""
    folded = fold(words)
    text, bounds = as_text(folded.chars), folded.bounds.tolist()
    return [" ".join(text[a:b].split()) for a, b in pairwise(bounds)]


def checked_words(words: Iterable[tuple[str, str]]) -> dict[str, tuple[str, str]]:
    """From (word, tag) pairs: each word and its standard tag, by its matching form."""
    pairs = list(words)
    checked = {}
    for form, (word, tag) in zip(matching_forms([w for w, _ in pairs]), pairs, strict=True):
        if not 0 < len(form) <= MAX_WORD_LENGTH:
            raise InvalidInput(f"a word has 1 to {MAX_WORD_LENGTH} characters: {word[:120]!r}")
        if (standard := tag and standard_tag(tag)) is None:
            raise InvalidInput(
                f"{word!r} has the unknown tag {tag!r}: use PER, LOC or ORG, "
                f"one of {' '.join(POS_TAGS)}, or one of jieba's"
            )
        checked[form] = (" ".join(word.split()), standard)
    return checked


class UserDictionary:
    def __init__(self, tags: Mapping[str, str]) -> None:
        """From standard tags by matching form."""
        self.table = phrase_table({form: _VALUES[tag] for form, tag in tags.items()})

    @classmethod
    def of(cls, words: "UserWords") -> "UserDictionary":
        if isinstance(words, UserDictionary):
            return words
        if isinstance(words, str):
            raise InvalidInput("user words are a list of words, or a mapping from words to tags")
        pairs = words.items() if isinstance(words, Mapping) else ((word, "") for word in words)
        return cls({form: tag for form, (_, tag) in checked_words(pairs).items()})


UserWords = UserDictionary | Mapping[str, str] | Iterable[str]
