"""A cached model of the whole corpus, trained on first use and refreshed only when used."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from wenliu_services.insights.archive import Archive
from wenliu_services.insights.scope import Scope

Model = TypeVar("Model")

# A caller waits for a fresh model while the corpus is this small, or if it has doubled.
FEW_DOCUMENTS = 1000
# Otherwise the old model answers. It is retrained in the background once this many times its
# training time has passed.
RETRAIN_RATIO = 30


class _Trained(NamedTuple, Generic[Model]):
    model: Model
    revision: Hashable
    documents: int
    seconds: float
    finished: float


class CachedModel(Generic[Model]):
    def __init__(self, archive: Archive, train: Callable[[], Model]) -> None:
        self._archive = archive
        self._train = train
        self._training = threading.Lock()
        self._trained: _Trained[Model] | None = None

    def current(self) -> Model:
        revision, trained = self._archive.revision(), self._trained
        if trained and trained.revision == revision:
            return trained.model
        documents = self._archive.total(Scope())
        if not trained or documents <= FEW_DOCUMENTS or documents >= 2 * trained.documents:
            return self._retrain(trained, revision, documents).model
        is_due = time.monotonic() - trained.finished > RETRAIN_RATIO * trained.seconds
        if is_due and not self._training.locked():
            arguments = trained, revision, documents
            threading.Thread(
                target=self._retrain_in_background, args=arguments, daemon=True
            ).start()
        return trained.model

    def _retrain(
        self, old: _Trained[Model] | None, revision: Hashable, documents: int
    ) -> _Trained[Model]:
        with self._training:
            if self._trained is None or self._trained is old:
                started, model, finished = time.monotonic(), self._train(), time.monotonic()
                self._trained = _Trained(model, revision, documents, finished - started, finished)
            return self._trained

    def _retrain_in_background(
        self, old: _Trained[Model], revision: Hashable, documents: int
    ) -> None:
        try:
            self._retrain(old, revision, documents)
        except Exception as error:
            logging.getLogger("wenliu").warning("keeping the last model of the corpus: %s", error)
