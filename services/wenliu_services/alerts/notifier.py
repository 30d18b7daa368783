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
        with self._store.pubsub(ignore_subscribe_messages=True) as pubsub:
            pubsub.subscribe(CHANNEL)
            while not self._stopping.is_set():
                if message := pubsub.get_message(timeout=0.5):
                    with self._lock:
                        for topic, wake in self._listeners:
                            if topic in message["data"]:
                                wake()
