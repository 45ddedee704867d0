"""What a skill's last run on its instructions means for the next unattended start."""

import json
from pathlib import Path

from autoresearch.capturing import records
from autoresearch.core.events import Json
from autoresearch.core.journal import started_here
from autoresearch.skill import applying, run_folder
from autoresearch.skill.job import SkillJob
from autoresearch.skill_loader import Skill
from autoresearch.unattended import runs
from autoresearch.unattended.runs import RunView


def of(skill: Skill) -> RunView | None:
    """An unfinished run that came with a copied folder is someone else's, and counts as none."""
    for folder in run_folder.runs_on(skill, "body")[-1:]:
        run = runs.view(folder)
        return run if run.state == "finished" or started_here(folder) else None
    return None


def knows(run: RunView, skill: Skill) -> bool:
    """Whether the instructions are those that the run began with, or those that it made."""
    return skill.body in (_body(skill, run.folder / name) for name in (applying.BEFORE, applying.PROPOSAL))


def score(run: RunView, skill: Skill) -> float | None:
    """Of the instructions as they are now, if the run measured them."""
    if skill.body == _body(skill, run.folder / applying.BEFORE):
        return run.log["initial_score"]
    return run.log["final_score"] if knows(run, skill) else None


def sample_cost(run: RunView) -> float | None:
    baseline = run.log.get("baseline")
    spent = next((event.spent for event in run.events if event.stored_as == "baseline"), 0)
    return spent / len(baseline["inputs"]) if baseline and spent else None


def is_resumable(run: RunView, skill: Skill) -> bool:
    """Not one that the user stopped, that failed again when resumed, or whose instructions have been edited since."""
    if not run.resumable or run.log["stop_reason"] == "interrupted":
        return False
    return records.of(skill.folder).get("given_up") != run.folder.name and knows(run, skill)


def leaves_work(run: RunView, job: SkillJob) -> bool:
    """A promising proposal to go on testing, a new input, a changed checklist, or edited instructions."""
    then, now = run_folder.saved_suite(run.folder), run_folder.as_saved(job.assignment.suite)
    changed = now["items"] != then["items"] or not _inputs(now) <= _inputs(then) or not knows(run, job.skill)
    return changed or (run.state == "finished" and bool(job.assignment.carried))


def _inputs(suite: Json) -> set[str]:
    return {json.dumps([entry.get(part) for part in ("text", "items", "files", "user")]) for entry in suite["inputs"]}


def _body(skill: Skill, path: Path) -> str | None:
    return Skill.of(skill.folder, applying.saved(skill, path)).body if path.exists() else None
