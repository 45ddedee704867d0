"""The `autoresearch` command. A command's module is imported only when it is called."""

import gc
import io
import re
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from autoresearch.core.errors import AutoresearchError

COMMANDS = {
    "run": ("run:run", "Optimize a skill."),
    "eval": ("evaluate:evaluate", "Score a skill, or a whole library, without changing it."),
    "trigger": ("trigger:trigger", "Tune a skill's description, so that it is used when it should be."),
    "init": ("init:init", "Draft a checklist and inputs for a skill, or add harder inputs."),
    "report": ("report:report", "Show a run's report, as Markdown or as a page."),
    "status": ("status:status", "List runs, with their progress and spend."),
    "stop": ("status:stop", "End a run cleanly."),
    "apply": ("apply:apply", "Write a saved proposal, or some of its edits, to the skill."),
    "reject": ("apply:reject", "Turn down a saved proposal, or some of its edits."),
    "undo": ("apply:undo", "Take back what was applied last, or go further back."),
    "setup": ("setup:setup", "Save your settings; add or remove the Claude Code hooks and the /autoresearch skill."),
    "auto": ("auto:app", "Improve skills by themselves after real use."),
    "schedule": ("schedule:app", "Run at set times."),
    "metric": ("metric:app", "Optimize a git repository against a number."),
}
ONLY_ON_UNIX = ("fcntl", "pwd", "resource", "termios")
OF_PROVIDERS = ("pydantic_ai", "openai", "boto3", "google")
COLLECT_AFTER = 100_000
"""New objects. At Python's 700, the collector walks the SDK's thousands of modules over and over as they load."""


def build_app():  # noqa: ANN201  (naming the type would import it)
    from cyclopts import App, Parameter

    app = App(
        name="autoresearch",
        help="Improve an agent skill, or any git repository, one measured change at a time.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for order, (name, (target, summary)) in enumerate(COMMANDS.items()):
        app.command(f"autoresearch.cli.{target}", name=name, help=summary, sort_key=order)
    return app


def main(arguments: list[str] | None = None) -> NoReturn:
    """Exit with what the command returns. docs/commands.md lists the statuses."""
    gc.set_threshold(COLLECT_AFTER)
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version"):
        arguments = ["run", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        sys.exit(_call(arguments))
    except AutoresearchError as error:
        _fail(error, error.exit_status, _error_word(arguments))
    except OSError as error:
        _fail(error, 1, _error_word(arguments))
    except ModuleNotFoundError as error:
        if error.name in ONLY_ON_UNIX:
            _fail("This does not work on Windows itself. Use WSL, and install autoresearch there.", 2)
        what = "'.[providers]'" if str(error.name).partition(".")[0] in OF_PROVIDERS else "."
        _fail(f"{error.name} is not installed for {sys.executable}. In the checkout, run `pip install {what}`", 2)
    except KeyboardInterrupt:
        sys.exit(130)


def _call(arguments: list[str]) -> int:
    from cyclopts import CycloptsError

    try:
        command, bound, _ = build_app().parse_args(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise AutoresearchError(f"{error} See --help.") from None
    return command(*bound.args, **bound.kwargs) or 0


def _error_word(arguments: list[str]) -> str:
    """The error may be that the options or the settings cannot be read, so the language is looked for here."""
    from autoresearch.config import settings
    from autoresearch.core.phrases import say

    typed = re.findall(r"--lang[ =](ko|en)\b", " ".join(arguments))
    lang = "en"
    with suppress(AutoresearchError, OSError):
        lang = typed[-1] if typed else settings.language()
    return say(lang, "error_word")


def _fail(message: object, status: int, word: str = "Error") -> NoReturn:
    print("\n".join([f"{word}: {message}", *getattr(message, "__notes__", [])]), file=sys.stderr)
    sys.exit(status)
