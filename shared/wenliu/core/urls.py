"""The canonical form of a URL, which is the id of a document that brings none."""

import re
from string import ascii_letters, digits

import ada_url

# Tracking and session parameters, which never select content. Names that some sites use for
# content, such as `from`, `ref` and `source`, are kept.
_TRACKING = re.compile(
    r"(?:utm_\w+|[gd]clid|gclsrc|[gw]braid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid"
    r"|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok|spm|spm_id_from|vd_source|bd_vid|isappinstalled"
    r"|share_(?:source|medium|plat|tag|token)|phpsessid|jsessionid)(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = frozenset(ascii_letters + digits + "-._~")

# Most URLs are already canonical, and this pattern is much faster than the parser.
_PLAIN = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++(?:/(?!\.)[\w.~,+-]*+)++", re.ASCII
)


def resolve_url(url: str, base: str | None = None) -> str | None:
    """The WHATWG form, without fragment or credentials. None unless it is valid HTTP or HTTPS."""
    if base is None and ":" not in url:
        return None
    try:
        href = ada_url.normalize_url(url) if base is None else ada_url.join_url(base, url)
    except ValueError:
        return None
    if not href.startswith(("http://", "https://")):
        return None
    href = href.partition("#")[0]
    if "@" in href:
        scheme, _, authority, path = href.split("/", 3)
        return f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    return href


def canonical_url(url: str, base: str | None = None) -> str | None:
    """As `resolve_url`, without tracking parameters, and with percent-escapes normalized."""
    if _PLAIN.fullmatch(url):
        return url
    href = resolve_url(url, base)
    if href is None:
        return None
    if "%" in href:
        href = _ESCAPE.sub(_normalize_escape, href)
    address, _, query = href.partition("?")
    if ";" in address:
        address = _SESSION_IN_PATH.sub("", address)
    if query:
        query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{address}?{query}" if query else address


def _normalize_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def origin_of(canonical: str) -> str:
    """Such as `https://example.com:8443`."""
    return canonical[: canonical.index("/", len("https://"))]


def authority_of(canonical: str) -> str:
    """The host, with its port unless that is the usual one: `example.com:8443`."""
    return canonical.split("/", 3)[2]


def has_userinfo(typed: str) -> bool:
    """Whether a URL, with or without its scheme, holds a user name or a password."""
    return bool(re.match(r"(?:[^/?#]*//)?[^/?#]*@", typed))
