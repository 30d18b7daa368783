import numpy as np
import pytest

from tests.labels.texts import MATCH, tickets, write
from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.errors import InvalidInput
from wenliu.nlp.features.linear import score
from wenliu.runtime.request_documents import segmented
from wenliu.v1.classifier_pb2 import ClassifyRequest
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import corpus_features
from wenliu_services.classifier.methods import METHODS
from wenliu_services.classifier.model import ROWS, Classifier
from wenliu_services.classifier.service import build
from wenliu_services.classifier.training import train_classifier
from wenliu_services.cli.labelled import label_in, read_labelled


@pytest.fixture
def service(context):
    return build(context)


def split(records):
    return [Document(text=r["text"]) for r in records], [r["label"] for r in records]


def answers(classifier, documents):
    return classifier.names(classifier.judge(corpus_features(documents)))


def test_the_shipped_model_names_subjects_in_both_languages(service):
    expected = {
        MATCH: "sports",
        "高考志愿填报今日开始 考生须注意录取批次": "education",
        "沪指午后跳水 银行股领跌": "stocks",
        "Striker scores twice as United win the cup final": "sports",
        "Profits rise at the bank as shares hit a record": "finance",
        "鸡翅划两刀，煎至两面金黄，倒入可乐和酱油，小火焖十五分钟。": "food",
        "选择“文件”菜单中的“另存为”，在对话框中输入文件名，然后单击保存。": "tech",
        "Mash three bananas, mix with butter, sugar and flour, and bake for an hour.": "food",
        "张家界旅游旺季到了，景区门票要提前订": "travel",
        "Where to stay and what to see on a weekend in Lisbon": "travel",
        "医生提醒：高血压患者冬季要按时服药": "health",
        "New drug slows Alzheimer's disease, doctors say": "health",
        "天文学家发现一颗类地行星": "science",
        "Astronomers find a planet around a nearby star": "science",
        "海军驱逐舰编队举行实弹演习": "military",
        "Army deploys tanks and missiles to the border": "military",
        "比亚迪发布新款混动轿车": "auto",
        "Honda shows a hybrid SUV with a longer range": "auto",
        "故宫举办宋代书画展": "culture",
        "Museum opens an exhibition of Dutch paintings": "culture",
        "厂家召回一批儿童推车 家长可申请退款": "society",
        "记得明天带伞": "other",
        "？！": "other",
    }
    classify = service.servicers["Classifier"].classify
    assert {text: classify(ClassifyRequest(text=text)).category for text in expected} == expected


def test_keywords_and_reasons_stand_as_they_were_stored(service):
    request = ClassifyRequest(
        title="ＮＢＡ總決賽", text="湖人隊在總決賽中擊敗了對手，湖人的球迷很高興。"
    )
    answer = service.servicers["Classifier"].classify(request)
    assert {"ＮＢＡ", "球迷"} <= set(answer.keywords)
    assert answer.scores[0].category == answer.category == "sports"
    words = [*answer.keywords, *(reason.word for reason in answer.reasons)]
    assert answer.reasons
    assert all(word in request.title + request.text for word in words)


@pytest.mark.parametrize("writes", [[], [write(1, "gone", delete=True), write(2, "match", MATCH)]])
def test_the_stage_takes_deletes_and_empty_batches(service, writes):
    batch = Batch(writes)
    batch[WORDS] = segmented(batch.documents)[WORDS]
    service.stage.handle(batch)
    assert [len(document.keywords) for document in batch.documents] == [0, 8][: len(writes)]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_a_users_categories(method):
    training = train_classifier(*split(tickets(15)), [method])
    classifier = Classifier.load(training.classifier.arrays())
    documents, labels = split(tickets(10, seed=1))
    assert answers(classifier, documents) == labels
    assert answers(classifier, [Document(text=MATCH), Document()]) == ["other", "other"]
    assert training.accuracies == {method: 1}


def test_word_vectors_teach_words_that_no_example_has():
    texts = {"pets": "dog cat puppy rabbit hamster", "drinks": "coffee tea juice beer lemonade"}
    examples = [(word, label) for label, words in texts.items() for word in words.split()]
    documents, labels = [Document(text=word) for word, _ in examples], [e[1] for e in examples]
    classifier = train_classifier(documents, labels, ["vectors"]).classifier
    unseen = corpus_features([Document(text=text) for text in ("kitten", "wine", "小狗", "咖啡")])
    best = classifier.evidence(unseen).argmax(1)
    assert [classifier.categories[column] for column in best] == ["pets", "drinks"] * 2


@pytest.mark.parametrize("count", [3, 4, 15, 16, 31, 32])
def test_every_width_of_row_gives_the_product_of_features_and_weights(count):
    table = np.random.default_rng(0).standard_normal((ROWS, count), np.float32)
    idf, names = np.full(ROWS, 2, np.float32), list(map(str, range(count)))
    classifier = Classifier.of(names, idf, table, table[0], np.ones((2, 2), np.float32))
    features = corpus_features([Document(text=MATCH), Document(title="a b")])
    expected = score(features.weighted(idf).concatenated(), classifier.table())
    assert classifier.evidence(features) == pytest.approx(expected, abs=1e-3)


def test_self_training_learns_words_that_no_labelled_document_has():
    known = ["invoice payment", "parcel courier", "password account"]
    labelled = [Document(text=text) for text in known * 5]
    labels, unseen = ["billing", "delivery", "login"], ["refund tax", "depot box", "token signin"]
    for unlabelled, expected in (([], False), (split(tickets(40))[0], True)):
        classifier = train_classifier(labelled, labels * 5, ["centroids"], unlabelled).classifier
        best = classifier.evidence(corpus_features([Document(text=t) for t in unseen])).argmax(1)
        assert (best.tolist() == [0, 1, 2]) == expected


def test_one_document_a_category_is_enough_and_one_category_is_not():
    documents, labels = split(tickets(1))
    assert answers(train_classifier(documents, labels).classifier, documents) == labels
    with pytest.raises(InvalidInput, match="found 1"):
        train_classifier(documents, ["billing"] * 3)


def test_a_training_file_is_read_as_people_save_it(tmp_path):
    path, label_of = tmp_path / "tickets.csv", label_in(["label"], str.strip)
    path.write_text("正文;Label\n退款还没有到账;Billing \n发票的抬头开错了;billing\n", "gbk")
    documents, labels = read_labelled([path], None, label_of)
    assert (documents[0].text, labels) == ("退款还没有到账", ["Billing", "Billing"])
    path.write_text("text,label\none,a\ntwo,\n")
    with pytest.raises(InvalidInput, match=r"tickets\.csv:3: no `label`"):
        read_labelled([path], None, label_of)
