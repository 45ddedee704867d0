"""The table of a library: what was found of each skill, and its one next step."""

import shlex
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.config.plugins import claude_dir
from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.library.follow_ups import OF_CHOOSING, OF_SCORING, command

LEAST_RECALL, MOST_FALSE_RATE = 0.7, 0.3
"""Of ten requests each way, chance alone often gets one or two wrong."""
SLIGHT_GAIN = 0.05
CHANGING_STEPS = {"trigger", "harms", "not_needed", "init", "run", "harder"}
"""Their commands write in the skill's folder."""


@dataclass(frozen=True)
class NextStep:
    step: str
    text: str
    command: str | None


@dataclass
class Row:
    """A figure is None if it was not measured. `score` and `gain` have 95% intervals."""

    skill_name: str
    folder: str
    uses: int
    in_plugin_cache: bool = False
    characters: int | None = None
    drafted: list[str] = field(default_factory=list)
    """The model-written tests that it was scored on, which lie outside its folder."""
    score: float | None = None
    low: float | None = None
    high: float | None = None
    inputs: int = 0
    gain: float | None = None
    """Over no skill."""
    gain_low: float | None = None
    gain_high: float | None = None
    pairs: int = 0
    cut_off: int = 0
    unanswered: int = 0
    """Outputs, with the skill or without, that were refused or empty. Like those cut off, they are in the figures."""
    recall: float | None = None
    false_rate: float | None = None
    should_trigger: int = 0
    should_not_trigger: int = 0
    description_fits: bool | None = None
    """None for a skill that the model cannot choose."""
    hidden_by: str | None = None
    """The folder of another skill of its name, which Claude Code takes in its place."""
    confirmed_run: str | None = None
    """The run whose confirmed proposal waits to be applied."""
    unmeasurable: str | None = None
    error: str | None = None
    model_failed: bool = False
    """The error is a model's, and not in the skill's files."""
    unfinished: bool = False
    """The cap, or a failure that was not this skill's, ended its measurement."""
    next_step: NextStep | None = None


@dataclass(frozen=True)
class LibraryEvaluation:
    skills: list[Row]
    """The lowest score first, and those with none last."""
    lang: str
    likely_cost: float
    spent: float
    """US dollars."""
    cost: dict[str, Json]
    stopped: str | None
    """Why some rows are unfinished."""

    @property
    def summary(self) -> Json:
        """What `--json` prints."""
        return asdict(self)


def choose_step(row: Row, target: float) -> str:
    if row.error:
        return "retry" if row.model_failed else "mend"
    if row.confirmed_run:
        return "apply"
    be_chosen = "make_room" if row.description_fits is False else "trigger"
    if row.score is None:
        return "unfinished" if not row.unmeasurable else be_chosen if _misfires(row) else "unmeasurable"
    if row.gain is not None and row.gain_high is not None:
        if row.gain_high < 0:
            return "harms"
        if row.gain < SLIGHT_GAIN and row.score - row.gain >= target:
            return "not_needed"
    if _misfires(row) > max(0.0, target - row.score):  # the larger shortfall goes first
        return be_chosen
    if row.score < target:
        return "init" if row.drafted else "run"
    return "harder"


def next_step(row: Row, options: LibraryOptions, lang: str) -> NextStep:
    step = choose_step(row, options.target_score)
    text = say(lang, f"library_step_{step}", reason=row.error)
    if not (row.in_plugin_cache and step in CHANGING_STEPS):
        return NextStep(step, text, _command(step, row, row.folder, options))
    copy = claude_dir() / "skills" / Path(row.folder).name
    if copy.exists():
        return NextStep("copied", say(lang, "library_step_copied", step=text), _command(step, row, str(copy), options))
    commands = ["mkdir", "-p", str(copy.parent)], ["mkdir", str(copy)], ["cp", "-R", f"{row.folder}/.", str(copy)]
    return NextStep("copy", say(lang, "library_step_copy", step=text), " && ".join(map(shlex.join, commands)))


def _command(step: str, row: Row, folder: str, options: LibraryOptions) -> str | None:
    match step:
        case "unfinished" | "retry":
            names = options.skills or [options.skill or "--all"]
            return command(["eval", *names], options, options.given - {"skill", "skills", "fresh"})
        case "mend":
            return command(["eval", folder], options, OF_SCORING)
        case "apply":
            return command(["apply", folder, "--run", str(row.confirmed_run)], options, ())
        case "trigger":
            return command(["trigger", folder], options, OF_CHOOSING)
        case "make_room":
            return command(["trigger", "--all", "--check"], options, OF_CHOOSING)
        case "harms" | "init" | "run":
            return command(["init" if row.drafted else "run", folder], options, OF_SCORING)
        case "not_needed" | "harder":
            return command(["init", folder, "--harder"], options, OF_SCORING)
    return None


def _misfires(row: Row) -> float:
    """The share of requests that it misses, or takes wrongly. 0 if chance could explain both."""
    missed = 1 - row.recall if row.recall is not None and row.recall <= LEAST_RECALL else 0.0
    return max(missed, row.false_rate if row.false_rate is not None and row.false_rate >= MOST_FALSE_RATE else 0.0)
