import sys

import pytest

from tests.support.waiting import eventually
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1 import stories_pb2
from wenliu_services.insights import cached_model, trends


def test_an_empty_index_has_empty_answers(site):
    assert site.rising() == site.meant("abc") == site.completed("ab") == site.related("abc") == []
    assert not site.call(pb.ListTopicsRequest(), pb.ListTopicsResponse).topics
    assert not site.call(pb.ProposeWordsRequest(), pb.ProposeWordsResponse).words
    assert not site.call(stories_pb2.ListStoriesRequest(), stories_pb2.ListStoriesResponse).stories


def test_trends_go_by_the_documents_own_days_and_follow_deletes(site):
    quake = site.add("Earthquake on Monday", day="1987-03-09", times=12)
    for day in ("1987-03-01", "1987-03-02", "1987-03-09"):
        site.add("wheat harvest", day=day, times=30)
    site.add("ferry", day="1987-03-02", times=8)
    found = site.trends()
    assert (found.after, found.documents, found.past_documents) == ("1987-03-09", 42, 68)
    assert (found.terms[0].term, found.terms[0].documents) == ("Earthquake", 12)
    assert 0.3 < found.terms[0].score < sum(term.score for term in found.terms) <= 1
    assert not {"wheat", "Monday"} & set(site.rising())
    assert site.rising(after="1987-03-02", before="1987-03-03", limit=1) == ["ferry"]
    assert site.rising(after="1990") == []
    site.delete(quake)
    assert "Earthquake" not in site.rising()


def test_copies_count_once_and_one_story_does_not_drown_the_rest(site):
    site.add("", times=100)
    site.add("coupon", day="1987-03-02", times=500, duplicate_group="ad")
    site.add("dividend", day="1987-03-02", times=200, story="results")
    named = [{"text": "Quito City", "type": "LOC"}]
    site.add("Quito City", day="1987-03-02", times=30, entities=named)
    terms = site.trends().terms
    assert not {"Quito", "City"} & {term.term for term in terms}
    assert [(term.term, term.type) for term in terms[:2]] == [
        ("Quito City", "LOC"),
        ("dividend", ""),
    ]
    assert "coupon" not in [term.term for term in terms]


def test_trends_within_one_day_and_with_no_past(site):
    site.add("the wheat harvest", day="1987-03-01T08:00:00Z", times=60)
    assert set(site.rising(limit=2)) == {"wheat", "harvest"}
    site.add("the wheat harvest flood", day="1987-03-01T15:00:00Z", times=25)
    assert site.rising(limit=1) == ["flood"]


def test_a_trends_counts_are_those_of_its_searches(site, monkeypatch):
    monkeypatch.setattr(trends, "SIDE_CHARACTERS", 2000)
    for day, floods in (("1987-03-01", 5), ("1987-03-02", 150)):
        site.add("wheat", day=day, times=200, metadata='{"desk": "farm"}')
        site.add("flood", day=day, times=floods, metadata='{"desk": "farm"}')
        site.add("flood", day=day, times=7, metadata='{"desk": "farm"}', duplicate_group=day)
        site.add("flood", day=day, times=20, metadata='{"desk": "city"}')
    found = site.trends(query="flood OR wheat", filter="desk:farm")
    term = found.terms[0]
    assert (term.term, term.documents, term.other_documents) == ("flood", 157, 12)
    assert (site.total(term.query), site.total(term.other_query)) == (157, 12)
    assert (found.documents, found.past_documents) == (357, 212)
    assert [count for count in term.timeline if count] == [12, 157]
    assert len(term.timeline) == len(found.timeline)


@pytest.mark.parametrize("stray", ["1987-03-04", "2026-01-01", "9999-12-31"])
def test_one_late_document_moves_neither_the_window_nor_the_charts(site, stray):
    site.add("wheat", day="1987-03-01", times=60)
    site.add("flood", day="1987-03-03", times=60)
    plain = site.trends()
    site.add("stray", day=stray)
    for found in (site.trends(), site.trends(after="1987-03-03")):
        assert (found.after, found.timeline) == (plain.after, plain.timeline)
        assert found.terms[0].timeline == plain.terms[0].timeline


