"""What a site asks of crawlers: robots.txt (RFC 9309) and X-Robots-Tag."""

import re
from functools import lru_cache

from protego import Protego

from wenliu.web.client import LONGEST_WAIT_SECONDS
from wenliu.web.pages import ROBOT_NAME

# The least that the RFC allows.
MAX_ROBOTS_BYTES = 500 << 10
ROBOTS_REDIRECTS = 5
ROBOTS_SECONDS = 3600

# A byte-order mark, or the part of one that some editors leave.
_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_FOR_ROBOT = re.compile(r"\s*(?!unavailable_after|max-)([\w-]+)\s*:(.*)")


class Robots:
    def __init__(self, content: bytes) -> None:
        self._rules = Protego.parse(_MARK.sub(b"", content).decode(errors="replace"))
        self.delay = min(self._rules.crawl_delay(ROBOT_NAME) or 0.0, LONGEST_WAIT_SECONDS)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, ROBOT_NAME)


parse_robots = lru_cache(256)(Robots)


def header_directives(header: str) -> set[str]:
    """Those of X-Robots-Tag lines that are for every robot, or for this one."""
    directives: set[str] = set()
    for line in header.lower().splitlines():
        named = _FOR_ROBOT.match(line)
        if not named or named[1] == ROBOT_NAME:
            directives.update((named[2] if named else line).replace(",", " ").split())
    return directives
