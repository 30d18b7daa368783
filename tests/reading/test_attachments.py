import io
import zipfile
import zlib

import pytest

from wenliu.errors import InvalidInput
from wenliu.web import attachments
from wenliu.web.attachments import read_attachment
from wenliu.web.pdf import join_lines

FONT = (
    b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts"
    b"[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)"
    b"/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Flags 6/Ascent 880/Descent -120"
    b"/FontBBox[0 -120 1000 880]>>>>]>>"
)


def page(*lines):
    """Each line is a type size and a text."""
    return b"".join(
        b"BT/F %d Tf 50 %d Td<%b>Tj ET\n"
        % (size, 750 - 40 * at, text.encode("utf-16-be").hex().encode())
        for at, (size, text) in enumerate(lines)
    )


def pdf(*pages, trailer=b""):
    kids = b" ".join(b"%d 0 R" % (4 + 2 * at) for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (len(pages), kids),
        FONT,
    ]
    for packed in map(zlib.compress, pages):
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed),
        ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % one for one in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R%b>>\n%%%%EOF" % (body, trailer)


def docx(body):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        xml = f'<document xmlns="{namespace}"><body>{body}</body></document>'
        archive.writestr("word/document.xml", xml)
    return saved.getvalue()


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


def test_a_pdf_is_read_in_paragraphs_across_lines_and_pages():
    first = page(
        *[(30, "青禾市人民政府文件"), (20, "关于停水的通知")],
        *[
            (12, "因为更换阀门，柳湾片区将在周二上午停"),
            (12, "水四小时，请沿线的居民和商户提前做好储"),
        ],
        (9, "— 1 —"),
    )
    second = page((12, "水准备。"), (12, "2024年5月6日"), (9, "— 2 —"))
    assert read_attachment(pdf(first, second)) == (
        "关于停水的通知",
        "青禾市人民政府文件\n关于停水的通知\n因为更换阀门，柳湾片区将在周二上午停水四小时，"
        "请沿线的居民和商户提前做好储水准备。\n2024年5月6日",
        "2024-05-06T00:00:00+08:00",
    )


def test_english_lines_join_with_a_space():
    lines = ["Notice", "The harbour will close to all", "ferries on Monday.", "1. Stay away."]
    assert (
        join_lines(lines)
        == "Notice\nThe harbour will close to all ferries on Monday.\n1. Stay away."
    )


def test_a_word_file_is_read_with_its_tables_and_accepted_changes():
    changed = "<p><r><t>停水</t></r><del><r><delText>三</delText></r></del>"
    changed += "<ins><r><t>四小时</t></r></ins></p>"
    table = f"<tbl><tr><tc>{paragraph('柳湾 &lt;b&gt;')}</tc></tr></tbl>"
    found = read_attachment(docx(paragraph("通知") + changed + table))
    assert found == ("通知", "通知\n停水四小时\n柳湾 <b>", "")


LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % (b"o" * 32, b"u" * 32)
UNREADABLE = {
    "OCR": lambda: pdf(b"0 0 100 100 re f"),
    "password": lambda: pdf(page((12, "密件")), trailer=LOCK),
    "damaged": lambda: b"%PDF-1.7\n1 0 obj",
    "cut short": lambda: docx(paragraph("通知"))[:-30],
    "200 times": lambda: docx(paragraph("a" * (5 << 20))),
    "save it as docx": lambda: b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"),
    "100 MB of memory": lambda: pdf(b"0 0 1 1 re f\n" * 1_000_000),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read_names_the_cause(cause, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_MEMORY_MB", 100)
    with pytest.raises(InvalidInput, match=cause):
        read_attachment(UNREADABLE[cause]())


def test_other_content_is_no_attachment():
    assert read_attachment(b"<p>%PDF-1.4 is a header") is None


def test_a_browsers_footer_is_left_out():
    printed = page((12, "明天停水。"), (8, "https://a.test/notice 1/1"))
    assert read_attachment(pdf(printed)).text == "明天停水。"
