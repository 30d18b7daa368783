"""What a request for an insight may ask."""

from wenliu.errors import InvalidInput


def checked_limit(asked: int, usual: int, most: int = 1000) -> int:
    if asked > most:
        raise InvalidInput(f"at most {most:,} can be listed, not {asked:,}")
    return asked or usual
