"""Sets each document's `spam` and `spam_score`."""

from wenliu.core.batch import Batch
from wenliu.runtime.stream.stage import Stage
from wenliu_services.spam.filter import SPAM, spam_terms
from wenliu_services.spam.state import LiveFilter


class SpamStage(Stage):
    def __init__(self, live: LiveFilter) -> None:
        self._live = live

    def handle(self, batch: Batch) -> None:
        vectors = spam_terms(batch)
        reported = self._live.reports.labels(batch, vectors)
        scores = self._live.current().probabilities(vectors).tolist()
        for place, label in reported.items():
            scores[place] = float(label == SPAM)
        for document, score in zip(batch.documents, scores, strict=True):
            document.spam, document.spam_score = score > 0.5, score