def test_two_sources_are_compared(site):
    site.add("股票 上涨", source="a", times=20)
    site.add("股票 下跌", source="b", times=20)
    request = pb.CompareQueriesRequest(first="source:a", second="source:b")
    found = site.call(request, pb.CompareQueriesResponse)
    assert (found.first_terms[0].term, found.second_terms[0].term) == ("上涨", "下跌")
    with pytest.raises(InvalidInput, match="source:c"):
        site.call(
            pb.CompareQueriesRequest(first="股票", second="source:c"), pb.CompareQueriesResponse
        )


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"after": "soon"}, "as a time"), ({"limit": 5000}, "1,000"), ({"query": "(a"}, "bracket")],
)
def test_bad_requests_are_named(site, fields, message):
    with pytest.raises(InvalidInput, match=message):
        site.trends(**fields)


def test_a_story_is_described_from_its_documents(site):
    named = [{"text": "Ecuador", "type": "LOC"}]
    for source, day, keywords in [("a", 1, "quake oil"), ("b", 1, "quake"), ("b", 3, "oil debt")]:
        fields = {"source": source, "keywords": keywords.split(), "title": keywords}
        site.add("news", day=f"1987-03-0{day}", story="big", entities=named, **fields)
    site.add("An opening line\nand more", story="small")
    big, small = site.call(
        stories_pb2.ListStoriesRequest(), stories_pb2.ListStoriesResponse
    ).stories
    assert (big.id, big.headline, big.documents, big.sources) == ("big", "quake oil", 3, 2)
    assert set(big.keywords[:2]) == {"quake", "oil"}
    assert [(one.value, one.count) for one in big.entities] == [("Ecuador", 3)]
    assert [bucket.count for bucket in big.timeline if bucket.count] == [2, 1]
    assert small.headline.startswith("An opening line")
    for id in ("unknown", "", "big OR small"):
        with pytest.raises(NotFound):
            site.call(stories_pb2.GetStoryRequest(id=id), stories_pb2.GetStoryResponse)


def test_a_story_follows_the_period_and_the_query_and_pages_to_its_end(site):
    site.add("ferry", day="1987-03-01", times=9, story="a", title="Ferry sinks")
    site.add("ferry", day="1987-03-09", times=4, story="a", title="Ferry raised")
    inquiry = site.add("ferry inquiry", day="1987-03-10", times=3, story="a", title="Inquiry opens")
    asked = {"query": "inquiry", "after": "1987-03-08"}
    (story,) = site.stories(**asked)
    assert (story.headline, story.documents, story.all_documents) == ("Inquiry opens", 3, 16)
    assert sum(bucket.count for bucket in story.timeline) == site.total(story.query) == 3
    request = stories_pb2.GetStoryRequest(id="a", limit=2, **asked)
    first = site.call(request, stories_pb2.GetStoryResponse)
    request.page_token = first.next_page_token
    last = site.call(request, stories_pb2.GetStoryResponse)
    assert sorted(hit.id for hit in (*first.hits, *last.hits)) == sorted(inquiry)
    assert (first.story, last.next_page_token) == (story, "")


def test_what_is_new_outranks_what_comes_every_week_and_spam(site):
    for day in ("1987-03-02", "1987-03-09"):
        site.add("lottery tips", day=day, times=20, story=day[-2:], keywords=["lottery", "tips"])
    site.add("ferry sinks", day="1987-03-09", times=6, story="ferry", keywords=["ferry", "sinks"])
    site.add("pills", day="1987-03-09", times=9, story="ad", keywords=["pills"], spam=True)
    assert [story.id for story in site.stories(after="1987-03-08")] == ["ferry", "09", "ad"]


def test_bad_news_comes_first_and_tables_of_figures_last(site):
    site.add("hogs 48.50 49.25 50.00", times=9, story="prices")
    site.add("a fair opens", times=4, story="fair")
    site.add("a ferry sinks", times=3, story="ferry", sentiment_score=-0.9)
    assert [story.id for story in site.stories()] == ["ferry", "fair", "prices"]


def test_reports_with_no_names_rank_below_news_of_people(site):
    text = "prices were steady to firm in quiet trade, with little interest from buyers. " * 3
    named = [{"text": name, "type": "PER"} for name in ("Craxi", "Cossiga", "Natta", "Fanfani")]
    site.add(text, times=8, story="market", keywords=["steady", "trade"])
    site.add(text, times=3, story="crisis", keywords=["cabinet", "resigns"], entities=named)
    assert [story.id for story in site.stories()] == ["crisis", "market"]


