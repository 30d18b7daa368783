"""Wakes listeners through Redis pub/sub. That can lose messages, so listeners also poll."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wenliu.storage.connection import Store
from wenliu_services.alerts.keys import CHANNEL

POLL_SECONDS = 1.0


class Notifier:
    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store = store
        self._stopping = stopping
        self._lock = threading.Lock()
        self._listeners: dict[bytes, list[Callable[[], object]]] = {}

    @contextmanager
    def listening(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        name = topic.encode()
        with self._lock:
            self._listeners.setdefault(name, []).append(wake)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[name].remove(wake)
                if not self._listeners[name]:
                    del self._listeners[name]

    def announce(self, topic: str) -> None:
        self._store.publish(CHANNEL, topic)

    def run(self) -> None:
        try:
            with self._store.pubsub() as pubsub:
                pubsub.subscribe(CHANNEL)
                while not self._stopping.is_set():
                    if message := pubsub.get_message(timeout=0.5):
                        # Any other message confirms a subscription, before which hints were lost.
                        self._wake(
                            message["data"].split() if message["type"] == "message" else None
                        )
        finally:
            self._wake(None)

    def _wake(self, topics: list[bytes] | None) -> None:
        with self._lock:
            for topic in self._listeners if topics is None else topics:
                for wake in self._listeners.get(topic, ()):
                    wake()
