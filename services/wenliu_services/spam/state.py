"""The filter in use: the published or shipped model, taught by users' reports."""

import threading

from wenliu.runtime.feedback import Report, Reports
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.connection import Store
from wenliu.storage.live_models import LiveModel
from wenliu_services.spam.filter import SpamFilter


class LiveFilter:
    def __init__(self, store: Store, peers: Peers) -> None:
        self.model = LiveModel(store, "spam", SpamFilter.load)
        self.reports = Reports(store, peers, "spam")
        self._lock = threading.Lock()
        self._taught = self._base = self.model.current()
        self._lessons: dict[str, Report] = {}

    def current(self) -> SpamFilter:
        with self._lock:
            base, lessons = self.model.current(), self.reports.current()
            if base is not self._base or lessons is not self._lessons:
                self._taught = base.taught(lessons.values())
                self._base, self._lessons = base, lessons
            return self._taught
