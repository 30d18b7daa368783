"""The canonical form of a URL, which is the id of a document that brings none."""

import ada_url


def canonical_url(url: str, base: str | None = None) -> str | None:
    """None for anything but a valid HTTP or HTTPS address."""
    try:
        parsed = ada_url.URL(url, base)
    except ValueError:
        return None
    parsed.hash = ""
    return parsed.href if parsed.protocol in ("http:", "https:") else None
