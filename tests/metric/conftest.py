import shutil
import subprocess
import sys

import pytest

from autoresearch.metric.outside import mounts
from autoresearch.metric.propose import agent_proposer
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
def stand_in(monkeypatch):
    """The default on a machine that lacks bubblewrap."""
    if sys.platform != "linux" or subprocess.call([*mounts.STAND_IN, "--ro-bind", "/usr", "/usr", "--", "true"]):
        pytest.skip("needs the right to mount")
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **how: None if name == "bwrap" else which(name, **how))


@pytest.fixture
def fence(monkeypatch):
    """The default on a machine where nothing may be mounted."""
    if not CAN_FENCE:
        pytest.skip("needs Landlock or Seatbelt")
    monkeypatch.setattr(mounts.Mounts, "_try", lambda *_: False)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(agent_proposer, "WAITS", (0, 0))


@pytest.fixture(params=["bubblewrap", "stand-in"])
def mounts_of_any_kind(request):
    _confine(request)


@pytest.fixture(params=["bubblewrap", "stand-in", "fence"])
def confined(request):
    """Each of the ways in which a system confines commands by default."""
    _confine(request)
    return request.param


def _confine(request):
    if request.param != "bubblewrap":
        request.getfixturevalue(request.param.replace("-", "_"))
    elif not CAN_MOUNT:
        pytest.skip("needs bubblewrap")
