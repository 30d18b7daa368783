"""Small inputs that unpack to far more than a process is allowed to hold."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib

import openpyxl
import zstandard

MB = 1 << 20
UNPACKED_MB = 600
COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstandard.compress,
}


def bomb(suffix, head=b"", unit=b"a", megabytes=UNPACKED_MB):
    """Each of these formats may be several streams end to end."""
    compress = COMPRESSORS[suffix]
    return compress(head + unit) + compress(unit * (MB // len(unit))) * megabytes


def one_gzip_stream(head=b"", megabytes=UNPACKED_MB):
    """Cut off before its checksum, which no reader should reach."""
    stream = zlib.compressobj(wbits=31)
    first, again = (
        stream.compress(part) + stream.flush(zlib.Z_FULL_FLUSH) for part in (head, b"a" * MB)
    )
    return first + again * megabytes


def workbook(rows, megabytes=0, unit=b"a"):
    """With these rows of XML under a header. `unit` is repeated in place of a `*`."""
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["text"])
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name).replace(b"</sheetData>", rows + b"</sheetData>")
            head, star, tail = content.partition(b"*")
            with new.open(name, "w") as part:
                part.write(head)
                for _ in range(megabytes if star else 0):
                    part.write(unit * (MB // len(unit)))
                part.write(tail)
    return changed.getvalue()


def warc_head(http_headers, body_size):
    http = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + http_headers + b"\r\n"
    return (
        b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://paper.test/\r\n"
        b"Content-Length: %d\r\n\r\n%b" % (len(http) + body_size, http)
    )
