import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu.native.hash_table import KeyIndex

# Few distinct low bits make long probes, some of which wrap around the end of the table.
keys = st.builds(
    lambda high, low: high << 32 | low, st.integers(0, 9), st.sampled_from([0, 1, 255])
)


@settings(deadline=None)
@given(st.lists(st.lists(keys, max_size=20), max_size=5))
def test_keys_are_numbered_as_by_a_dictionary(batches):
    index, numbers = KeyIndex(), {}
    for batch in batches:
        array = np.array(batch, np.uint64)
        assert index.find(array).tolist() == [numbers.get(key, -1) for key in batch]
        assert index.add(array).tolist() == [numbers.setdefault(k, len(numbers)) for k in batch]
    assert index.keys[: index.count].tolist() == [*numbers]
