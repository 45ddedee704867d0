import os

import pytest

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
