"""Where nothing may be mounted, the system can still refuse a command's writes.

Linux does so with Landlock, and macOS with Seatbelt. Neither needs a program to be installed, or a privilege.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from autoresearch.metric.outside import landlock
from autoresearch.metric.outside.access import ROOT, Rules, allows
from autoresearch.metric.outside.launcher import Launcher
from autoresearch.metric.outside.network import servers_here


class Fence(NamedTuple):
    prefix: Sequence[str] = ()
    """Seatbelt's, to go before the command."""
    ruleset: int | None = None
    """Landlock's."""


@contextmanager
def around(rules: Rules, open_ports: Collection[int] | None = None, ends: bool = False) -> Iterator[Fence]:
    """Only Seatbelt sees to the ports. It `ends` a process that tries another, which might otherwise skip its tests."""
    if sys.platform == "darwin":
        yield Fence(_seatbelt(rules, () if open_ports is None else _seatbelt_network(open_ports, ends)))
    else:
        with landlock.ruleset_for(_wholly_writable(rules)) as ruleset:
            yield Fence(ruleset=ruleset)


def works(launcher: Launcher) -> bool:
    with tempfile.TemporaryDirectory() as name, suppress(OSError, subprocess.SubprocessError):
        top = Path(name).resolve()
        for folder in ("closed", "free"):
            (top / folder).mkdir()
        with around({ROOT: False, top: True, top / "closed": False}) as (prefix, ruleset):
            launcher.start([*prefix, "bash", "-c", ": > closed/file; : > free/file"], top, ruleset=ruleset).wait()
        return (top / "free/file").exists() and not (top / "closed/file").exists()
    return False


def _seatbelt(rules: Rules, network: Iterable[str]) -> list[str]:
    """The last rule that matches decides. Paths go in as parameters, so that none is read as a rule."""
    places = list(enumerate(sorted(rules)))
    lines = (f'({"allow" if rules[place] else "deny"} file-write* (subpath (param "P{n}")))' for n, place in places)
    parameters = (word for n, place in places for word in ("-D", f"P{n}={place}"))
    profile = ["(version 1)(allow default)", *lines, *network]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", "".join(profile)]


def _seatbelt_network(open_ports: Collection[int], ends: bool) -> list[str]:
    allow = "(allow network-outbound (remote {}))".format
    deny = f"(deny network-outbound {'(with send-signal SIGKILL) ' * ends}(remote {{}}))".format
    ports, files = servers_here()
    return [
        *(deny('tcp "*:*"'), allow('tcp "localhost:*"')),
        *(deny(f'tcp "localhost:{port}"') for port in ports),
        *(deny(f"unix-socket (path-literal {json.dumps(file, ensure_ascii=False)})") for file in files),
        *(allow(f'tcp "*:{port}"') for port in open_ports),
    ]


def _wholly_writable(rules: Rules) -> set[Path]:
    """Landlock can only allow, and a folder only with all that is in it. So none above a closed place is allowed."""
    above = {parent for place, writable in rules.items() if not writable for parent in place.parents}
    places = set(rules)
    for folder in above:
        with suppress(OSError):
            places.update(folder.iterdir() if allows(rules, folder) else ())
    return {place for place in places - above if allows(rules, place)}
