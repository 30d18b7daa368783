"""Settings for keeping Redis and its disk in order."""

from pydantic import DirectoryPath, Field

from wenliu.runtime.settings import FromEnvironment


class StorageSettings(FromEnvironment):
    # Redis's folder, if it is on this machine, so that a full disk is foreseen.
    redis_folder: DirectoryPath | None = None
    # How long a tombstone is kept at least, and the shortest time between rewrites of Redis's log.
    purge_seconds: float = Field(default=120, gt=0)
