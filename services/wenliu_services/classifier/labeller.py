"""What categories and sentiment share: a live model, its features, corrections and reasons."""

from typing import NamedTuple

from wenliu.core.batch import Batch
from wenliu.nlp.features.explain import top_words, words_at
from wenliu.nlp.features.linear import contributions
from wenliu.runtime.feedback import Report, Reports
from wenliu.runtime.request_documents import stored
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.live_models import LiveModel
from wenliu_services.classifier.features import NO_PLACE, Extractor
from wenliu_services.classifier.model import Classifier, Verdicts

REASONS = 10


class Labels(NamedTuple):
    names: list[str]  # of each document: the user's label if there is one, else the model's
    reported: dict[int, str]  # the users' labels, by place in the batch
    verdicts: Verdicts
    categories: list[str]  # the columns of the verdicts


class Labeller(NamedTuple):
    model: LiveModel[Classifier]
    extract: Extractor
    reports: Reports
    peers: Peers

    def label(self, batch: Batch) -> Labels:
        classifier, features = self.model.current(), self.extract(batch)
        verdicts, reported = classifier.judge(features), self.reports.labels(batch, features.words)
        names = classifier.names(verdicts)
        for place, label in reported.items():
            names[place] = label
        return Labels(names, reported, verdicts, classifier.categories)

    def reasons(self, batch: Batch, label: str) -> list[tuple[str, float]]:
        """The words of a segmented batch of one document that weigh most for this label."""
        classifier = self.model.current()
        if label not in classifier.categories:
            return []
        vectors = self.extract(batch).weighted(classifier.idf()).concatenated()
        added, placed = (
            contributions(vectors, classifier.weights(label)),
            vectors.places != NO_PLACE,
        )
        return top_words(batch, words_at(batch, vectors.places[placed]), added[placed], REASONS)

    def report(self, collection: str, document_id: str, label: str | None) -> bool:
        """Correct a stored document's label, or with None undo that. Returns whether it changed."""
        report = None
        if label:
            batch = Batch.of([stored(self.peers, collection, document_id)])
            report = Report(label, self.extract(batch).words.terms)
        return self.reports.file(collection, document_id, report)
