"""A run's changelog with what is true of it now, which the journal alone does not say."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autoresearch.changelog import Changelog
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Attached, Event, Json, Progress
from autoresearch.core.files import read_text, run_folders
from autoresearch.core.journal import last, read_events
from autoresearch.core.phrases import say
from autoresearch.core.skill_events import SkillPlanned
from autoresearch.models.ledger import Ledger
from autoresearch.skill.review import preferences
from autoresearch.skill.review.changes import is_written
from autoresearch.skill.review.placing import placement, standing
from autoresearch.skill.review.proposals import PROPOSAL, Proposal
from autoresearch.skill.score import corrections
from autoresearch.skill_loader import Skill

Load = Callable[[str | None], tuple[Path, Changelog]]
"""Gives the folder and the changelog of the run with this id, or of the one to follow."""


def as_it_stands(folder: Path, events: list[Event], log: Changelog, killed: bool) -> Changelog:
    """By its journal alone, a run that was `killed` is still going."""
    later = [run for run in run_folders(folder.parent.parent) if run > folder]
    log = log | {"newest": not later, "superseded": any(_part(run) == log.get("part") for run in later)}
    attached = last(events, Attached)
    # A resume writes the journal anew as it replays, so only the ledger has all that was spent.
    if killed or (log["status"] == "running" and attached and attached.resumed):
        ledger = Ledger(0)
        ledger.keep_in(folder / "calls.jsonl")
        cost = ledger.by_model()
        log |= {"spent": ledger.bill, "cost": cost} if killed else {"spent": sum(r["dollars"] for r in cost.values())}
    if killed:
        log |= {"status": "stopped", "error": say(log["lang"], "page_killed")}
    if log["status"] == "running":
        log["progress"] = (last(events, Progress) or Progress(phase="starting")).fields()
    return log | _of_skill(folder, log) if log["kind"] == "skill" else log


def _part(run: Path) -> str | None:
    """Of a skill. A run on the description does not supersede one on the body."""
    planned = last(read_events(run), SkillPlanned)
    return planned and planned.part


def _of_skill(folder: Path, log: Changelog) -> Json:
    skill = Skill(folder.parents[2], "", "")
    proposal = Proposal(skill, folder)
    facts: Json = {"preferences": preferences.load(folder)} | _corrections(skill, log)
    if log["status"] == "stopped":
        facts["skill_folder"] = str(skill.folder)
        with suppress(AutoresearchError):
            facts["python_checks"] = '"check": "function"' in read_text(folder / "suite.json")
            # A kill can come between writing the skill and recording that.
            facts["applied"] = log.get("applied") or (
                (folder / PROPOSAL).exists() and is_written(skill, proposal.changes)
            )
    if log["status"] == "finished" and (now := standing(folder)) != "none":
        facts |= {"standing": now, "skill_folder": str(skill.folder)}
        facts["next_command"] = log.get("next_command") and proposal.command
        with suppress(AutoresearchError):
            facts["edits_applied"] = proposal.applied
            if proposal.writes and not proposal.applied:  # such as by `git checkout`
                facts |= {"undone": True, "applied_edits": None}
            facts["misfits"] = placement(proposal, sorted(proposal.edits.keys() - set(proposal.applied))).misfits
    return facts


def _corrections(skill: Skill, log: Changelog) -> Json:
    try:
        found = corrections.load(skill.folder)
    except AutoresearchError as error:
        return {"corrections_error": str(error)}
    rows = {row["id"]: row for row in log.get("judge_agreement") or []}
    for row in corrections.agreement(found):
        if row["corrections"] > rows.get(row["id"], {"corrections": 0})["corrections"]:  # some came after the run
            rows[row["id"]] = row | {"guided": rows.get(row["id"], {}).get("guided", False)}
    return {"corrections": [each.model_dump() for each in found], "judge_agreement": list(rows.values())}
