import pytest

from autoresearch.metric.propose import agent_proposer
from autoresearch.metric.workspace.mounts import Mounts
from metric.toy import CAN_FENCE, CAN_MOUNT, Toy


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


@pytest.fixture
def fence(monkeypatch):
    """The default on a machine where bubblewrap is missing, or does not work."""
    if not CAN_FENCE:
        pytest.skip("needs Landlock or Seatbelt")
    monkeypatch.setattr(Mounts, "_try", lambda *_: False)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(agent_proposer, "WAITS", (0, 0))
