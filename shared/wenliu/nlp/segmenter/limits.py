"""How much text one call may ask a server to analyse word by word."""

from collections.abc import Sequence

from wenliu.errors import InvalidInput

# A response has a message for each word, and is about ten times the size of the request.
MAX_CHARACTERS = 200_000
MAX_TEXTS = 10_000


def check_texts(texts: Sequence[str]) -> list[str]:
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        raise InvalidInput(
            f"one call takes at most {MAX_TEXTS:,} texts, of {MAX_CHARACTERS:,} characters in all"
        )
    return list(texts)
