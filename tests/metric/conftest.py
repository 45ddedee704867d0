import pytest

from autoresearch.metric.propose import agent_proposer
from metric.toy import CAN_MOUNT, Toy


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture(params=[False, True], ids=["workspace", "in-place"])
def in_place(request):
    return request.param


@pytest.fixture(params=[True, False], ids=["bubblewrap", "plain"])
def mount(request):
    if request.param and not CAN_MOUNT:
        pytest.skip("needs bubblewrap")
    return request.param


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(agent_proposer, "WAITS", (0, 0))
