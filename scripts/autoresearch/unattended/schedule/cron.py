"""Timed runs in the user's crontab. Only our own lines are touched: python-crontab would write the others anew."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crontab import CronSlices

from autoresearch.config import settings
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError

OURS = re.compile(r"(@\w+|[\d*]\S*(?: +\S+){4}) +(.*) # autoresearch: (.+)")
EVERY_SKILL = "--all"
MAX_COMMAND_BYTES = 990
PLACES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "HF_HOME")
PROGRAMS = ("claude", "node", "cokacdir")


class TimedRun(NamedTuple):
    when: str
    command: str
    name: str


def times(at: str) -> str:
    """Cron's five fields, from a time of day or from those fields."""
    if daily := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", at.strip()):
        return f"{int(daily[2])} {int(daily[1])} * * *"
    fields = " ".join(at.split())
    if not (re.fullmatch(r"@\w+|[\d*]\S*( \S+){4}", fields) and CronSlices.is_valid(fields)):
        raise AutoresearchError(f"--at: '{at}' is no time. Write it as 03:30, or as cron does: '30 3 * * 1-5'.")
    return fields


def entries() -> list[TimedRun]:
    return [entry for line in _read() if (entry := _entry(line))]


def add(name: str, when: str, arguments: list[str]) -> None:
    """In place of an earlier entry of that name."""
    log = processes.unattended_log()
    os.close(processes.open_log(log))
    # The working folder decides where skills are looked for, unless the settings do.
    start = shlex.join(["env", *_variables(), *processes.command(), *arguments])
    command = f"cd {shlex.quote(str(Path.cwd()))} 2>/dev/null; {start} >>{shlex.quote(str(log))} 2>&1"
    command = f"{command} # autoresearch: {name}".replace("%", r"\%")
    if "\n" in command or len(os.fsencode(command)) > MAX_COMMAND_BYTES:
        raise AutoresearchError("The paths do not fit on one line of a crontab. Move the skill, or link to it.")
    _write([*_without(name, _read()), f"{when} {command}"])


def remove(name: str | None) -> int:
    """Remove the entry of that name, or all of ours. Returns how many went."""
    lines = _read()
    kept = _without(name, lines)
    if kept != lines:
        _write(kept)
    return len(lines) - len(kept)


@contextmanager
def without_shell_settings() -> Iterator[list[str]]:
    """See the settings as cron will. Yields the variables that say something which the settings file does not."""
    saved = settings.from_file()
    names = (*settings.WELL_KNOWN_VARIABLES, "CLAUDE_CODE_OAUTH_TOKEN")
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith((*names, settings.PREFIX))}
    try:
        yield [name for name, value in hidden.items() if value != str(saved.get(_setting(name), ""))]
    finally:
        os.environ.update(hidden)


def _setting(variable: str) -> str:
    return variable.removeprefix(settings.PREFIX).lower()


def _variables() -> list[str]:
    folders = [str(Path(found).absolute().parent) for program in PROGRAMS if (found := shutil.which(program))]
    values = {"HOME": str(Path.home()), "PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))}
    values |= {name: os.environ[name] for name in PLACES if os.environ.get(name)}
    return [f"{name}={value}" for name, value in values.items()]


def _entry(line: str) -> TimedRun | None:
    found = OURS.fullmatch(line)
    return TimedRun(found[1], found[2], found[3].replace(r"\%", "%")) if found else None


def _without(name: str | None, lines: list[str]) -> list[str]:
    return [line for line in lines if not ((entry := _entry(line)) and name in (None, entry.name))]


def _crontab(argument: str, text: str = "") -> subprocess.CompletedProcess[bytes]:
    if not (program := shutil.which("crontab")):
        raise AutoresearchError("There is no `crontab` program. Install cron, or use `autoresearch auto`.")
    english = os.environ | {"LC_ALL": "C"}
    return subprocess.run([program, argument], input=os.fsencode(text), capture_output=True, env=english)


def _read() -> list[str]:
    done = _crontab("-l")
    # To take any other failure for an empty crontab would wipe it.
    if done.returncode and not re.search(rb"no crontab|No such file", done.stderr):
        raise AutoresearchError(f"`crontab -l` failed: {os.fsdecode(done.stderr).strip()} Mend that first.")
    return os.fsdecode(done.stdout).removesuffix("\n").split("\n") if done.stdout else []


def _write(lines: list[str]) -> None:
    done = _crontab("-", "".join(line + "\n" for line in lines))
    if done.returncode:
        raise AutoresearchError(f"crontab refused the change: {os.fsdecode(done.stderr).strip()} Nothing was changed.")
