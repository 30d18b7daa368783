"""Writes that a stage could not handle, kept whole with the reason."""

from collections.abc import Iterator

from wenliu.core.times import now
from wenliu.core.versions import make_version
from wenliu.storage.connection import Store, key, partition_tag, script
from wenliu.v1.batch_pb2 import DeadWrite, Write

# A sorted set a partition, in the order of its members: the version in 8 bytes, then the DeadWrite.
_VERSION_BYTES = 8
_REPLACE = """
redis.call('ZREMRANGEBYLEX', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[1], 0, ARGV[3])
"""
_PAGE = 16


def _key(partition: int) -> str:
    return key(partition_tag(partition), "dead")


def _member(letter: DeadWrite) -> bytes:
    return letter.write.version.to_bytes(_VERSION_BYTES) + letter.SerializeToString()


def _versions(first: int, beyond: int) -> list[bytes]:
    return [b"[" + first.to_bytes(_VERSION_BYTES), b"(" + beyond.to_bytes(_VERSION_BYTES)]


class DeadLetters:
    def __init__(self, store: Store, partitions: int) -> None:
        self._store = store
        self._partitions = range(partitions)
        self._replace = script(store, _REPLACE)

    def add(self, partition: int, write: Write, stage: str, reason: str) -> None:
        member = _member(DeadWrite(write=write, stage=stage, reason=reason[:500], time=now()))
        self._replace([_key(partition)], [*_versions(write.version, write.version + 1), member])

    def remove(self, partition: int, letter: DeadWrite) -> None:
        """Removes only this exact letter, and keeps a newer one left by a failed retry."""
        self._store.zrem(_key(partition), _member(letter))

    def count(self, partition: int | None = None) -> int:
        partitions = self._partitions if partition is None else [partition]
        return sum(self._store.zcard(_key(partition)) for partition in partitions)

    def of_entry(self, partition: int, origin: int) -> Iterator[DeadWrite]:
        return self._between(partition, make_version(origin, 0), make_version(origin + 1, 0))

    def __iter__(self) -> Iterator[tuple[int, DeadWrite]]:
        for partition in self._partitions:
            for letter in self._between(partition, 0, 1 << 63):
                yield partition, letter

    def _between(self, partition: int, first: int, beyond: int) -> Iterator[DeadWrite]:
        while page := self._store.zrangebylex(_key(partition), *_versions(first, beyond), 0, _PAGE):
            for member in page:
                letter = DeadWrite.FromString(member[_VERSION_BYTES:])
                first = letter.write.version + 1
                yield letter
