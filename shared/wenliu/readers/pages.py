"""Saved web pages, singly or in WARC archives."""

import io
from collections.abc import Iterator
from typing import IO, Any, cast

import brotli

from wenliu.core.files import zstd
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Numbered, Record
from wenliu.web.decoding import MAX_PAGE_BYTES, decode_page
from wenliu.web.pages import extract_page

MAX_WARC_HEADER_BYTES = 1 << 20


def page_record(file: IO[bytes], url: str | None, content_type: str = "") -> Record:
    page = extract_page(decode_page(_read_page(file), content_type), url)
    said = {"title": page.title, "text": page.text, "published": page.published}
    return {"url": url or page.canonical, "links": page.links, **said}


def _read_page(file: IO[bytes]) -> bytes:
    content = file.read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        raise InvalidInput("a page may take at most 20 MB")
    return content


class _LimitedReader:
    """Limits the bytes read, since warcio puts no limit on a header's size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.left: float = MAX_WARC_HEADER_BYTES

    def read(self, size: int) -> bytes:
        if self.left < 0:
            raise InvalidInput("the headers of a WARC record may take at most 1 MB")
        content = self._file.read(size)
        self.left -= len(content)
        return content


def read_warc(file: IO[bytes]) -> Iterator[Numbered]:
    """The HTML pages that were fetched whole, numbered by record."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    limited = _LimitedReader(file)
    entries = ArchiveIterator(limited)
    # The file is already decompressed, and a second layer would bypass the size limit.
    entries.reader.set_decomp(None)
    try:
        for number, entry in enumerate(entries, 1):
            limited.left = float("inf")
            headers = entry.http_headers
            fetched = entry.rec_type == "response" and headers and headers.get_statuscode() == "200"
            content_type = headers.get_header("Content-Type", "") if fetched else ""
            if "html" in content_type.lower():
                url = entry.rec_headers.get_header("WARC-Target-URI")
                try:
                    yield number, page_record(_body(entry), url, content_type)
                except InvalidInput as error:
                    yield number, error
            while entry.length is not None and entry.raw_stream.read(1 << 20):
                pass
            limited.left = MAX_WARC_HEADER_BYTES
    except ArchiveLoadFailed as error:
        raise InvalidInput(f"not a whole WARC archive: {str(error)[:100]}") from error


def _body(entry: Any) -> IO[bytes]:
    """Chunks are joined first, since warcio would read and unpack each of them whole."""
    from warcio.bufferedreaders import ChunkedDataReader

    if entry.http_headers.get_header("Transfer-Encoding") == "chunked":
        entry.http_headers.remove_header("Transfer-Encoding")
        entry.raw_stream = ChunkedDataReader(io.BytesIO(_read_page(entry.raw_stream)))
    encoding = entry.http_headers.get_header("Content-Encoding", "").strip().lower()
    if encoding not in ("br", "zstd"):
        body: IO[bytes] = entry.content_stream()
        return body
    packed = _read_page(entry.raw_stream)
    try:
        if encoding == "zstd":
            with zstd.open(io.BytesIO(packed)) as stream:
                return io.BytesIO(_read_page(cast(IO[bytes], stream)))
        decoder = brotli.Decompressor()
        page = decoder.process(packed, output_buffer_limit=MAX_PAGE_BYTES + 1)
        if decoder.is_finished() or len(page) > MAX_PAGE_BYTES:
            return io.BytesIO(page)
    except (brotli.error, zstd.ZstdError, EOFError):
        pass
    # Browsers' archivers store the decoded body under its original header.
    if packed.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return io.BytesIO(packed)
    raise InvalidInput(f"the page's {encoding} encoding is damaged or cut short")
