import pytest

from tests.search.engine import Engine


@pytest.fixture
def engine(context):
    return Engine(context)
