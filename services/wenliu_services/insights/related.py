"""Related words by word2vec, trained with gensim."""

from itertools import pairwise

import numpy as np

from wenliu.core.text.folding import fold_text
from wenliu.core.text.kinds import DIGIT
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.user_words import matching_forms
from wenliu_services.insights.corpus import Corpus

DIMENSIONS = 64
LEARNING_RATE = 0.06
# A small corpus is read more often, up to this many words in all.
WORDS_TO_READ, MIN_EPOCHS, MAX_EPOCHS = 10_000_000, 3, 40
# Below this size skip-gram learns more from each use; above it CBOW is as good, and faster.
SKIP_GRAM_WORDS = 100_000


def check_gensim() -> None:
    try:
        import gensim  # noqa: F401
    except ImportError:
        raise InvalidInput(
            "related words need gensim in the server's environment: pip install 'gensim>=4.4'"
        ) from None


class WordVectors:
    def __init__(self, corpus: Corpus) -> None:
        from gensim.models import KeyedVectors, Word2Vec

        self._segmenter = corpus.segmenter
        spelled = corpus.spelled(np.arange(len(corpus.hashes)))
        forms = np.array(matching_forms(spelled), object)
        self._display_forms = {
            forms[word]: spelled[word] for word in np.flatnonzero(corpus.telling)
        }
        rows = corpus.kinds[corpus.words] > DIGIT
        words = forms[corpus.words[rows]]
        bounds = np.searchsorted(corpus.texts[rows], 2 * np.arange(len(corpus.documents) + 1))
        texts = [words[first:end].tolist() for first, end in pairwise(bounds)]
        small = len(words) < SKIP_GRAM_WORDS
        model = Word2Vec(vector_size=DIMENSIONS, sg=small, min_count=2 if small else 5, workers=1)
        model.alpha = LEARNING_RATE
        model.build_vocab(texts)
        if len(model.wv) > 1:
            epochs = min(max(WORDS_TO_READ // len(words), MIN_EPOCHS), MAX_EPOCHS)
            model.train(texts, total_examples=len(texts), epochs=epochs)
            # All vectors share a direction, which would make every word look like every other.
            model.wv.vectors -= model.wv.vectors.mean(axis=0)
        self._vectors: KeyedVectors = model.wv

    def nearest(self, text: str, limit: int) -> list[tuple[str, float]]:
        """The nearest words by cosine. A text of several words uses the mean of their vectors."""
        form = fold_text(text).strip()
        words = [form] if form in self._vectors else self._segmenter.cut(form)
        if not words or not all(word in self._vectors for word in words):
            return []
        near = self._vectors.most_similar(words, topn=4 * limit)
        return [(self._display_forms[w], cosine) for w, cosine in near if w in self._display_forms][
            :limit
        ]
