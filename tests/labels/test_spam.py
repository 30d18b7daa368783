import numpy as np
import pytest

from tests.labels.texts import INVOICES, MATCH, METRO, PILLS, batch_of, tickets
from wenliu.core.models.files import load_shipped
from wenliu.errors import InvalidInput
from wenliu.runtime.feedback import Report
from wenliu.v1.spam_pb2 import CheckSpamRequest, PublishSpamModelRequest
from wenliu_services.spam.filter import HAM, SPAM, SpamFilter, spam_terms
from wenliu_services.spam.service import build
from wenliu_services.spam.training import cross_validate, summary, train_filter

HONEST = [
    METRO,
    MATCH,
    "",
    "免费",
    "周三把发票交给财务，下午联系供应商确认价格。",
    "电热水壶，自动断电，防干烧。促销价129元，全场包邮。详见 https://example.com/kettle",
    "鸡翅划两刀，煎至两面金黄，倒入可乐和酱油，小火焖十五分钟。",
    "LED desk lamp with three brightness levels. $34.99. Free shipping. Add to basket.",
    "Open the rear cover, pull the paper out gently, close the cover and press Resume.",
]


@pytest.fixture(scope="module")
def shipped():
    return SpamFilter.load(load_shipped("spam"))


def scores(spam_filter, *texts):
    return spam_filter.probabilities(spam_terms(batch_of(*texts)))


@pytest.mark.parametrize(
    "text",
    [
        INVOICES,
        "★".join(INVOICES),
        " ".join(INVOICES.replace("发", "發")),
        PILLS,
        PILLS.replace("i", "1").replace("o", "0").replace("a", "а"),
        PILLS.replace("viagra", "v i a g r a").replace("money", "m.o.n.e.y"),
    ],
)
def test_spam_is_caught_however_it_is_spelled(shipped, text):
    assert scores(shipped, text) > 0.9


def test_social_spam_is_told_from_talk_about_it(shipped):
    spam = [
        "招手机兼职，日赚三百，工资日结，想做的加微信",
        "无抵押借款，不看征信，秒下款，私聊",
        "Earn $400 a day from home, no experience needed, DM me",
    ]
    honest = ["警方破获一起兼职刷单诈骗案", "照片我私信发给你了", "I worked from home today"]
    assert scores(shipped, *honest).max() < 0.5 < scores(shipped, *spam).min()


def test_everyday_documents_are_not_spam(shipped):
    assert scores(shipped, *HONEST).max() < 0.3


def test_the_reasons_are_words_of_the_text(context):
    answer = build(context).servicers["Spam"].check_spam(CheckSpamRequest(text=INVOICES))
    assert answer.spam
    assert all(reason.word in INVOICES for reason in answer.reasons)
    assert "代开" in [reason.word for reason in answer.reasons if reason.weight > 0]


def test_a_report_teaches_its_variants_and_spares_the_rest(shipped):
    def report(label, text):
        return Report(label, spam_terms(batch_of(text)).terms)

    updated = shipped.with_feedback([report(SPAM, METRO), report(HAM, PILLS), report(SPAM, "")])
    metro, pills, invoices = scores(
        updated, "快讯：" + METRO[:-6], PILLS.replace("today", "soon"), INVOICES
    )
    assert pills < 0.5 < min(metro, invoices)
    assert scores(updated, *HONEST[1:]).max() < 0.3


def test_a_filter_learns_from_a_small_set():
    records = tickets(30)
    vectors = spam_terms(batch_of(*(record["text"] for record in records)))
    is_spam = np.array([record["label"] == "billing" for record in records])
    assert summary(cross_validate(vectors, is_spam), is_spam) == {
        "spam_caught": 1,
        "ham_flagged": 0,
        "caught_at_1_percent_flagged": 1,
    }
    with pytest.raises(InvalidInput, match="both spam and ham"):
        train_filter(vectors, is_spam & False)


def test_what_is_no_model_is_refused(context):
    with pytest.raises(InvalidInput, match="not a Wenliu model"):
        build(context).servicers["Spam"].publish_spam_model(PublishSpamModelRequest(model=b"text"))


@pytest.mark.parametrize(("filler", "opening"), [("文", 250), ("a ", 500)])
def test_half_as_much_is_read_of_han_text(filler, opening):
    text = filler * 2000
    marked = [text[:at] + "票" + text[at + 1 :] for at in (opening - 1, opening, len(text) - 1)]
    plain, *others = (spam_terms(batch_of(one)).terms for one in (text, *marked))
    assert [bool(set(terms) - set(plain)) for terms in others] == [True, False, True]
