"""Gives each item of a feed a URL of its own, which it keeps while its link or words change.

No one field will do: feeds repeat GUIDs, share links, sign them anew and correct their titles.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import xxhash

from wenliu.core.urls import authority_of
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier.keys import fingerprint
from wenliu_services.frontier.obstacles import is_alike

# Items that have left the feed are remembered too, up to this many.
MAX_PAST_ITEMS = 500
_SUMMARY_KEPT = 200
_MAX_CANDIDATES = 10
_ALIKE = 0.7
_SIGNATURE = re.compile(
    r"(?<=[?&])(?:\w*(?:sig|sign|signature|token|nonce)|expires?|t|ts|time(?:stamp)?|auth_key"
    r"|chksm|x-amz-[\w-]+)=[^&#]*&?",
    re.IGNORECASE,
)


def remembered(item: StoredUrl) -> StoredUrl:
    words = f"{item.title}\n{item.summary}\n{item.published}\n{item.updated}"
    return StoredUrl(
        url=item.url,
        link=item.link,
        guid=item.guid,
        title=item.title[:_SUMMARY_KEPT],
        summary=item.summary[:_SUMMARY_KEPT],
        published=item.published,
        shared=item.shared,
        text_digest=xxhash.xxh3_64_intdigest(words.encode()),
    )


def unlinked_url(feed_url: str, published: str, item: StoredUrl) -> str:
    return f"{feed_url}#{fingerprint(f'{published} {item.title or item.summary}').hex()[:16]}"


def identify(
    listed: Sequence[StoredUrl], known: Sequence[StoredUrl], feed_url: str
) -> tuple[list[StoredUrl], list[StoredUrl]]:
    """The distinct items, with `url`, `shared` and `changed` set; and what to remember."""
    distinct: dict[tuple[str, ...], StoredUrl] = {}
    for item in listed:
        if item.link or item.title or item.summary:
            distinct.setdefault((item.link or item.published, item.title, item.summary), item)
    items = list(distinct.values())
    guids, links = Counter(one.guid for one in items), Counter(one.link for one in items)
    pages = Counter(one.url for one in items)
    for item in items:
        item.guid = item.guid if guids[item.guid] == 1 else ""
        has_fragment = item.link != item.url
        item.shared = (
            bool(item.link) and (pages[item.url] if has_fragment else links[item.link]) > 1
        )
    briefs = list(map(remembered, items))
    matches = _match(briefs, known)
    taken = {one.url for one in known}
    for at, (item, brief) in enumerate(zip(items, briefs, strict=True)):
        if old := matches.get(at):
            item.url, item.shared = old.url, item.shared or old.shared
            item.changed = (brief.text_digest, item.shared) != (old.text_digest, old.shared)
        else:
            if not item.link:
                item.url = unlinked_url(feed_url, item.published, item)
            elif item.shared or item.url in taken:
                item.shared = True
                item.url = item.link if links[item.link] == 1 else item.url
            if item.url in taken or (item.shared and "#" not in item.url):
                words = f"{item.guid} {item.link} {brief.text_digest}"
                item.url = f"{item.url.partition('#')[0]}#{fingerprint(words).hex()[:16]}"
            taken.add(item.url)
        brief.url, brief.shared = item.url, item.shared
    current = {one.url for one in items}
    return items, briefs + [one for one in known if one.url not in current][:MAX_PAST_ITEMS]


def _match(items: list[StoredUrl], known: Sequence[StoredUrl]) -> dict[int, StoredUrl]:
    """Each known item goes to one item at most, on the strongest evidence first."""
    index: dict[tuple[str, str], dict[str, StoredUrl]] = defaultdict(dict)
    for old in known:
        for clue in _clues(old):
            index[clue][old.url] = old
    matches: dict[int, StoredUrl] = {}
    tests: tuple[Callable[[StoredUrl, StoredUrl], bool], ...] = (
        lambda new, old: (new.link, new.text_digest) == (old.link, old.text_digest),
        lambda new, old: bool(new.guid) and new.guid == old.guid and _is_same(new, old),
        lambda new, old: new.title == old.title and _is_same(new, old),
        _is_same,
    )
    for test in tests:
        for at, new in enumerate(items):
            if at in matches:
                continue
            candidates = (
                old
                for clue in _clues(new)
                for old, _ in zip(index[clue].values(), range(_MAX_CANDIDATES), strict=False)
            )
            if found := next((old for old in candidates if test(new, old)), None):
                matches[at] = found
                for clue in _clues(found):
                    index[clue].pop(found.url, None)
    return matches


def _clues(item: StoredUrl) -> Iterator[tuple[str, str]]:
    yield "whole", f"{item.link} {item.text_digest}"
    for name in ("guid", "link", "title", "summary", "published"):
        if value := getattr(item, name):
            yield name, value


def _is_same(new: StoredUrl, old: StoredUrl) -> bool:
    same_time, same_title = new.published == old.published, new.title == old.title
    same_date = same_time and bool(new.published)
    same_minute = same_date and "T00:00:00" not in new.published
    same_words = same_title and old.summary in ("", new.summary)
    same_page = _unsigned(new.link) == _unsigned(old.link)
    same_path = new.link.partition("?")[0] == old.link.partition("?")[0]
    own_link = bool(new.link) and new.link == old.link and not (new.shared or old.shared)

    def alike() -> bool:
        summary = new.summary if old.summary else ""
        return is_alike(new.title + summary, old.title + old.summary, _ALIKE)

    if new.guid and new.guid == old.guid:
        if same_page:
            same_fragment = new.link.partition("#")[2] == old.link.partition("#")[2]
            is_linked = bool(new.link) and same_fragment and not new.shared
            return is_linked or same_time or same_title or alike()
        return (same_path and (same_minute or same_title)) or (same_date and alike())
    if not same_page:
        same_host = new.link and old.link and authority_of(new.link) == authority_of(old.link)
        return same_words and bool((same_path and same_date) or (same_host and same_minute))
    if same_words and (same_time or own_link):
        return True
    if new.guid and old.guid and not new.guid.startswith("http"):
        return own_link and same_date and alike()
    if own_link:
        return same_time or same_title or alike()
    same_part = same_title or (bool(new.summary) and new.summary == old.summary)
    if new.link and "#" in new.link and new.link == old.link:
        return same_time or same_part or alike()
    return (same_minute and same_part) or ((same_date or (same_time and same_part)) and alike())


def _unsigned(link: str) -> str:
    return _SIGNATURE.sub("", link.partition("#")[0]).rstrip("?&")
