"""Sets each document's category and sentiment, with their scores, and its `keywords`."""

from wenliu.core.batch import Batch
from wenliu.runtime.stream.stage import Stage
from wenliu_services.classifier.keywords import keywords
from wenliu_services.classifier.labeller import Labeller, Labels
from wenliu_services.classifier.sentiment.model import sentiment_scores


class ClassifierStage(Stage):
    def __init__(self, categories: Labeller, sentiments: Labeller) -> None:
        self._categories = categories
        self._sentiments = sentiments

    def handle(self, batch: Batch) -> None:
        topics, tones = self._categories.label(batch), self._sentiments.label(batch)
        for document, category, score, sentiment, sentiment_score, words in zip(
            batch.documents,
            topics.names,
            category_scores(topics),
            tones.names,
            sentiment_scores(tones),
            keywords(batch),
            strict=True,
        ):
            document.category, document.category_score = category, score
            document.sentiment, document.sentiment_score = sentiment, sentiment_score
            document.keywords[:] = words


def category_scores(labels: Labels) -> list[float]:
    scores: list[float] = labels.verdicts.confidence.tolist()
    for place in labels.reported:
        scores[place] = 1.0
    return scores
