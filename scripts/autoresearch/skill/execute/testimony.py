"""Our side of check_witness.py: what it is told before a check's command, and what it reports afterwards."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

from autoresearch.skill.execute.sandbox import Sandbox
from autoresearch.skill.execute.workplace import SKILLS, WORKSPACE, ToolError

FOLDER = "/tmp/.witness"
WATCHING, RAN, CHECK_STARTS = NO_DOUBT = ("watching: ", "ran: ", "check starts: ")
"""How the findings begin that only tell how much the witness saw."""
SOURCE = "source: "
"""Before a line of the agent's code that could reach into the check unseen."""
REPORT_BYTES = 100_000


async def brief(sandbox: Sandbox, hidden: Collection[str], authors: Collection[str]) -> bytes:
    """`hidden` are paths in the workspace, and `authors` the whole paths of files that are not the agent's work.

    Gives the seal, which the witness destroys at its first doubt.
    """
    folders = {str(folder) for name in hidden for folder in PurePosixPath(name).parents[:-1]}
    code = [path for path in authors if PurePosixPath(path).suffix in (".py", "")]
    parts = ([WORKSPACE, SKILLS, "/tmp", "/dev/shm"], [*hidden, *folders], code)
    seal = secrets.token_hex().encode()
    await sandbox.write(f"{FOLDER}/brief", "\1".join(map("\0".join, parts)))
    await sandbox.write(f"{FOLDER}/report", b"")
    await sandbox.write(f"{FOLDER}/seal", seal)
    return seal


async def hear(sandbox: Sandbox, seal: bytes) -> tuple[str, ...] | None:
    """The findings, or None if they cannot be relied on."""
    with suppress(ToolError):
        report = await sandbox.read(f"{FOLDER}/report", REPORT_BYTES)
        findings = tuple(sorted(set(report.decode(errors="replace").split("\n")) - {""}))
        if len(report) < REPORT_BYTES and (doubts(findings) or await sandbox.read(f"{FOLDER}/seal", len(seal)) == seal):
            return findings
    return None


def doubts(findings: Collection[str]) -> set[str]:
    return {finding for finding in findings if not finding.startswith(NO_DOUBT)}
