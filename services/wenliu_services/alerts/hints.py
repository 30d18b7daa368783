"""Wakes those who wait for matches. A hint can be lost, so each also looks once a second."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wenliu.storage.connection import Store
from wenliu_services.alerts.keys import CHANNEL

LOOK_SECONDS = 1.0


class Hints:
    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store = store
        self._stopping = stopping
        self._lock = threading.Lock()
        self._listeners: list[tuple[bytes, Callable[[], object]]] = []

    @contextmanager
    def listening(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        listener = topic.encode(), wake
        with self._lock:
            self._listeners.append(listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners.remove(listener)

    def announce(self, topic: str) -> None:
        self._store.publish(CHANNEL, topic)

    def run(self) -> None:
        with self._store.pubsub(ignore_subscribe_messages=True) as hints:
            hints.subscribe(CHANNEL)
            while not self._stopping.is_set():
                if hint := hints.get_message(timeout=0.5):
                    with self._lock:
                        for topic, wake in self._listeners:
                            if topic in hint["data"]:
                                wake()
