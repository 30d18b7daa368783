"""What the recipes of the classifier and of sentiment share: weighted examples, and calibration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wenliu.native.jit import F32, Records
from wenliu.nlp.features.linear import score
from wenliu.nlp.features.sparse import Vectors
from wenliu.v1.document_pb2 import Document
from wenliu_services.classifier.features import Extractor, Features, corpus_features
from wenliu_services.classifier.training import fit_inverse_temperature

CALIBRATION_SHARE = 0.1

# From each example's cost to a table and its biases. A cost of 0 leaves the example out.
Learner = Callable[[F32], tuple[F32, F32]]


class Part(NamedTuple):
    """Examples of one weight. A `category` of "a|b" teaches a, and nothing about b."""

    name: str
    documents: Sequence[Document]
    weight: float


class Corpus(NamedTuple):
    categories: list[str]
    features: Features
    signs: F32  # [example, category]: 1, -1, or 0 where the label leaves it open
    costs: F32
    parts: Records  # the name of each example's part


def corpus_of(parts: Sequence[Part], extract: Extractor) -> Corpus:
    documents = [document for part in parts for document in part.documents]
    labels, label_of = np.unique([document.category for document in documents], return_inverse=True)
    allowed = [label.split("|") for label in labels.tolist()]
    categories = sorted({name for names in allowed for name in names})
    signs = [[name == own[0] if name in own else -1 for name in categories] for own in allowed]
    sizes = [len(part.documents) for part in parts]
    return Corpus(
        categories,
        corpus_features(documents, extract),
        np.array(signs, np.float32)[label_of],
        np.repeat([part.weight for part in parts], sizes).astype(np.float32),
        np.repeat([part.name for part in parts], sizes),
    )


def relabelled(documents: Sequence[Document], names: dict[str, str]) -> list[Document]:
    """Under these names for their categories. A name of "" drops a document."""
    renamed = (
        (document, names.get(document.category, document.category)) for document in documents
    )
    return [Document(title=d.title, text=d.text, category=name) for d, name in renamed if name]


def calibration(corpus: Corpus, vectors: Vectors, learn: Learner, eligible: Records) -> F32:
    """The temperatures of a model that is trained without some eligible examples. No floor."""
    chance = np.random.default_rng(0).random(len(corpus.costs))
    held_out = (chance < CALIBRATION_SHARE) & eligible
    table, bias = learn(corpus.costs * ~held_out)
    scores, labels = score(vectors, table) + bias, corpus.signs.argmax(1)
    bands = (held_out & (corpus.features.are_short() == short) for short in (False, True))
    sharpness = [fit_inverse_temperature(scores[band], labels[band]) for band in bands]
    return np.array([sharpness, [-np.inf, -np.inf]], np.float32)
