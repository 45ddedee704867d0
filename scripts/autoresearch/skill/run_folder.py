"""What a run on a skill keeps in its folder, so that it can be resumed, and how its result is handed over."""

import json
import shlex
from pathlib import Path

from autoresearch.config.options.layers import LoopOptions, flag
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Attached, Finished, Json, Started
from autoresearch.core.files import PRIVATE, read_text, run_folders, write_text
from autoresearch.core.journal import Journal, first, last, read_events, started_here
from autoresearch.core.review_events import Applied, Rejected
from autoresearch.core.skill_events import Confirmation, Prepared, SkillPlanned, SkillResult
from autoresearch.core.text import plain
from autoresearch.skill import applying
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite.suite import Suite

SUITE, FILES = "suite.json", "files.zip"
FREE_ON_RESUME = {"skill", "skills_dir", "resume", "concurrency", "apply", "max_cost", "max_calls"}
HARMLESS = {"seed", "lang", "rounds", "target_score", "consecutive", "strategy", "max_output_tokens"}
"""All that a run which came with a skill's folder may set: no model, no cap, and nothing of the sandbox."""


def runs_on(skill: Skill, part: str) -> list[Path]:
    """Those that change this part of the skill, "body" or "description". Oldest first."""
    return [run for run in run_folders(skill.evals) if first(read_events(run), SkillPlanned).part == part]


def run_to_resume(skill: Skill, part: str) -> Path:
    """The newest run, if it did not finish, or if its cap ended its confirmation."""
    for run in runs_on(skill, part)[-1:]:
        events = read_events(run)
        test = last(events, Confirmation)
        if not last(events, Finished) or (
            test and test.confirmation["outcome"] == "no_budget" and not last(events, Applied, Rejected)
        ):
            return run
    raise AutoresearchError(f"{skill.name} has no unfinished run. Leave out --resume to start one.")


def save_start(run: Path, original: Version, suite: Suite) -> None:
    write_text(run / applying.BEFORE, original.skill.text)
    write_text(run / SUITE, json.dumps(as_saved(suite), ensure_ascii=False), PRIVATE)
    original.save(run / FILES)


def as_saved(suite: Suite) -> Json:
    """A suite in the form that a run keeps it in, and that `saved_suite` gives back."""
    return suite.model_dump(mode="json", exclude_defaults=True)


def saved_suite(run: Path) -> Json:
    return json.loads(read_text(run / SUITE))


def saved_original(live: Skill, run: Path) -> Version:
    """A run of format 1 saved only SKILL.md."""
    skill = Skill.of(live.folder, applying.saved(live, run / applying.BEFORE))
    return Version.load(skill, run / FILES) if (run / FILES).exists() else Version.of(skill)


def saved_options(run: Path) -> Json:
    events = read_events(run)
    options = (last(events, Attached) or first(events, Started)).options
    return options if started_here(run) else {name: options[name] for name in options.keys() & HARMLESS}


def resumed_options[Given: LoopOptions](run: Path, given: Given) -> Given:
    saved, asked = saved_options(run), given.model_dump(mode="json", include=set(given.given))
    for name in sorted((asked.keys() & saved.keys()) - FREE_ON_RESUME):
        if asked[name] != saved[name]:
            raise AutoresearchError(
                f"Run {run.name} was started with another {flag(name)}. "
                "Leave that option out to resume it, or leave out --resume to start anew."
            )
    return type(given)(**saved | asked)


def hand_over(journal: Journal, live: Skill, before: Version, after: Version, apply: str) -> SkillResult:
    """Save the result as a proposal, and apply it if `apply` says so: "confirmed", "always", "never" or "dry_run"."""
    test = tested.confirmation if (tested := last(journal.events, Confirmation)) else {}
    confirmed, run = test.get("outcome") == "confirmed", journal.folder
    prepared = last(journal.events, Prepared)
    unmeasured = (tested and tested.unmeasured) or (prepared and prepared.unmeasured)
    proposal = applying.save_proposal(run, before, after) if after != before else None
    if apply == "dry_run" or not proposal:
        outcome = "dry_run" if apply == "dry_run" else "no_change"
    elif (apply == "always" and test.get("outcome") != "gives_away") or (
        apply == "confirmed" and confirmed and not unmeasured
    ):
        outcome = (
            "applied"
            if _beside_the_same_files(before, after) and applying.write_result(run, live)
            else "changed_meanwhile"
        )
    else:
        outcome = "proposed"
    if outcome == "applied":
        journal.emit(Applied())
    found: Json = {"outcome": outcome, "applied": outcome == "applied", "proposal": proposal and str(proposal)}
    interval = [test["low"], test["high"]] if "low" in test else None
    command = shlex.join(["autoresearch", "apply", str(live.folder), "--run", run.name])
    return SkillResult(
        **found,
        diff=applying.version_diff(before, after),
        next_command=command if outcome == "proposed" else None,
        summary=found
        | {"confirmed": confirmed, "gain": test.get("gain"), "interval": interval, "unmeasured": unmeasured},
    )


def _beside_the_same_files(before: Version, after: Version) -> bool:
    """Whether the files that SKILL.md names are still those that the result was measured with."""
    now = Version.of(before.skill).files
    named = (name for name in before.files if name in plain(after.skill.body))
    return all(now.get(name) in (before.files[name], after.files[name]) for name in named)
