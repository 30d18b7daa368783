"""Runs each kernel of an expansion once, so that none is compiled or loaded while a user waits."""

import weakref
from datetime import UTC

from wenliu.core.batch import Batch
from wenliu.engine.expansion.candidates import propose
from wenliu.engine.expansion.lexicon import lexicon_of
from wenliu.engine.expansion.rewriter import Choices, Rewriter
from wenliu.engine.expansion.synonyms import NO_SYNONYMS
from wenliu.engine.expansion.tiers import rank_in_tiers
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.collector import BY_SCORE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.snapshot import snapshot_of
from wenliu.engine.query.vocabulary import vocabulary_of
from wenliu.v1.document_pb2 import Document


def warm_expansion() -> None:
    batch = Batch.of([Document(text="shine shone 神恩")])
    snapshot = snapshot_of(batch)
    snapshot.readers[0].core.vocabulary = vocabulary_of(batch.folded, tokenize(batch.folded))
    lexicon = weakref.ref(lexicon_of(snapshot))

    def compiled(corrections: Choices) -> Query:
        rewriter = Rewriter(UTC, NO_SYNONYMS, 0, True, True, (), corrections, lexicon)
        return Query("shene", rewrite=rewriter)

    propose(snapshot, compiled)
    rank_in_tiers(snapshot, compiled((("shene", ("shine", "shone")),)), 2, BY_SCORE, True, b"")
