import pytest

from tests.support.waiting import eventually
from wenliu.core.batch import Batch
from wenliu.core.models.files import pack
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.corpora import sentence_of
from wenliu.nlp.segmenter.training import train_segmenter
from wenliu.nlp.tagger.training import train_tagger
from wenliu.v1 import segmenter_pb2 as pb
from wenliu.v1 import tagger_pb2
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu_services.segmenter import service as segmenter_service
from wenliu_services.tagger import service as tagger_service


@pytest.fixture
def services(context):
    return segmenter_service.build(context), tagger_service.build(context)


def processed(services, batch):
    for service in services:
        service.stage.handle(batch)
    return batch.documents


def understood(services, text, title=""):
    return processed(services, Batch.of([Document(title=title, text=text)]))[0]


def cut(service, text):
    [found] = service.servicers["Segmenter"].segment(pb.SegmentRequest(texts=[text])).texts
    return [word.text for word in found.words]


def test_languages(services):
    texts = {
        "今天天气很好": "zh",
        "苹果发布 iPhone 15 Pro Max": "zh",
        "The firm, known as 青禾, said that its sales rose this year.": "en",
        "Oil prices rise": "en",
        "Flights to La Paz and Des Moines": "en",
        "Le gouvernement est dans une position difficile pour les élections.": "und",
        "今日はとても良い天気です": "und",
        "Сегодня хорошая погода": "und",
        "12345 !": "und",
    }
    documents = processed(services, Batch.of(Document(text=text) for text in texts))
    assert {document.text: document.language for document in documents} == texts


def test_each_name_is_listed_once_the_most_mentioned_first(services):
    text = (
        "Mary Robinson flew to New\nYork. Prices rose in Japan, and fell in New York. Japan agreed."
    )
    document = understood(services, text, "JAPAN RAISES INTEREST RATES")
    assert [(entity.text, entity.type) for entity in document.entities] == [
        ("Japan", "LOC"),
        ("New York", "LOC"),
        ("Mary Robinson", "PER"),
    ]


def test_names_keep_their_stored_spelling(services):
    names = ["\U00020bb7野家", "Cafe\u0301 \n Oﬃce", "臺灣\u200b銀行", "Ωmega", "青" * 100]
    words = [pb.UserWord(text=name, tag="ORG") for name in names]
    services[0].servicers["Segmenter"].add_words(pb.AddWordsRequest(words=words))
    documents = [Document(title=f"ﬁ\u200b，{name}", text="，".join(names)) for name in names]
    spelled = [" ".join(name.split()) for name in names]

    def found():
        return [[e.text for e in d.entities] for d in processed(services, Batch.of(documents))]

    eventually(lambda: found() == [[*dict.fromkeys([name, *spelled])] for name in spelled])


def test_a_replay_an_empty_batch_and_a_delete_change_nothing(services):
    assert processed(services, Batch([])) == []
    writes = [
        Write(document=Document(id="a"), delete=True),
        Write(document=Document(text="他住在西湖区。")),
    ]
    once = [document.SerializeToString() for document in processed(services, Batch(writes))]
    deleted, kept = processed(services, Batch(writes))
    assert [deleted.SerializeToString(), kept.SerializeToString()] == once
    assert deleted == Document(id="a")
    assert kept.places == ["浙江省", "杭州市", "西湖区"]


def test_every_replica_follows_the_dictionary(context, services):
    editor = segmenter_service.build(context).servicers["Segmenter"]
    words = [pb.UserWord(text="躺平青禾", tag="nt"), pb.UserWord(text="Blue  Harbor")]
    assert editor.add_words(pb.AddWordsRequest(words=words)).added == 2
    assert editor.add_words(pb.AddWordsRequest(words=words[:1])).added == 0
    listed = editor.list_words(pb.ListWordsRequest()).words
    assert [(word.text, word.tag) for word in listed] == [("Blue Harbor", ""), ("躺平青禾", "ORG")]

    def names():
        return [(e.text, e.type) for e in understood(services, "他们说躺平青禾很好").entities]

    eventually(lambda: names() == [("躺平青禾", "ORG")])
    assert editor.remove_words(pb.RemoveWordsRequest(words=["躺平青禾", "别的"])).removed == 1
    eventually(lambda: ("躺平青禾", "ORG") not in names())


def test_one_bad_word_adds_none(services):
    editor = services[0].servicers["Segmenter"]
    with pytest.raises(InvalidInput, match="unknown tag 'brand'"):
        editor.add_words(pb.AddWordsRequest(words=[{"text": "甲"}, {"text": "乙", "tag": "brand"}]))
    assert not editor.list_words(pb.ListWordsRequest()).words


def test_running_services_take_up_published_models(context, services):
    segmenter = segmenter_service.build(context).servicers["Segmenter"]
    tagger = tagger_service.build(context).servicers["Tagger"]
    corpus = [sentence_of(["北京大", "学"], ["X", "X"])] * 20
    segmenter.publish_segmenter(pb.PublishSegmenterRequest(model=pack(train_segmenter(corpus))))
    tagger.publish_tagger(tagger_pb2.PublishTaggerRequest(model=pack(train_tagger(corpus))))

    def tokens():
        [found] = (
            services[1].servicers["Tagger"].tag(tagger_pb2.TagRequest(texts=["北京大学"])).texts
        )
        return [(token.text, token.pos) for token in found.tokens]

    eventually(lambda: tokens() == [("北京大", "X"), ("学", "X")])
    eventually(lambda: cut(services[0], "北京大学") == ["北京大", "学"])
    for wrong in (b"junk", pack(train_tagger(corpus))):
        with pytest.raises(InvalidInput, match="model"):
            segmenter.publish_segmenter(pb.PublishSegmenterRequest(model=wrong))
    segmenter.publish_segmenter(pb.PublishSegmenterRequest())
    eventually(lambda: cut(services[0], "北京大学") == ["北京", "大学"])


def test_too_much_text_for_one_call_is_refused(services):
    with pytest.raises(InvalidInput, match="200,000 characters"):
        cut(services[0], "字" * 200_001)
