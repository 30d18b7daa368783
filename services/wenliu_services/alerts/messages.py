"""What is sent to an endpoint, and how sending fails."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from wenliu.core.urls import resolve_url
from wenliu.v1.alerts_pb2 import Alert
from wenliu.v1.search_pb2 import Hit

TIMEOUT_SECONDS = 15


class Report(NamedTuple):
    """A surge or a briefing."""

    kind: str
    title: str
    text: str
    # For a webhook, beside the title and the text.
    details: dict[str, object]
    html: str = ""


class Message(NamedTuple):
    """With no hits and no report, it is a test message."""

    alert: Alert
    key: str
    hits: Sequence[Hit] = ()
    report: Report | None = None
    has_more_parts: bool = False


class DeliveryError(Exception):
    def __init__(self, reason: str, refused: bool = False, retry_after_seconds: float = 0) -> None:
        super().__init__(reason)
        # The endpoint answers, and may take other messages.
        self.refused = refused
        self.retry_after_seconds = retry_after_seconds


def one_line(text: str) -> str:
    """With no line break, control character or invisible formatting."""
    line = " ".join(text.split())
    return "".join(char for char in line if unicodedata.category(char) not in ("Cc", "Cf"))


def web_address(url: str) -> str:
    """Escaped, with the fragment by which some sites name a page. Empty if not on the web."""
    resolved, fragment = resolve_url(url), quote(url.partition("#")[2], safe="/!?=&%")
    return resolved + f"#{fragment}" * bool(fragment) if resolved else ""


def clipped(text: str, max_bytes: int) -> str:
    if len(content := text.encode()) <= max_bytes:
        return text
    return content[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"
