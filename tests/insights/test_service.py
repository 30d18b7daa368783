import random
import sys
from itertools import count

import pytest

from tests.search.engine import Engine, put, removal
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput, NotFound
from wenliu.v1 import insights_pb2 as pb
from wenliu.v1 import stories_pb2
from wenliu_services.insights import cached_model
from wenliu_services.insights.service import build

WORDS = [f"zq{first}{second}" for first in "bcdfg" for second in "aeiouy"]


class Site:
    """Insights over a real index, with labels as the test gives them."""

    def __init__(self, context):
        self._engine, self._numbers, self._chance = Engine(context), count(1), random.Random(0)
        context.peers.local.servicers |= {"Index": self._engine.index, **build(context).servicers}
        self.call = context.peers.call

    def add(self, *texts, day="1987-03-01", times=1, padded=True, **fields):
        writes = []
        for text in texts * times:
            number, padding = next(self._numbers), self._chance.sample(WORDS, 5 * padded)
            fields["published"] = day if "T" in day else f"{day}T10:00:00Z"
            writes.append(put(str(number), number, text=" ".join([text, *padding]), **fields))
        self._write(writes)
        return [write.document.id for write in writes]

    def delete(self, ids):
        self._write([removal(id, next(self._numbers)) for id in ids])

    def _write(self, writes):
        self._engine.write(*writes, origin=next(self._numbers))
        self._engine.follower.refresh()

    def trends(self, **fields):
        return self.call(pb.ListTrendsRequest(**fields), pb.ListTrendsResponse)

    def rising(self, **fields):
        return [term.term for term in self.trends(**fields).terms]

    def meant(self, query):
        found = self.call(pb.CorrectQueryRequest(query=query), pb.CorrectQueryResponse)
        return [suggestion.query for suggestion in found.suggestions]

    def completed(self, query):
        found = self.call(pb.CompleteQueryRequest(query=query), pb.CompleteQueryResponse)
        return [suggestion.query for suggestion in found.suggestions]

    def related(self, word):
        found = self.call(pb.ListRelatedWordsRequest(word=word), pb.ListRelatedWordsResponse)
        return [one.word for one in found.words]


@pytest.fixture
def site(context):
    return Site(context)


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
    site.add("", day="1987-03-02", times=30, entities=named)
    terms = site.trends().terms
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
    with pytest.raises(InvalidInput, match=r"wenliu\[related\]"):
        site.related("wheat")
