import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.labels.texts import batch_of
from wenliu.core.batch import Batch
from wenliu.core.models.files import load_shipped, pack
from wenliu.errors import InvalidInput
from wenliu.v1.classifier_pb2 import PublishClassifierRequest
from wenliu.v1.document_pb2 import Document
from wenliu.v1.sentiment_pb2 import CheckSentimentRequest, PublishSentimentModelRequest
from wenliu_services.classifier.features import corpus_features
from wenliu_services.classifier.sentiment.cues import KINDS, NEGATED
from wenliu_services.classifier.sentiment.features import sentiment_features
from wenliu_services.classifier.sentiment.model import checked_sentiment, load_sentiment
from wenliu_services.classifier.sentiment.training import summary, train_sentiment
from wenliu_services.classifier.service import build

EXPECTED = {
    "青禾乳业召回三批次酸奶，监管部门已立案": "negative",
    "青禾乳業上半年淨利潤同比下降三成": "negative",
    "这酸奶太难喝了，再也不买了": "negative",
    "Acme recalls 40,000 kettles after fires": "negative",
    "Acme fined $4 million for misleading customers": "negative",
    "青禾乳业将于周五召开股东大会": "neutral",
    "市长会见来访的商会代表团": "neutral",
    "Acme to hold its annual meeting on Friday": "neutral",
    "Open the rear cover and pull the paper out.": "neutral",
    "青禾乳业上半年净利润同比增长三成": "positive",
    "今天的酸奶真好喝，好开心": "positive",
    "Acme profit jumps to a record": "positive",
    "I love my new kettle, it's great": "positive",
}


@pytest.fixture(scope="module")
def shipped():
    return load_sentiment(load_shipped("sentiment"))


def answers(model, texts, field="text"):
    documents = [Document(**{field: text}) for text in texts]
    return model.names(model.judge(corpus_features(documents, sentiment_features)))


@pytest.mark.parametrize("field", ["title", "text"])
def test_sober_bad_news_is_negative_and_routine_news_is_neutral(shipped, field):
    assert dict(zip(EXPECTED, answers(shipped, EXPECTED, field), strict=True)) == EXPECTED


def test_a_text_that_says_nothing_known_is_neutral(shipped):
    texts = ["", " ", "12345", "https://example.com/a", "Привет, мир", "zxqv wkjh"]
    assert set(answers(shipped, texts)) == {"neutral"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("profit fell", {"worsens"}),
        ("lower costs", {"improves"}),
        ("亏损收窄", {"improves"}),
        ("失业率上升", {"worsens"}),
        ("losses, and a fall", {"loss", "fall"}),
        ("wasn’t recalled", {"negation", "negated harm"}),
        ("未发现异物", {"negation", "negated harm"}),
        ("No. Recalled", {"negation", "harm"}),
        ("防范诈骗", {"remedy", "remedied harm"}),
        ("不断", set()),
        ("SELL-OFF", {"harm"}),
    ],
)
def test_cues_are_paired_and_scoped_within_a_clause(text, expected):
    cues = sentiment_features(batch_of(text)).extras.terms[1:].tolist()
    scopes = "", "negated ", "remedied "
    assert {scopes[cue // NEGATED] + KINDS[cue % NEGATED] for cue in cues} == expected


_TEXTS = st.lists(st.sampled_from([*"好不 ,.'-1n😊", "t", "利润", "fall ", "好" * 300])).map(
    "".join
)


@given(st.lists(st.tuples(_TEXTS, _TEXTS), max_size=4))
def test_a_documents_features_do_not_depend_on_its_batch(pairs):
    documents = [Document(title=title, text=text) for title, text in pairs]
    together = sentiment_features(Batch.of(documents))
    for at, document in enumerate(documents):
        for joint, alone in zip(together, sentiment_features(Batch.of([document])), strict=True):
            assert joint.terms[joint.span(at)].tolist() == alone.terms.tolist()
            assert joint.weights[joint.span(at)].tolist() == alone.weights.tolist()


def test_the_reasons_name_the_event_and_each_model_refuses_the_others(context):
    servicers = build(context).servicers
    request = CheckSentimentRequest(title="Acme Recalls 40,000 kettles")
    answer = servicers["Sentiment"].check_sentiment(request)
    assert (answer.reasons[0].word, answer.sentiment_score < -0.3) == ("Recalls", True)
    with pytest.raises(InvalidInput, match="not a sentiment model"):
        request = PublishSentimentModelRequest(model=pack({"categories": np.array(["a"])}))
        servicers["Sentiment"].publish_sentiment_model(request)
    with pytest.raises(InvalidInput, match="not a classifier model"):
        request = PublishClassifierRequest(model=pack({"sentiment": np.array(True)}))
        servicers["Classifier"].publish_classifier(request)


def test_a_few_examples_are_learnt_and_the_rest_is_kept(shipped):
    taught = [f"The {thing} is moving to Mudford" for thing in ("depot", "office", "plant")]
    texts = [*taught, "The team is moving to Mudford"]
    training = train_sentiment([Document(text=text) for text in taught], ["negative"] * 3)
    assert answers(shipped, texts) == ["neutral"] * 4
    assert answers(training.classifier, texts) == ["negative"] * 4
    assert answers(training.classifier, EXPECTED) == list(EXPECTED.values())


def test_labels_are_words():
    assert [checked_sentiment(label) for label in (" Negative", "中性", "好评")] == [
        "negative",
        "neutral",
        "positive",
    ]
    with pytest.raises(InvalidInput, match="negative, neutral or positive, not '0'"):
        checked_sentiment("0")


def test_the_summary_counts_the_sign_of_a_neutral_answer():
    scores = np.array([[0.3, 0.6, 0.1], [0.8, 0.1, 0.1], [0.5, 0.1, 0.4]], np.float32)
    assert summary(["negative", "negative", "positive"], scores) == pytest.approx(
        {
            "accuracy": 1 / 3,
            "macro_f1": 0.25,
            "right_sign": 2 / 3,
            "negative_recall": 0.5,
            "negative_precision": 0.5,
        }
    )
