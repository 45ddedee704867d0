import json
import subprocess
import threading
import time
from pathlib import Path

import pytest

from autoresearch.cli.main import _call
from autoresearch.core import processes
from autoresearch.suite.inputs import load_inputs
from autoresearch.unattended import runs

FAKES = Path(__file__).parent / "fakes"
ALPHA_ONLY = "name: notes\nitems:\n  - id: alpha\n    question: Does it have alpha?\n    check: {contains: alpha}\n"


def command(*arguments):
    """Run a command in this process, which saves the second that a new one takes to start."""
    return _call([str(argument) for argument in arguments])


def texts(folder):
    return [entry.text for entry in load_inputs(folder / "evals/test-inputs.yaml")]


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail("It never came to pass.")
        time.sleep(0.05)
    return value


def end_leftovers():
    runs.end([view.pid for view in runs.views(None)[0] if view.pid] + list(processes.announced()))


def hold(server):
    """Keep the model from answering until the event that this returns is set."""
    gate = threading.Event()
    server.fault = lambda body: gate.wait(120) and None
    return gate


def fire(event_name, **fields):
    """Run the hook that settings.json has for this event, as Claude Code does."""
    hooks = json.loads((Path.home() / ".claude/settings.json").read_text())["hooks"]
    event = json.dumps({"hook_event_name": event_name, "cwd": str(Path.cwd()), **fields})
    shell = ["/bin/sh", "-c", hooks[event_name][-1]["hooks"][0]["command"]]
    done = subprocess.run(shell, input=event, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
