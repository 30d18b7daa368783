"""Compiling kernels in short-lived processes, since LLVM never gives its memory back."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from wenliu.runtime.machine import usable_cores, usable_memory
from wenliu_services.cli.embedded.children import Child
from wenliu_services.cli.logs import start_logging

# The exit code of a process that met a kernel which is not in the cache.
NOT_COMPILED = 75
REPORT_SECONDS = 5.0
_BYTES_A_PROCESS = 1 << 30
# These take longest, and share the fewest kernels.
_FIRST = ("search", "segmenter", "insights", "tagger")


class NotCompiled(Exception):
    """A kernel is not in the cache."""


@contextmanager
def before_compiling(action: Callable[[], object]) -> Iterator[None]:
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            action()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def compile_services(names: Sequence[str], meanwhile: Callable[[], None]) -> None:
    """Build each service in a process of its own, on every core, and show the progress."""
    cores = max(min(usable_cores(), usable_memory() // _BYTES_A_PROCESS), 1)
    waiting = sorted(names, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST))
    running: list[Child] = []
    began, next_report = time.monotonic(), 0.0
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                name = waiting.pop(0)
                running.append(Child(name, partial(_build, name), lambda: False))
            if (seconds := time.monotonic() - began) >= next_report:
                next_report = seconds + REPORT_SECONDS
                done = len(names) - len(waiting) - len(running)
                labels = ", ".join(child.label for child in running)
                line = f"{seconds:4.0f} s: {done} of {len(names)} services done; compiling {labels}"
                print(line, file=sys.stderr, flush=True)
            time.sleep(0.05)
            meanwhile()
            running = [child for child in running if not child.dead]
    finally:
        for child in running:
            child.terminate()
            child.await_stop()


def _build(name: str) -> None:
    from wenliu.runtime.host import open_context
    from wenliu.runtime.settings import Settings
    from wenliu.runtime.stream.embedded import Embedded
    from wenliu.storage.outages import retry_on_outage
    from wenliu_services.cli.process import builder_of

    start_logging(name, logging.WARNING)
    # The start that follows meets the same error, and reports it once.
    with suppress(Exception):
        context, _ = open_context(Settings(), Embedded)
        retry_on_outage(partial(builder_of(name), context), context.stopping)
    os._exit(0)