def test_reports_that_share_only_a_name_rank_below_an_event(site):
    for word in ("haircut", "concert", "holiday", "film", "puppy"):
        site.add(f"mara {word}", story="person", keywords=["mara", word])
    site.add("dam bursts flood", times=3, story="flood", keywords=["dam", "bursts", "flood"])
    assert [story.id for story in site.stories()] == ["flood", "person"]


def test_a_story_loses_nothing_by_breaking_late_or_by_going_on_after_the_period(site):
    site.add("a fair", day="1987-03-02", times=5, story="fair", keywords=["fair"])
    site.add("other news", day="1987-03-04", times=30)
    site.add("a quake", day="1987-03-08", times=3, story="quake", keywords=["quake"])
    site.add("a quake", day="1987-03-10", times=20, story="quake", keywords=["quake"])
    week = site.stories(after="1987-03-02", before="1987-03-09")
    assert [story.id for story in week] == ["quake", "fair"]


@pytest.fixture
def news(site):
    texts = [
        "The stock market fell as interest rates rose.",
        "A stick insect was found in the rates office.",
        "北京银行今天公布了基金经理的名单。",
        "这部电影的背景是中华人民共和国成立。",
    ]
    site.add(*texts, times=5, source="stok")
    return site


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("intrest rtaes", "interest rates"),
        ("stck market", "stock market"),
        ("stck insect", "stick insect"),
        ('source:stok AND "stok market"', 'source:stok AND "stock market"'),
        ("鸡金经理", "基金经理"),
        ("背景银行", "北京银行"),
        ("beijingyinhang", "北京银行"),
        ("ji jin 经理", "基金 经理"),
        ("jijingjingli", "基金经理"),
    ],
)
def test_did_you_mean(news, typed, meant):
    assert news.meant(typed)[0] == meant


def test_what_is_right_or_hopeless_gets_no_correction(news):
    for query in ("stock market", "北京银行", "背景", "qwertyuiop", "", '"(', "😀", "stok " * 50):
        assert news.meant(query) == [], query


def test_completion(news):
    assert news.completed("stock m") == news.completed("stock ") == ["stock market"]
    assert news.completed("Inter")[0] == "Interest"
    assert news.completed("中华人民共")[0].startswith("中华人民共和国")
    assert news.completed("基金经")[0].startswith("基金经理")
    assert news.completed("yinh")[0].startswith("银行")
    for query in ("", " ", "source:st", '"stock m', "\u200b", "qwerty"):
        assert news.completed(query) == [], query


def test_suggestions_are_counted_within_the_filter(news):
    news.add("The stock market rose.", times=2, source="other")
    for asked, answer, query in [
        (pb.CompleteQueryRequest, pb.CompleteQueryResponse, "stock m"),
        (pb.CorrectQueryRequest, pb.CorrectQueryResponse, "stck market"),
    ]:
        for filter, totals in [("", [7]), ("source:other", [2]), ("source:none", [])]:
            found = news.call(asked(query=query, filter=filter), answer).suggestions
            assert [one.total for one in found[:1]] == totals
        with pytest.raises(InvalidInput, match="no field"):
            news.call(asked(query=query, filter="brnad:x"), answer)


def test_an_old_model_offers_nothing_deleted_and_is_replaced_in_the_background(news, monkeypatch):
    secret = news.add("zqsecret")
    assert news.completed("zqsec") == ["zqsecret"]
    monkeypatch.setattr(cached_model, "FEW_DOCUMENTS", 0)
    monkeypatch.setattr(cached_model, "RETRAIN_RATIO", 10**9)
    news.delete(secret)
    news.add("zqsecond")
    assert news.completed("zqsec") == []
    monkeypatch.setattr(cached_model, "RETRAIN_RATIO", 0)
    eventually(lambda: news.completed("zqsec") == ["zqsecond"])


def test_related_words(site, monkeypatch):
    grains = [f"farmers sowed {word} fields before harvest" for word in ("wheat", "barley")]
    metals = [f"miners smelted {word} ore inside furnaces" for word in ("copper", "zinc")]
    site.add(*grains, *metals, times=100)
    assert "barley" in site.related("Wheat")[:6]
    assert "zinc" not in site.related("wheat")[:6]
    assert site.related("unheard") == []
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(InvalidInput, match="pip install 'gensim"):
        site.related("wheat")
