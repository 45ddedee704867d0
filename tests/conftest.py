import os
import random
import secrets

import pytest

from support.model import make_skill
from support.server import Server

KEPT = ("PATH", "LANG", "TMPDIR", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CI")
KEPT_PREFIXES = ("HF_", "PIP_", "PYTEST_", "OPENBLAS_")
MODEL_CACHE = os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111


@pytest.fixture(autouse=True)
def clean_environment(tmp_path_factory, monkeypatch):
    """No test, and no process that it starts, sees a key, a login or the user's settings."""
    for name in list(os.environ):
        if name not in KEPT and not name.startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def same_seeds(monkeypatch):
    """A run that is given no seed draws one, and a test must not pass or fail by it."""
    monkeypatch.setattr(secrets, "randbits", random.Random(0).getrandbits)


@pytest.fixture
def server(clean_environment, monkeypatch):
    """The scripted model behind the Messages API, with the environment pointing at it."""
    with Server() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def skill(tmp_path):
    """The folder of `skills/demo`, which the scripted model can take from 0 to 1."""
    return make_skill(tmp_path / "skills")
