import pytest

from tests.alerts.pipeline import Pipeline
from tests.support.endpoint import Endpoint
from wenliu_services.alerts import dispatcher, outbox


@pytest.fixture
def pipeline(context):
    pipeline = Pipeline(context)
    yield pipeline
    pipeline.stop()


@pytest.fixture
def sending(pipeline, monkeypatch):
    """With its workers running, and quick to try again."""
    monkeypatch.setattr(outbox, "FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr(dispatcher, "POLL_SECONDS", 0.02)
    pipeline.start()
    return pipeline


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint
