from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.core.batch import Batch, cached_on_batch
from wenliu.core.entities import entities_of
from wenliu.core.text.folding import as_text
from wenliu.engine.index.labels import FILTERS, batch_labels, label_key
from wenliu.v1.document_pb2 import Document, Entity

ENTITY = st.builds(Entity, text=st.text(), type=st.sampled_from(["", "LOC", "PER", "LOCK", "LO"]))
# Unknown to a Document: a group that holds field 23, and field 23 as a number.
STRANGE = st.sampled_from([b"", b"\x63\xba\x01\x02\x0a\x7f\x64", b"\xb8\x01\xff\x7f"])


@settings(deadline=None)
@given(st.lists(st.tuples(st.text(), st.lists(ENTITY), STRANGE)))
def test_the_entity_columns_are_the_documents_entities(rows):
    batch = Batch.of(Document(text=text, entities=own, places=[text]) for text, own, _ in rows)
    for document, (*_, strange) in zip(batch.documents, rows, strict=True):
        document.MergeFromString(strange)
    entities = [entity for _, own, _ in rows for entity in own]
    (chars, lengths), is_location, bounds = entities_of(batch)
    assert as_text(chars) == "".join(entity.text for entity in entities)
    assert lengths.tolist() == [len(entity.text) for entity in entities]
    assert is_location.tolist() == [entity.type == "LOC" for entity in entities]
    assert bounds.tolist() == [0, *accumulate(len(own) for _, own, _ in rows)]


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
