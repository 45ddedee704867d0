"""`autoresearch run`."""

import shlex
from typing import Annotated

from cyclopts import Parameter

from autoresearch.cli.launch import Launch, launch
from autoresearch.options import RunOptions
from autoresearch.skill_job import SkillJob


def run(options: Annotated[RunOptions, Parameter(name="*")], *, how: Launch | None = None) -> int:
    """Optimize a skill."""
    job = SkillJob(options)
    return launch(job, how or Launch(), shlex.join(["autoresearch", "run", str(job.skill.folder), "--resume"]))
