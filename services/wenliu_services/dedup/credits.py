"""Finds the times and counters of credit lines, which differ between reprints of one text.

The patterns read folded text. A time counts only beside a cue, since others are part of the news.
"""

import re
from collections.abc import Iterator

import numpy as np

from wenliu.core.text.folding import as_text
from wenliu.core.text.kinds import DIGIT, HAN, SPACE
from wenliu.native.jit import I32, U8, U32, inline, kernel

# Credit lines are looked for in this many characters at each end of a body.
EDGE = 160

_PUBLISHED = ("发布", "发表", "发稿", "更新", "编辑", "published", "updated", "posted", "modified")
_CREDITS = ("来源", "作者", "编辑", "责编", "记者", "source", "author", "editor")
_COUNTERS = ("阅读", "浏览", "点击", "访问", "评论", "点赞", "转发", "人气")
_COUNTED = ("views", "reads", "comments", "likes")
_DATELINES = ("日电", "日讯", "日消息", "日专电")
_AGENCIES = ("reuters)", "ap)", "afp)", "xinhua)", "bloomberg)", "upi)")

_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:\d{4} ?年 ?)?\d\d? ?月 ?\d\d? ?日|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d{2,4}"
    rf"|\d\d-\d\d(?= \d\d:)|(?:{_MONTH} \d\d?(?!\d)(?:st|nd|rd|th)?|\d\d? {_MONTH})(?:,? \d{{4}})?"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?: (?:utc|gmt|[a-z]{1,2}t)\b|z)?"
_AGO = r"\d+ ?(?:分钟|小时|天)前|\d+ (?:min|minute|hour|day)s? ago"
_TIME = re.compile(
    rf"(?:{_DATE})(?:(?:[ ,t]{{0,3}}| at ){_CLOCK})?|{_CLOCK}(?:,? (?:{_DATE}))?|{_AGO}"
)
# A number before a unit or a separator, or a word that may be a month.
_TIME_START = re.compile(r"[0-9jfmasond](?:(?<=\d)\d*+(?=[-/.: 年月分小天mhd])|(?<!\d)[a-z]*)")

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]? )?"
_CREDIT = rf"(?:{'|'.join(_CREDITS)}) ?[:/|]"
_AFTER_PUBLISHED = re.compile(
    rf"(?:{'|'.join(_PUBLISHED)})(?:时间|日期|于| on| at)?[: ]*{_WEEKDAY}\Z"
)
# Such as 停水时间, or the end of a period.
_AFTER_SUBJECT = re.compile(r"(?:[一-鿿](?:时间|日期)[:\s]*|[至到] ?)\Z")
_AFTER_CREDIT = re.compile(rf"(?:{_CREDIT}|记者 |(?:\A|\n)by [a-z]+ [a-z])[^\n。!?;]{{0,60}}\Z")
_BEFORE_CREDIT = re.compile(rf"[^\n。,!?;]{{0,20}}?{_CREDIT}")
_BEFORE_DATELINE = re.compile(
    rf"(?<=日)(?:{'|'.join(cue[1:] for cue in _DATELINES)})(?![一-鿿])"
    rf"| ?\((?:{'|'.join(map(re.escape, _AGENCIES))})"
)
_SENTENCE_GOES_ON = re.compile(r",?[一-鿿]|, [a-z]+ [a-z]")
_NUMBER = r"\d[\d,.]*[万kmw]?\+?"
_COUNTER = re.compile(
    rf"(?:(?:{'|'.join(_COUNTERS)})(?:量|数|次数|人数)?[:( ]+|(?:{'|'.join(_COUNTED)})(?:: ?| ?\())"
    rf"({_NUMBER})(?=次|人|[^\w%]|\Z)"
    rf"|({_NUMBER}) ?(?:[次人条]?(?:{'|'.join(_COUNTERS)})|{'|'.join(_COUNTED)})"
    r"(?= *(?:[\n|·)]|\Z)| +\d)"
    # An editor's staff number.
    r"|(?:编辑|责编) ?: ?[^\s\d。,]{0,8} ?[a-z_]*(\d+)(?![\w:/-])"
)
_COUNTER_CUE = re.compile("|".join((*_COUNTERS, *_COUNTED, "编辑", "责编")))

