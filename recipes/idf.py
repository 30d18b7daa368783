"""Build the table of inverse document frequencies behind keywords, stories and topics."""

import sys
from pathlib import Path

import numpy as np

from recipes.genres import honest_genres
from wenliu.core.models.files import save_shipped
from wenliu.native.jit import F64
from wenliu.nlp.features.terms import whole_terms
from wenliu.nlp.features.tfidf import IDF_STEPS, words_of
from wenliu.runtime.request_documents import in_batches, segmented
from wenliu.v1.document_pb2 import Document

ROWS = 1 << 20
HIGHEST = 9.0  # both languages end here, however large their corpora
CORPORA = (
    ("zh news", "zh encyclopedia", "zh Traditional encyclopedia"),
    ("en BBC news", "en Reuters news", "en encyclopedia", "en mail"),
)


def frequencies(documents: list[Document]) -> F64:
    """The share of the documents that use each row, as a basic word or as a whole term."""
    words, terms = np.zeros((2, ROWS))
    for part in map(segmented, in_batches(documents)):
        for counts, batch in ((words, part), (terms, whole_terms(part))):
            np.add.at(counts, words_of(batch).counts.terms & (ROWS - 1), 1)
    shares: F64 = np.maximum(words, terms) / len(documents)
    return shares


def main(data: Path) -> None:
    genres = honest_genres(data)
    chinese = frequencies([document for name in CORPORA[0] for document in genres[name].train])
    # The English sets are narrow, so each has an equal say.
    english = np.mean([frequencies(genres[name].train) for name in CORPORA[1]], axis=0)
    # A word is as common as it is in its own language.
    idf = -np.log(np.maximum(chinese, english).clip(np.exp(-HIGHEST), 0.9))
    save_shipped("idf", {"idf": np.rint(idf * IDF_STEPS).astype(np.uint8)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
