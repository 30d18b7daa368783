"""Checks the `limit` of a request."""

from wenliu.errors import InvalidInput


def checked_limit(requested: int, default: int, maximum: int = 1000) -> int:
    if requested > maximum:
        raise InvalidInput(f"at most {maximum:,} can be listed, not {requested:,}")
    return requested or default
