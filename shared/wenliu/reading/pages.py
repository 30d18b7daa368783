"""Saved web pages, singly or in WARC archives."""

from collections.abc import Iterator
from typing import IO

from wenliu.errors import InvalidInput
from wenliu.reading.fields import Numbered, Record
from wenliu.web.decoding import MAX_PAGE_BYTES, decode_page
from wenliu.web.pages import extract_page


def page_record(file: IO[bytes], url: str | None, content_type: str = "") -> Record:
    content = file.read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        raise InvalidInput("a page may take at most 20 MB")
    page = extract_page(decode_page(content, content_type), url)
    said = {"title": page.title, "text": page.text, "published": page.published}
    return {"url": url or page.canonical, "links": page.links, **said}


def read_warc(file: IO[bytes]) -> Iterator[Numbered]:
    """The HTML pages that were fetched whole, numbered by record."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    try:
        for number, entry in enumerate(ArchiveIterator(file), 1):
            headers = entry.http_headers
            if entry.rec_type != "response" or not headers or headers.get_statuscode() != "200":
                continue
            if "html" in (content_type := headers.get_header("Content-Type", "")).lower():
                url = entry.rec_headers.get_header("WARC-Target-URI")
                try:
                    yield number, page_record(entry.content_stream(), url, content_type)
                except InvalidInput as error:
                    yield number, error
    except ArchiveLoadFailed as error:
        raise InvalidInput(f"not a whole WARC archive: {str(error)[:100]}") from error
