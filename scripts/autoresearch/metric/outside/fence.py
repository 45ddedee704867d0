"""Where nothing may be mounted, the system can still refuse a command's writes.

Linux does so with Landlock, and macOS with Seatbelt. Neither needs a program to be installed, or a privilege.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autoresearch.metric.outside import landlock
from autoresearch.metric.outside.access import ROOT, Rules, allows
from autoresearch.metric.outside.network import servers_here

type Start = Callable[..., subprocess.Popen[Any]]
"""It takes the arguments of Popen."""


@contextmanager
def starter(rules: Rules, open_ports: Collection[int] | None = None, ends: bool = False) -> Iterator[Start]:
    """Only Seatbelt sees to the ports. It `ends` a process that tries another, which might otherwise skip its tests."""
    if sys.platform == "darwin":
        network = () if open_ports is None else _seatbelt_network(open_ports, ends)
        yield lambda command, **how: subprocess.Popen([*_seatbelt(rules, network), *command], **how)
        return
    # Landlock holds for good, but only for the thread that asks for it.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(landlock.restrict_thread, _wholly_writable(rules)).result()
        yield lambda command, **how: thread.submit(subprocess.Popen, command, **how).result()


def works() -> bool:
    with tempfile.TemporaryDirectory() as name, suppress(OSError):
        top = Path(name).resolve()
        for folder in ("closed", "free"):
            (top / folder).mkdir()
        with starter({ROOT: False, top: True, top / "closed": False}) as start:
            start(["bash", "-c", ": > closed/file; : > free/file"], cwd=top, stderr=subprocess.PIPE).communicate()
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
