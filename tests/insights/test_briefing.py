from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from wenliu.errors import InvalidInput
from wenliu.v1.briefing_pb2 import GetBriefingRequest, GetBriefingResponse

RECALL = """By Staff
    Qinghe recalled its yoghurt on Tuesday after
tests found mould in three batches.
    The weather in the city stayed fine for the rest of the week."""


def brief(site, query="qinghe", **fields):
    return site.call(GetBriefingRequest(query=query, **fields), GetBriefingResponse)


@pytest.fixture
def crisis(site):
    site.add("Qinghe opens a shop", day="2025-03-03", times=10, sentiment="neutral", source="wire")
    site.add("Qinghe wins a prize", day="2025-03-08", times=2, sentiment="positive", source="wire")
    bad = {"sentiment": "negative", "source": "post", "padded": False}
    recall = {"title": "Yoghurt recalled", "keywords": ["yoghurt", "mould"], "story": "recall"}
    site.add(RECALL, day="2025-03-14", times=20, url="https://news.example/a", **recall, **bad)
    for title, score in (("Qinghe is fined", -0.6), ("Qinghe is sued", -0.9)):
        site.add("", day="2025-03-12", title=title, sentiment_score=score, **bad)
    site.add("Qinghe pills", day="2025-03-12", sentiment_score=-1, spam=True, story="ad", **bad)
    return site


def test_it_counts_the_latest_week_against_the_one_before_and_quotes(crisis):
    crisis.add("undated", day="2026-01-01")
    found = brief(crisis)
    now, before = found.briefing.period, found.briefing.previous
    assert (now.after[:10], now.before[:10]) == ("2025-03-08", "2025-03-15")
    assert (crisis.total(now.query), crisis.total(before.query)) == (25, 10)
    assert [one.tally.documents for one in now.timeline] == [2, 0, 0, 0, 3, 0, 20]
    assert "25 documents, against 10 in the period before." in found.content
    assert "Negative: 23 (92%), against 0% before." in found.content
    (story,) = found.briefing.stories
    assert story.reports[0].sentence == (
        "Qinghe recalled its yoghurt on Tuesday after tests found mould in three batches."
    )
    assert [one.title for one in found.briefing.negative[:2]] == [
        "Qinghe is sued",
        "Qinghe is fined",
    ]
    assert "pills" not in found.content
    sources = [(s.name, s.tally.documents, s.previous_documents) for s in found.briefing.sources]
    assert sources == [("post", 23, 0), ("wire", 2, 10)]
    assert "mould" in [term.term for term in found.briefing.terms]


def test_growth_is_stated_only_if_the_collection_covers_the_period_before(crisis):
    assert "does not cover all of the period before" in brief(crisis).content
    crisis.add("older", day="2025-01-01")
    assert "25 documents, 2.5 times the 10 of the period before." in brief(crisis).content
    assert "是上期（10 篇）的 2.5 倍" in brief(crisis, language="zh").content


def test_a_share_is_not_compared_with_that_of_a_few_documents(site):
    site.add("Qinghe", day="2025-03-03", times=3, sentiment="neutral")
    site.add("Qinghe", day="2025-03-14", times=2, sentiment="negative")
    assert "Negative: 2 (100%). The busiest day was 2025-03-14, with 2.**" in (
        brief(site, format="MARKDOWN").content
    )


def test_a_passing_mention_is_no_story_unless_there_is_no_other(site):
    site.add("Fish was dear. " * 20 + "Qinghe bought none.", title="Fish market", story="fish")
    assert [one.story.id for one in brief(site).briefing.stories] == ["fish"]
    site.add("A fine.", title="Qinghe is fined", story="fine", sentiment="negative")
    site.add("Qinghe opens a shop", times=2, story="shop")
    found = brief(site)
    assert [one.story.id for one in found.briefing.stories] == ["shop", "fine"]
    assert "1987-03-01 · negative" in found.content


