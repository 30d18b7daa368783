import pytest

from wenliu.storage.connection import write_even_if_full


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("limit", [0, 1])
def test_each_command_runs_once_whether_or_not_redis_is_full(store, count, limit):
    values = [b"%d" % number for number in range(count)]
    store.config_set("maxmemory", limit)
    try:
        replies = write_even_if_full(store, [("RPUSH", "list", memoryview(v)) for v in values])
    finally:
        store.config_set("maxmemory", 0)
    assert replies == [*range(1, count + 1)]
    assert store.lrange("list", 0, -1) == values
