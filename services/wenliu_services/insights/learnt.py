"""A model of the whole corpus. It is learnt when first asked for, and again only when in use."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from wenliu_services.insights.archive import Archive, Scope

Model = TypeVar("Model")

# A caller waits for a fresh model while the corpus is this small, or if it has doubled.
FEW_DOCUMENTS = 1000
# Otherwise the old one answers, and learning takes at most one part in so many of the time.
REST = 30


class _Edition(NamedTuple, Generic[Model]):
    model: Model
    revision: Hashable
    documents: int
    seconds: float
    finished: float


class Learnt(Generic[Model]):
    def __init__(self, archive: Archive, learn: Callable[[], Model]) -> None:
        self._archive = archive
        self._learn = learn
        self._learning = threading.Lock()
        self._edition: _Edition[Model] | None = None

    def current(self) -> Model:
        revision, edition = self._archive.revision(), self._edition
        if edition and edition.revision == revision:
            return edition.model
        documents = self._archive.total(Scope())
        if not edition or documents <= FEW_DOCUMENTS or documents >= 2 * edition.documents:
            return self._replace(edition, revision, documents).model
        rested = time.monotonic() - edition.finished > REST * edition.seconds
        if rested and not self._learning.locked():
            arguments = edition, revision, documents
            threading.Thread(target=self._replace_quietly, args=arguments, daemon=True).start()
        return edition.model

    def _replace(
        self, old: _Edition[Model] | None, revision: Hashable, documents: int
    ) -> _Edition[Model]:
        with self._learning:
            if self._edition is None or self._edition is old:
                started, model, finished = time.monotonic(), self._learn(), time.monotonic()
                self._edition = _Edition(model, revision, documents, finished - started, finished)
            return self._edition

    def _replace_quietly(self, old: _Edition[Model], revision: Hashable, documents: int) -> None:
        try:
            self._replace(old, revision, documents)
        except Exception as error:
            logging.getLogger("wenliu").warning("keeping the last model of the corpus: %s", error)
