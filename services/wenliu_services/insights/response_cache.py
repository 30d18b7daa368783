"""Keeps responses while the index, the dictionary and the synonyms stand."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from google.protobuf.message import Message
from google.protobuf.text_format import MessageToString

from wenliu.engine.query.relative_times import may_hold_relative
from wenliu_services.insights.archive import Archive

Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response")

CACHE_SIZE = 32
# An answer about a period such as the last 24h is reused for at most this long.
RELATIVE_SECONDS = 10


class ResponseCache:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        # One at a time, so that they never take more than one core from the stream.
        self._compute_lock = threading.Lock()
        # An LRU cache of one-element lists, each empty until its answer has been computed.
        self._cache: Callable[[Hashable], list[Any]] = lru_cache(CACHE_SIZE)(lambda _: [])

    def answer(self, compute: Callable[[Request], Response], request: Request) -> Response:
        written = MessageToString(request, as_utf8=True)
        period = may_hold_relative(written) and time.time() // RELATIVE_SECONDS
        state = self._archive.revision(), self._archive.synonyms(), period
        cached: list[Response] = self._cache((request.DESCRIPTOR.name, written, state))
        if not cached:
            with self._compute_lock:
                if not cached:
                    cached.append(compute(request))
        return cached[0]
