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
    step, folder = choose_step(row, options.target_score), row.folder
    text = say(lang, f"library_step_{step}", reason=row.error)
    if row.in_plugin_cache and step in CHANGING_STEPS:
        return _copy_step(Path(folder), text, options, lang)
    again = ["eval", *(options.skills or [options.skill or "--all"])], options.given - {"skill", "skills", "fresh"}
    harder = ["init", folder, "--harder"], OF_SCORING
    found = {
        "unfinished": again,
        "retry": again,
        "mend": (["eval", folder], OF_SCORING),
        "apply": (["apply", folder, "--run", str(row.confirmed_run)], set()),
        "trigger": (["trigger", folder], OF_CHOOSING),
        "make_room": (["trigger", "--all", "--check"], OF_CHOOSING),
        "harms": (["init" if row.drafted else "run", folder], OF_SCORING),
        "not_needed": harder,
        "init": (["init", folder], OF_SCORING),
        "run": (["run", folder], OF_SCORING),
        "harder": harder,
    }.get(step)
    return NextStep(step, text, found and command(found[0], options, found[1]))


def _copy_step(folder: Path, why: str, options: LibraryOptions, lang: str) -> NextStep:
    copy = claude_dir() / "skills" / folder.name
    if copy.exists():
        text = say(lang, "library_step_copied", step=why)
        return NextStep("copied", text, command(["eval", str(copy)], options, OF_SCORING))
    commands = ["mkdir", "-p", str(copy.parent)], ["mkdir", str(copy)], ["cp", "-R", f"{folder}/.", str(copy)]
    return NextStep("copy", say(lang, "library_step_copy", step=why), " && ".join(map(shlex.join, commands)))


def _misfires(row: Row) -> float:
    """The share of requests that it misses, or takes wrongly. 0 if chance could explain both."""
    missed = 1 - row.recall if row.recall is not None and row.recall <= LEAST_RECALL else 0.0
    return max(missed, row.false_rate if row.false_rate is not None and row.false_rate >= MOST_FALSE_RATE else 0.0)
