import time


def eventually(condition, seconds=120, ignoring=()):
    """Poll until the condition gives a true value, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except ignoring:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
