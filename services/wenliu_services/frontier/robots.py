"""What a site asks of crawlers: robots.txt (RFC 9309) and X-Robots-Tag."""

import re
from functools import lru_cache

from protego import Protego

from wenliu.web.client import MAX_WAIT_SECONDS
from wenliu.web.pages import ROBOT_NAME, robots_directives

# The least that the RFC allows.
MAX_ROBOTS_BYTES = 500 << 10
ROBOTS_REDIRECTS = 5
ROBOTS_SECONDS = 3600

# A byte-order mark, or the part of one that some editors leave.
_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
# RFC 9309 matches the product token alone, so `Wenliu/0.1.0` names this crawler.
_WITH_VERSION = re.compile(rf"(?im)^([ \t]*user-agent[ \t]*:[ \t]*{ROBOT_NAME})[/ (][^\r\n]*")
_FOR_ROBOT = re.compile(r"\s*(?!unavailable_after|max-)([\w-]+)\s*:(.*)")


class Robots:
    def __init__(self, content: bytes) -> None:
        text = _BOM.sub(b"", content).decode(errors="replace")
        self._rules = Protego.parse(_WITH_VERSION.sub(r"\1", text))
        self.delay = min(self._rules.crawl_delay(ROBOT_NAME) or 0.0, MAX_WAIT_SECONDS)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, ROBOT_NAME)


parse_robots = lru_cache(256)(Robots)


def header_directives(header: str) -> set[str]:
    """Those of X-Robots-Tag lines that are for every robot, or for this one."""
    directives: set[str] = set()
    for line in header.lower().splitlines():
        for_agent = _FOR_ROBOT.match(line)
        if not for_agent or for_agent[1] == ROBOT_NAME:
            directives.update(robots_directives(for_agent[2] if for_agent else line))
    return directives
