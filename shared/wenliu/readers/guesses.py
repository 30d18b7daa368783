"""Columns that stand in for a field which a record lacks, as crawlers and databases name them."""

import re
from collections.abc import Mapping
from typing import Any

# The likeliest first. Names are in lower case, without punctuation.
BODIES = """微博正文 微博内容 评论内容 笔记内容 帖子内容 回答内容 文章正文 新闻正文 正文内容
    全文 文本 contenttext fulltext textraw rawcontent maintext articlebody articlecontent bodytext
    selftext postcontent newscontent markdown""".split()  # noqa: SIM905
_OTHERS = {
    "text": "desc description summary abstract excerpt digest snippet 摘要 简介 簡介 描述 内容摘要",
    "title": "笔记标题 视频标题 帖子标题 articletitle newstitle posttitle",
    # A comment's row names its post too, so the comment's own id comes first.
    "id": """commentid 评论id noteid 笔记id awemeid videoid contentid 微博id weiboid mblogid tweetid
        idstr id""",
    "url": """noteurl awemeurl contenturl articleurl posturl pageurl weburl permalink 文章链接
        新闻链接 笔记链接 微博链接 标题链接 详情链接""",
    "published": """time timestamp 时间 時間 pubtime publishedtime publisheddate publicationdate
        datepublished datepublish posttime postdate postedat releasetime releasedate 完整日期
        发表时间 发表日期 发文时间 發布日期 评论时间 createdat createtime createdtime createdate
        createdutc created ctime datetime 创建时间""",
}
STAND_INS = {field: names.split() for field, names in _OTHERS.items()}
STAND_INS["text"][:0] = BODIES
# A shorter one may be a row number, which would overwrite other files' documents.
SHORTEST_ID = 5

# A comma alone needs more after it, or a pair of names would pass.
_SENTENCE = re.compile(
    r"[\u4e00-\u9fff]{4}(?:，.{16}|，?.{0,16}[。！？])|(?:[A-Za-z]+,? ){5}[A-Za-z]+[.!?]"
)


def inner_text(value: Any) -> str:
    """The text in a list of strings, as Scrapy's loaders leave it, or in a field of WordPress."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(filter(None, map(str.strip, value)))
    if isinstance(value, dict) and isinstance(html := value.get("rendered"), str):
        from wenliu.web.pages import fragment_text

        return fragment_text(html)
    return ""


def longest_prose(record: Mapping[str, Any]) -> str | None:
    """The column, other than the title, with the longest text that is written in sentences."""
    found, longest = None, 0
    for name, value in record.items():
        is_longer = name != "title" and type(value) is str and len(value) > longest
        # The first test is a quick one, which ids and labels fail.
        if is_longer and (" " in value or not value.isascii()) and _SENTENCE.search(value, 0, 500):
            found, longest = name, len(value)
    return found
