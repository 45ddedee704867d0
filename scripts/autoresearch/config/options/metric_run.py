"""Options of `autoresearch metric`."""

from typing import Annotated, Literal

from cyclopts import Parameter
from pydantic import Field, field_validator

from autoresearch.config.options.layers import LoopOptions

Direction = Literal["lower", "higher"]
Scale = Literal["params", "arch", "auto"]


class MetricOptions(LoopOptions):
    """What is not given comes from the experiment that is taken up again, or from pi's files."""

    never_saved = LoopOptions.never_saved | {
        *("command", "metric", "direction", "unit", "goal", "scope", "protect", "guard", "holdout"),
        *("min_delta", "tag", "in_place", "bring", "share", "skip_probe", "allow_network"),
    }

    command: str | None = Field(default=None, pattern=r"\S")
    """The benchmark, as a shell command. By default pi's measure.sh."""
    metric: str | None = None
    """The number to improve, printed as `METRIC name=1.5` or `name: 1.5`. By default the command's wall time."""
    direction: Direction | None = None
    """Which way is better. Needed with --metric."""
    unit: str | None = None
    """The metric's unit, for reports."""
    goal: str | None = None
    """What you want, in words, for whoever proposes changes."""
    scope: list[str] = []
    """The files that may change, as patterns such as 'src/**'. '!' before a pattern leaves files out."""
    protect: list[str] = []
    """More files that belong to the benchmark or the checks, and so may not change."""
    guard: str | None = None
    """A command that must succeed for a change to be kept. pi's checks.sh runs as well."""
    holdout: str | None = None
    """A second benchmark, run only at the end, on the first and the best version."""
    agent: str | None = None
    """A coding agent's command, in place of the built-in mutator. It gets its task on standard input."""
    max_iterations: int | None = Field(default=None, ge=0)
    """The most iterations in all. By default 20 more than are logged; 0 for no limit."""
    timeout: float = Field(default=600, gt=0)
    """Seconds for one run of the benchmark."""
    checks_timeout: float = Field(default=300, gt=0)
    """Seconds for the guard, and for checks.sh."""
    agent_timeout: float = Field(default=1800, gt=0)
    """Seconds for one call of the agent."""
    min_delta: float = Field(default=0, ge=0)
    """A gain must be larger than this, in the metric's unit."""
    scale: Scale = "auto"
    """params tunes values only, arch changes structure only, auto does either."""
    tag: str | None = None
    """The experiment's name. Its branch is autoresearch/TAG. An existing tag goes on with that experiment."""
    in_place: bool = False
    """Switch this checkout to the experiment's branch, and give it each change that is kept."""
    bring: Annotated[list[str], Parameter(alias="--link")] = []
    """More untracked or ignored paths that the benchmark needs. The workspace gets copies."""
    share: list[str] = []
    """Untracked or ignored paths that are too large to copy, and that the benchmark only reads."""
    writable: list[str] = []
    """Files or folders outside the repository that experiments may change. What they do there stays."""
    allow_network: bool = False
    """Let the benchmark and the checks connect to servers that they did not start. What experiments do there stays."""
    no_mount: bool = False
    """Run commands with no mount or fence around them, for those that need sudo, podman or a sandbox of their own."""
    pass_env: list[str] = []
    """Variables that hold one of our secrets and should reach the commands all the same."""
    skip_probe: bool = False
    """Do not test whether the benchmark reads the workspace's code."""

    @field_validator("metric")
    @classmethod
    def _one_word(cls, name: str | None) -> str | None:
        if name is not None and (name.split() != [name] or "=" in name or name.endswith(":")):
            raise ValueError("give the name alone, such as parse_ms, with no space, '=' or final ':'")
        return name
