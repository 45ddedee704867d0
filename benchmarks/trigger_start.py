"""The CPU time that `trigger` takes before its first call to a model, imports included.

python -m benchmarks.trigger_start [SKILLS]
"""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.trigger_simulation import write_library

COMMANDS = (["skill-000"], ["skill-000", "--check"], ["--all"], ["--all", "--check"])
# The command as it is, up to the moment at which the SDK would send a message. Nothing reaches the network.
STOP_AT_THE_FIRST_CALL = """
import os, time
from autoresearch.cli.main import main
from autoresearch.models.backends.messages_api import MessagesBackend

async def nothing(*_): pass
async def stop(*_):
    print(time.process_time(), flush=True)
    os._exit(0)

MessagesBackend.check, MessagesBackend.successor, MessagesBackend.send = nothing, nothing, stop
main()
"""


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as unused:
        write_library(Path(home, "skills"), count)
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        environment = {"HOME": home, "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}
        environment |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        for arguments in COMMANDS:
            command = [sys.executable, "-c", STOP_AT_THE_FIRST_CALL, "trigger", *arguments]
            done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, check=True)
            print(f"trigger {' '.join(arguments)}: {float(done.stdout.splitlines()[-1]):.2f} s")


if __name__ == "__main__":
    main()
