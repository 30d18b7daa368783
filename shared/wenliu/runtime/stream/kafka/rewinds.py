"""Requests from a stage to the first stage to replay `documents`."""

from wenliu.storage.connection import Store, key, partition_tag, script

_LOWEST = """
if tonumber(ARGV[1]) < tonumber(redis.call('GET', KEYS[1]) or math.huge) then
  redis.call('SET', KEYS[1], ARGV[1])
end
"""


class Rewinds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lowest = script(store, _LOWEST)

    def request(self, partition: int, position: int) -> None:
        self._lowest([self._key(partition)], [position])

    def take(self, partition: int) -> int | None:
        """The lowest position that was asked for. If it gets lost, the stage asks again."""
        position = self._store.getdel(self._key(partition))
        return None if position is None else int(position)

    def _key(self, partition: int) -> str:
        return key(partition_tag(partition), "rewind")
