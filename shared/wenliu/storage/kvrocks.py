"""A client for Apache Kvrocks, which speaks Redis's protocol and keeps its data on disk."""

import time
from typing import Any

import redis

_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.001, 0.05


class Kvrocks(redis.Redis):
    def execute_command(self, *args: Any, **options: Any) -> Any:
        """A script runs in a transaction, which is one synced write of RocksDB.

        Each command of a bare script is a write of its own, so a kill could leave half of them.
        """
        if args[0] != "EVALSHA":
            return super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
        transaction: Any = self.pipeline()
        [reply] = transaction.execute_command(*args).execute(raise_on_error=False)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def xread(
        self, streams: Any, count: int | None = None, block: int | None = None, *_: Any, **__: Any
    ) -> Any:
        """It polls, since a blocked reader may be woken before the writer has committed."""
        deadline, pause = time.monotonic() + (block or 0) / 1000, _FIRST_POLL_SECONDS
        while not (found := super().xread(streams, count)) and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(1.25 * pause, _LAST_POLL_SECONDS)
        return found
