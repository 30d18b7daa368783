"""The text of a page, feed or sitemap."""

import codecs
import re
from contextlib import suppress

from wenliu.core.files import guess_encoding

# After decompression.
MAX_PAGE_BYTES = 20 << 20

_CHARSET = re.compile(
    r"""(?:charset|<\?xml[^>]{0,80}encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
_HEAD_BYTES = 8192
# As in a browser, a label stands for the largest character set of its family.
_SUPERSETS = {
    **dict.fromkeys(["gb2312", "gb_2312-80", "gbk", "x-gbk"], "gb18030"),
    **dict.fromkeys(["big5", "big-5", "x-x-big5"], "big5hkscs"),
    "shift_jis": "cp932",
    "euc-kr": "cp949",
}
# Servers' default charsets, which are often wrong.
_LATIN = ("iso-8859-1", "windows-1252", "us-ascii", "latin1")


def decode_page(content: bytes, content_type: str = "") -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    # Before any label, since a page that was converted to UTF-8 often keeps its old one.
    with suppress(UnicodeError):
        return content.decode("utf-8-sig")
    head = f"{content_type} {content[:_HEAD_BYTES].decode('latin-1')}".lower()
    for label in _CHARSET.findall(head):
        if label not in _LATIN and not label.startswith("utf"):
            with suppress(LookupError, UnicodeError):
                return content.decode(_SUPERSETS.get(label, label), "replace")
    return content.decode(guess_encoding(content), "replace").removeprefix("\ufeff")