def test_a_story_ends_with_its_latest_report_and_nothing_is_said_twice(site):
    bad = {"sentiment": "negative", "padded": False}
    for day, title in enumerate(["缅甸地震已致50人死亡", "缅甸地震已致694人死亡", "缅甸地震救援"]):
        text, keywords = f"{title}，目前如此。救援队已经抵达曼德勒并开始搜寻幸存者。", ["缅甸"]
        site.add(text, day=f"2025-03-1{day}", title=title, story="a", keywords=keywords, **bad)
    site.add("", day="2025-03-14", title="地震搜救结束", story="a", **bad)
    site.add("", day="2025-03-11", title="缅甸地震已致144人死亡", **bad)
    site.add("", day="2025-03-11", title="地震导致曼谷高楼倒塌", **bad)
    found = brief(site, "地震").briefing
    lead, earlier, latest = found.stories[0].reports
    assert earlier.time < latest.time and latest.title == "地震搜救结束"
    assert lead.sentence == "救援队已经抵达曼德勒并开始搜寻幸存者。"
    titles = [one.title for one in found.negative]
    assert "地震导致曼谷高楼倒塌" in titles and "缅甸地震已致144人死亡" not in titles


def test_with_no_match_in_the_latest_week_it_ends_with_the_latest_match(crisis):
    assert brief(crisis, "shop").briefing.period.before[:10] == "2025-03-04"
    assert brief(crisis, "unheard").briefing.period.before[:10] == "2025-03-15"


def test_days_are_those_of_the_zone(crisis):
    found = brief(crisis, after="2025-03-15", before="2025-03-16", timezone="+14:00").briefing
    assert (found.period.total.documents, len(found.period.timeline)) == (20, 24)
    assert found.period.timeline[0].tally.documents == 20


def test_a_part_of_a_day_is_compared_with_the_same_hours(site):
    for hours, times in ((1, 3), (12, 5), (25, 2)):
        site.add("青禾", day=(datetime.now(UTC) - timedelta(hours=hours)).isoformat(), times=times)
    found = brief(site, "青禾", after="2h").briefing
    assert (found.period.total.documents, found.previous.total.documents) == (3, 2)
    assert found.language == "zh"


@pytest.mark.parametrize("format", ["HTML", "MARKDOWN"])
def test_users_text_stays_text(site, format):
    text = "1. <script>x</script> ![a](http://a.example) *b* `c` | &amp; <img src=x> ~~d~~ \\"
    fields = {"title": text, "source": text, "keywords": ["script"], "sentiment": "negative"}
    site.add(
        f"Qinghe {text} ends here.", story="a", url="javascript:alert(1)", padded=False, **fields
    )
    site.add("Qinghe", story="b", url='https://b.example/a)b"c#x y"><b>', **fields)
    content = brief(site, 'qinghe OR "<b>*x*</b>"', format=format).content
    if format == "MARKDOWN":
        content = MarkdownIt().enable(["table", "strikethrough"]).render(content)
    page = LexborHTMLParser(content)
    assert not page.css("script, img, b, s, li code, li em")
    assert [link.attributes["href"][:19] for link in page.css("a")] == ["https://b.example/a"]
    assert text in [cell.text() for cell in page.css("td")]
    assert page.css_first("a").text() == text
    assert '"<b>*x*</b>"' in page.css_first("h1").text()


@pytest.mark.parametrize("format", ["TEXT", "MARKDOWN", "HTML"])
def test_empty_and_endless_periods(site, format):
    assert "No documents in this period." in brief(site, format=format).content
    site.add("Qinghe")
    assert "1 document," in brief(site, format=format, after="0001-01-02", before="9999").content


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"after": "soon"}, "as a time"),
        ({"after": "2025-03-02", "before": "2025-03-01"}, "not after its start"),
        ({"language": "fr"}, "zh or en"),
        ({"timezone": "Mars"}, "no time zone"),
        ({"filter": "brnad:x"}, "no field"),
    ],
)
def test_bad_requests_are_named(crisis, fields, message):
    with pytest.raises(InvalidInput, match=message):
        brief(crisis, **fields)
