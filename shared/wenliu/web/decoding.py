"""The text of a page, feed or sitemap, by the WHATWG Encoding Standard."""

import re

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)

# After decompression.
MAX_PAGE_BYTES = 20 << 20

# What ISO-8859-1 and ASCII stand for. Servers name them by default, whatever the page is in.
_LATIN = "cp1252"
_CHINESE = ("gbk", "gb18030", "big5hkscs")
# No other encoding gives these by chance when it is read as UTF-8.
_HAN_RUN = re.compile("[\u4e00-\u9fff]{4}")


def page_encoding(content: bytes, content_type: str = "") -> str:
    """The byte-order mark, the header, then the page's own label, unless the bytes disprove it."""
    if marked := read_bom(content)[0]:
        return marked
    header = http_content_type_encoding(content_type)
    text = content.decode("utf-8", "replace")
    # Text in another encoding is mostly invalid as UTF-8. A few bad bytes are damaged UTF-8.
    is_utf8 = len(content) - len(text) > 2 * text.count("\ufffd")
    if header not in (None, _LATIN, "utf-8"):
        return "utf-8" if is_utf8 and _HAN_RUN.search(text) else header
    if is_utf8 or (header == "utf-8" and text.count("\ufffd") <= 1):
        return "utf-8"
    declared = html_body_declared_encoding(content)
    if declared not in (None, _LATIN, "utf-8"):
        return declared if header != _LATIN or declared in _CHINESE else _LATIN
    # Without its tags, so that the label is not read again.
    guessed = html_encoding(None, content.replace(b"<", b" "))
    return _LATIN if _LATIN in (header, declared) and guessed not in _CHINESE else guessed


def decode_page(content: bytes, content_type: str = "", encoding: str | None = None) -> str:
    text = to_unicode(content, encoding or page_encoding(content, content_type))
    return text.removeprefix("\ufeff")
