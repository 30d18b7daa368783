"""On a server's PYTHONPATH, this makes marked documents fail or crash the segmenter."""

import os
import signal
from pathlib import Path

from wenliu.runtime.stream.guard import GuardedStage

guard = GuardedStage.__init__


def poisoned(self, name, stage, *rest):
    handle = stage.handle

    def handle_poison(batch):
        if not Path(os.environ["WENLIU_ANTIDOTE"]).exists():
            titles = {document.title for document in batch.documents}
            if "raise" in titles:
                raise ValueError("a poisoned document")
            if "crash" in titles:
                os.kill(os.getpid(), signal.SIGKILL)
        handle(batch)

    if name == "segmenter":
        stage.handle = handle_poison
    guard(self, name, stage, *rest)


GuardedStage.__init__ = poisoned
