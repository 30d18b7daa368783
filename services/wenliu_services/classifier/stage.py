"""Sets each document's `category`, `category_score` and `keywords`."""

from wenliu.core.batch import Batch
from wenliu.runtime.feedback import Reports
from wenliu.runtime.stream.stage import Stage
from wenliu.storage.live_models import LiveModel
from wenliu_services.classifier.features import Features
from wenliu_services.classifier.keywords import keywords
from wenliu_services.classifier.model import Classifier


class ClassifierStage(Stage):
    def __init__(self, model: LiveModel[Classifier], reports: Reports) -> None:
        self._model = model
        self._reports = reports

    def handle(self, batch: Batch) -> None:
        classifier, features = self._model.current(), Features.of(batch)
        verdicts = classifier.judge(features)
        names, scores = classifier.names(verdicts), verdicts.confidence.tolist()
        for place, label in self._reports.labels(batch, features.words).items():
            names[place], scores[place] = label, 1.0
        for document, name, score, words in zip(
            batch.documents, names, scores, keywords(batch), strict=True
        ):
            document.category, document.category_score = name, score
            document.keywords[:] = words
