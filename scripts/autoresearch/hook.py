"""Capture from another program. It always exits 0, in silence: Claude Code would show output to its model.

`python hook.py` reads a Claude Code hook event from standard input, and captures for enrolled skills.
`python hook.py SKILL [SKILLS_DIR]` reads the input itself, for a loader in another environment or language.
"""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path


def main(arguments: list[str]) -> None:
    with suppress(Exception):
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
        from autoresearch.capturing.claude_events import use_in

        use = None if arguments else use_in(text)
        if arguments or use:
            from autoresearch.capture import capture_input  # only now: most of the hook's time goes on importing it

            if use:
                capture_input(use[0].name, use[1], use[0].parent)
            else:
                capture_input(arguments[0], text, *arguments[1:2])


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    gc.disable()  # the user is waiting: neither collect garbage nor take the interpreter down in good order
    main(sys.argv[1:])
    os._exit(0)
