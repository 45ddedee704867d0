import pytest

from autoresearch.models import sender


@pytest.fixture
def any_request(server, monkeypatch):
    """The server answers whatever it is asked, and a failed call is sent again at once."""
    server.model.answer = lambda system, prompt, schema: '{"items": ["a"]}' if schema else "Hello there"
    monkeypatch.setattr(sender, "_backoff", lambda failures: 0)
