import numpy as np

from tests.search.engine import put, segmented
from wenliu.core.batch import Batch, cached_on_batch
from wenliu.core.columns import ENTITIES, ENTITY_LABELS, WORDS
from wenliu.engine.index.labels import FILTERS, batch_labels, label_key, labels_of
from wenliu.nlp.features.terms import KNOWN, whole_terms
from wenliu.nlp.tagger.tagger import Tagger
from wenliu.v1.document_pb2 import Document, Entity
from wenliu_services.tagger.names import describe_documents

TEXTS = [
    "姚明出生在上海市，后来去了廣西壯族自治區。",
    "",
    "Barack  Obama flew from New\nYork to São Paulo.",
    "𠮷田先生在杭州市西湖区见到了马云。",
]


def test_the_taggers_columns_give_the_same_labels_and_terms_as_the_documents():
    batch = segmented([put(f"d{n}", 1, title=t[:6], text=t) for n, t in enumerate(TEXTS)])
    batch[ENTITIES] = Tagger().entities(batch.folded, batch[WORDS])
    describe_documents(batch)
    assert len(batch[ENTITY_LABELS].rows) >= 6
    survivors = batch.emptied().joined([batch.single(index) for index in (0, 1, 3)])
    for own in batch, survivors, batch.single(2), batch.emptied():
        assert ENTITY_LABELS in own
        assert all(map(np.array_equal, batch_labels(own), labels_of(own.documents)))
        bare = Batch(own.writes)
        bare[WORDS] = own[WORDS]
        for column in WORDS, KNOWN:
            assert all(map(np.array_equal, whole_terms(own)[column], whole_terms(bare)[column]))


def test_only_a_location_is_a_place():
    entities = [Entity(text="Paris", type="LOC"), Entity(text="Easter", type="MISC")]
    keys = batch_labels(Batch.of([Document(id="a", entities=entities)])).keys
    assert label_key(FILTERS["place"], "paris") in keys
    assert label_key(FILTERS["place"], "easter") not in keys


def test_a_cached_value_is_not_carried_to_another_batch():
    ids_of = cached_on_batch(lambda batch: [document.id for document in batch.documents])
    batch = Batch.of([Document(id="a"), Document(id="b")])
    assert ids_of(batch) is ids_of(batch)
    assert ids_of(batch.single(1)) == ["b"]
    assert ids_of(batch.joined([batch.single(0)])) == ["a", "b", "a"]
