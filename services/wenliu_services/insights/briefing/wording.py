"""A briefing's own words, in English and Chinese."""

from datetime import datetime, timedelta

from wenliu_services.insights.periods import midnight

# By the English, whose forms are singular|plural.
_CHINESE = {
    "Briefing: {subject}": "舆情简报：{subject}",
    "all documents": "全部文档",
    "{period} ({zone}), against {previous}": "{period}（{zone}），对比 {previous}",
    "{first} to {last}": "{first} 至 {last}",
    "No documents in this period.": "本期没有相关文档。",
    "{n:,} document|{n:,} documents": "{n:,} 篇",
    "{n:,} source|{n:,} sources": "{n:,} 个来源",
    "negative": "负面",
    "{n:,} negative": "负面 {n:,} 篇",
    "{count}, against none in the period before.": "本期共 {count}，上期没有。",
    "{count}, as many as in the period before.": "本期共 {count}，与上期持平。",
    "{count}, against {before:,} in the period before.": "本期共 {count}，上期 {before:,} 篇。",
    "{count}, up {change} from {before:,}.": (
        "本期共 {count}，比上期（{before:,} 篇）增加 {change}。"
    ),
    "{count}, down {change} from {before:,}.": (
        "本期共 {count}，比上期（{before:,} 篇）减少 {change}。"
    ),
    "{count}, {times} times the {before:,} of the period before.": (
        "本期共 {count}，是上期（{before:,} 篇）的 {times} 倍。"
    ),
    "The period before had {count}.": "上期有 {count}。",
    "Negative: {n:,} ({share}), against {before} before.": (
        "负面 {n:,} 篇，占 {share}，上期为 {before}。"
    ),
    "Negative: {n:,} ({share}).": "负面 {n:,} 篇，占 {share}。",
    "The busiest day was {day}, with {n:,}.": "{day} 最多，有 {n:,} 篇。",
    "The collection does not cover all of the period before.": "库中数据未覆盖整个上期。",
    "Volume and sentiment": "声量与情感",
    "This period": "本期",
    "Period before": "上期",
    "Documents": "文档数",
    "Negative": "负面",
    "Neutral": "中性",
    "Positive": "正面",
    "Top stories": "主要事件",
    "Most negative": "最负面的内容",
    "Leading sources": "主要来源",
    "Source": "来源",
    "Rising terms": "上升词",
    "Term": "词语",
    "Counts include copies. A model judges the sentiment of each whole document. "
    "Titles and sentences are quoted from the documents.": (
        "数量含转载。情感由模型按全文判断。标题和引文均摘自原文。"
    ),
}


class Wording:
    def __init__(self, language: str) -> None:
        self.language = language
        self.space = "" if language == "zh" else " "

    def __call__(self, english: str, **values: object) -> str:
        if self.language == "zh":
            return _CHINESE[english].format(**values)
        return english.split("|")[0 if values.get("n") == 1 else -1].format(**values)

    def span(self, first: str, last: str) -> str:
        return first if first == last else self("{first} to {last}", first=first, last=last)

    def period(self, after: str, before: str) -> str:
        """Whole days are named by the first and the last that they include."""
        start, end = map(datetime.fromisoformat, (after, before))
        if start == midnight(start) and end == midnight(end):
            return self.span(str(start.date()), str((end - timedelta(1)).date()))
        return self.span(*(time.isoformat(" ")[:16] for time in (start, end)))


def percent(part: int, whole: int) -> str:
    """Never 0% or 100% by rounding."""
    written = f"{part / max(whole, 1):.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(written, written) if 0 < part < whole else written
