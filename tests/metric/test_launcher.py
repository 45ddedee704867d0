"""The small process that starts commands."""

import os
import signal
import sys
from contextlib import closing

import psutil
import pytest

from autoresearch.core.errors import RunStopped
from autoresearch.metric.outside.launcher import Launcher


@pytest.fixture
def launcher():
    with closing(Launcher()) as made:
        yield made


def test_a_command_gets_its_folder_variables_and_streams_byte_for_byte(launcher, tmp_path):
    (folder := tmp_path / "내 폴더").mkdir()
    variables = {"PATH": os.environ["PATH"], "ODD": "값\udcff", **{f"LONG{n}": "x" * 100_000 for n in range(5)}}
    with (tmp_path / "out").open("wb") as out:
        script = 'echo "$ODD" "${PWD##*/}" ${#LONG4} ${HOME-none}; exit 7'
        assert launcher.start(["bash", "-c", script], folder, variables, stdout=out.fileno()).wait() == 7
    assert os.fsdecode((tmp_path / "out").read_bytes()) == "값\udcff 내 폴더 100000 none\n"


def test_it_goes_on_after_a_command_that_cannot_start_or_is_killed(launcher, tmp_path):
    with pytest.raises(FileNotFoundError):
        launcher.start(["no-such-program"], tmp_path)
    process = launcher.start(["sleep", "100"], tmp_path)
    os.killpg(process.pid, signal.SIGTERM)
    assert process.wait() == -signal.SIGTERM


def test_its_own_end_stops_the_run_with_a_message(launcher, tmp_path):
    with pytest.raises(RunStopped, match="was killed"):
        launcher.start(["bash", "-c", "kill -KILL $PPID"], tmp_path).wait()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere we are called Python too")
def test_it_is_not_called_python(launcher, tmp_path):
    process = launcher.start(["sleep", "0.2"], tmp_path)
    assert psutil.Process(process.pid).parent().name() == "autoresearch" and process.wait() == 0
