import pytest

from tests.support.llm import KEY, Endpoint


@pytest.fixture
def endpoint(release, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("MARS_CACHE", "cache")
    monkeypatch.setenv("MARS_DATASET", str(release.folder))
    with Endpoint(release) as running:
        yield running
