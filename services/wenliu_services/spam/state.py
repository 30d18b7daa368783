"""The filter in use: the published or shipped model, updated with users' reports."""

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
        self._updated = self._base = self.model.current()
        self._applied_reports: dict[str, Report] = {}

    def current(self) -> SpamFilter:
        with self._lock:
            base, reports = self.model.current(), self.reports.current()
            if base is not self._base or reports is not self._applied_reports:
                self._updated = base.with_feedback(reports.values())
                self._base, self._applied_reports = base, reports
            return self._updated
