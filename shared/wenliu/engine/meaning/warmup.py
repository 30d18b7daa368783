"""Loads the models and runs each kernel of a search by meaning, so that no user waits for that."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.engine.index.segment import build_segment
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.relevant import Relevance, RelevantSnapshot
from wenliu.engine.meaning.scoring import Scorer
from wenliu.engine.meaning.weighting import measure, weigh
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader, forward_index
from wenliu.engine.query.snapshot import Snapshot
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.v1.document_pb2 import Document


def warm_meaning() -> None:
    batch = Batch.of([Document(text="电动汽车")])
    batch[WORDS] = Segmenter().words(batch.folded)
    _, tokens, segment = build_segment(batch, {})
    core = SegmentCore(segment, forward_index(tokens))
    snapshot = Snapshot([SegmentReader(core, np.ones(1, np.bool_))])
    question = Question("electric cars", {})
    weights = weigh(question, np.frombuffer(bytearray(measure(snapshot, question)), np.int64))
    RelevantSnapshot(snapshot, Relevance(Scorer(question, weights)), 0.0).rank(Query(""), 1)