_CUES = sorted({*_PUBLISHED, *_CREDITS, *_COUNTERS, *_COUNTED, *_DATELINES, *_AGENCIES})
_CUE_CHARS = np.array(_CUES).view(np.uint32).reshape(len(_CUES), -1)
_CUE_PAIRS = np.zeros(1 << 16, np.uint8)
_CUE_PAIRS[(_CUE_CHARS[:, 0] * 31 + _CUE_CHARS[:, 1]) & 0xFFFF] = 1
_COLON, _B, _Y = map(ord, ":by")


def without_credits(chars: U32, kinds: U8, bounds: I32) -> U8:
    """A copy of `kinds`, in which the times and counters of each body's credit lines are spaces."""
    kinds = kinds.copy()
    for start, end, opens, closes in _edges_with_cues(chars, kinds, bounds, _CUE_CHARS, _CUE_PAIRS):
        for first, last in _credit_spans(as_text(chars[start:end]), opens, closes):
            kinds[start + first : start + last] = SPACE
    return kinds


def _credit_spans(edge: str, opens: bool, closes: bool) -> Iterator[tuple[int, int]]:
    for time in _times(edge):
        before, after = edge[: time.start()], edge[time.end() :]
        if _BEFORE_DATELINE.match(edge, time.end()):
            yield time.span()
        elif _SENTENCE_GOES_ON.match(after) and not _BEFORE_CREDIT.match(after[:5]):
            continue
        elif _AFTER_PUBLISHED.search(before[-30:]):
            yield time.span()
        elif not _AFTER_SUBJECT.search(before[-8:]):
            first_line = opens and not before.strip() and after.lstrip(" ")[:1] == "\n"
            last_line = closes and not after.strip() and before.rstrip(" ")[-1:] == "\n"
            is_stamp = (first_line or last_line) and ":" in time[0]
            if is_stamp or _BEFORE_CREDIT.match(after) or _AFTER_CREDIT.search(before):
                yield time.span()
    if _COUNTER_CUE.search(edge):
        for counter in _COUNTER.finditer(edge):
            yield counter.span(counter.lastindex or 0)


def _times(edge: str) -> Iterator[re.Match[str]]:
    """As `_TIME.finditer`, which would try the whole pattern at every character."""
    at = 0
    while start := _TIME_START.search(edge, at):
        time = _TIME.match(edge, start.start())
        at = (time or start).end()
        if time:
            yield time


@kernel
def _edges_with_cues(
    chars: U32, kinds: U8, bounds: I32, cues: U32, pairs: U8
) -> list[tuple[int, int, bool, bool]]:
    """The ends of bodies that the patterns could match, and whether each opens or closes its body.

    The patterns cost more than the rest of a sketch, and most texts have no credit line.
    """
    edges = []
    for document in range(len(bounds) // 2):
        body, end = np.int64(bounds[2 * document + 1]), np.int64(bounds[2 * document + 2])
        is_short = bool(end - body <= 2 * EDGE)
        head = end if is_short else body + EDGE
        has_byline = end - body > 2 and chars[body] == _B and chars[body + 1] == _Y
        if has_byline or _has_cue(chars[body:head], kinds[body:head], cues, pairs):
            edges.append((body, head, True, is_short))
        if not is_short and _has_cue(chars[end - EDGE : end], kinds[end - EDGE : end], cues, pairs):
            edges.append((end - EDGE, end, False, True))
    return edges  # type: ignore[return-value]


@inline
def _has_cue(chars: U32, kinds: U8, cues: U32, pairs: U8) -> bool:
    """Whether there is a digit, and a cue or a time of day."""
    has_digit = has_cue = False
    for at in range(len(chars) - 1):
        has_digit |= kinds[at + 1] == DIGIT
        if chars[at] == _COLON:
            has_cue |= at > 0 and kinds[at - 1] == DIGIT and kinds[at + 1] == DIGIT
        elif pairs[(chars[at] * 31 + chars[at + 1]) & 0xFFFF] and not (
            at > 0 and kinds[at] < HAN and DIGIT < kinds[at - 1] < HAN
        ):
            for cue in range(len(cues)):
                size, most = 0, min(cues.shape[1], len(chars) - at)
                while size < most and cues[cue, size] == chars[at + size]:
                    size += 1
                has_cue |= size == cues.shape[1] or cues[cue, size] == 0
    return has_digit and has_cue
