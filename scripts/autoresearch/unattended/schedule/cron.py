"""Timed runs in the user's crontab. Only our own lines are touched: python-crontab would write the others anew."""

import os
import re
import shlex
import shutil
import subprocess
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crontab import CronSlices

from autoresearch.config import settings
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, keep_out_of_git, write_text

OURS = re.compile(r"(@\w+|[\d*]\S*(?: +\S+){4}) +(.*) # autoresearch: (.+)")
EVERY_SKILL = "--all"
MAX_COMMAND_BYTES = 990
PLACES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "HF_HOME")
AWS_FILES = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")
NETWORK = re.compile(
    r"(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL|AWS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS"
)
NEVER_SAVED = ("CLAUDE_CODE_OAUTH_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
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
    start = _network_settings(name) + start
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
    for entry in filter(None, map(_entry, set(lines) - set(kept))):
        _network_file(entry.name).unlink(missing_ok=True)
    return len(lines) - len(kept)


@contextmanager
def without_shell_settings(models: Iterable[str]) -> Iterator[list[str]]:
    """See the settings as cron will. Yields the variables that say something which the settings file does not."""
    saved, services = settings.from_file(), {"telegram", *filter(None, map(settings.service_of, models))}
    meanings = {variable: name for name, variables in settings.VARIABLES.items() for variable in variables}
    relevant = (settings.PREFIX, "CLAUDE_", *settings.variables_of(services), *["AWS_"] * ("bedrock" in services))
    ours = [name for name in os.environ if name in (*meanings, *NEVER_SAVED) or name.startswith(settings.PREFIX)]
    hidden = {name: os.environ.pop(name) for name in ours}

    def is_saved(variable: str) -> bool:
        name = meanings.get(variable, variable.removeprefix(settings.PREFIX).lower())
        return hidden[variable] == str(saved.get(name, ""))

    try:
        yield [name for name in hidden if name.startswith(relevant) and not is_saved(name)]
    finally:
        os.environ.update(hidden)


def _network_file(name: str) -> Path:
    return settings.keys_path().with_name(f"cron-{zlib.crc32(os.fsencode(name)):08x}.sh")


def _network_settings(name: str) -> str:
    """A command that sets this shell's proxies and certificates, from a file: a proxy's URL may hold a password."""
    path = _network_file(name)
    values = {name: value for name, value in os.environ.items() if NETWORK.fullmatch(name) or name in AWS_FILES}
    if not values:
        path.unlink(missing_ok=True)
        return ""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    keep_out_of_git(path.parent, "*")
    write_text(path, "".join(f"export {name}={shlex.quote(value)}\n" for name, value in values.items()), PRIVATE)
    return f"command . {shlex.quote(str(path))}; "  # with `command`, a missing file does not end the shell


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
    processes.refuse_windows("schedule")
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
