"""What to do next about a run, by what is true of it now."""

import shlex
from pathlib import Path
from typing import NamedTuple

from autoresearch.changelog import Changelog
from autoresearch.core.errors import NOT_RESUMABLE
from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.core.review_events import HARMFUL
from autoresearch.skill.review import facts


class Advice(NamedTuple):
    text: str
    command: str | None = None


def advice(log: Changelog) -> list[Advice]:
    """A changelog as it was saved lacks `standing`, `misfits`, `superseded` and `skill_folder`, which `report` adds."""
    if log["status"] == "stopped":
        return [_after_stop(log)]
    if log["status"] != "finished" or log.get("kind") != "skill":
        return []
    if log.get("outcome") == "no_change" and log["stop_reason"] == "target" and log.get("part") != "description":
        return [Advice(say(log["lang"], "next_harder"), _command(log, "init", "--harder"))]
    return _on_proposal(log) if log.get("next_command") else _on_the_rest(log)


def reason_against(lang: str, test: Json) -> str:
    """For a confirmation whose outcome is `HARMFUL`."""
    return say(lang, f"against_{test['outcome']}", items=", ".join(test["required_worse"]))


def _after_stop(log: Changelog) -> Advice:
    lang = log["lang"]
    if log.get("superseded"):
        return Advice(say(lang, "next_superseded"))
    if log["stop_reason"] in NOT_RESUMABLE or log["options"].get("dry_run"):
        return Advice(say(lang, "next_not_resumable"))
    if log.get("python_checks"):
        return Advice(say(lang, "next_resume_in_python"))
    if log["stop_reason"] == "cap_too_small":
        # The stop's own message has the amount.
        higher = ("--max-calls", "CALLS") if _calls_ran_out(log) else ("--max-cost", "DOLLARS")
        return Advice(say(lang, "next_resume_with_cap"), _command(log, "run", "--resume", *higher))
    return Advice(say(lang, "next_resume"), _command(log, "run", "--resume"))


def _on_proposal(log: Changelog) -> list[Advice]:
    lang, apply = log["lang"], log["next_command"]
    test = facts.confirmation(log) or facts.CONFIRMATION | {"outcome": None}
    if log.get("standing") == "no_longer_fits":
        return [Advice(say(lang, "next_no_longer_fits"), _command(log, "run"))]
    if log.get("standing") == "applied":
        return [Advice(say(lang, "next_already_there"))]
    if test["outcome"] in HARMFUL:
        text = say(lang, "next_reject", reason=reason_against(lang, test))
        return [Advice(text, _command(log, "reject", "--run", log["run_id"]))]
    steps = []
    if not (log.get("superseded") or log.get("rejected_edits")):
        if test["outcome"] == "no_budget":
            name = "max_calls" if _calls_ran_out(log) else "max_cost"
            doubled = (f"--{name.replace('_', '-')}", f"{2 * log['options'][name]:.12g}")
            steps.append(Advice(say(lang, "next_confirm"), _command(log, "run", "--resume", *doubled)))
        elif test["open"]:
            steps.append(Advice(say(lang, "next_test_further"), _command(log, "run")))
    if left_out := sorted({*log.get("misfits", []), *log.get("rejected_edits", [])}):
        return [*steps, Advice(say(lang, "next_apply_rest", edits=facts.listed(left_out)), apply)]
    sure = test["outcome"] == "confirmed" and not log.get("unmeasured")
    return [*steps, Advice(say(lang, "to_apply" if sure else "to_apply_anyway"), apply)]


def _on_the_rest(log: Changelog) -> list[Advice]:
    """After a part of the proposal was applied."""
    kept = (entry["round_num"] for entry in log["rounds"] if entry["decision"] == "kept")
    waiting = facts.listed(number for number in kept if not facts.fate(log, number))
    if not (log.get("edits_applied") and waiting):
        return []
    test, flags = facts.confirmation(log), ("--run", log["run_id"])
    if test and test["outcome"] in HARMFUL:
        text = say(log["lang"], "next_undo", reason=reason_against(log["lang"], test))
        return [Advice(text, _command(log, "undo", *flags))]
    return [Advice(say(log["lang"], "next_waiting", edits=waiting), _command(log, "apply", *flags))]


def _calls_ran_out(log: Changelog) -> bool:
    """Whether the run came nearer to its limit on calls than to that on dollars."""
    calls, most = sum(row["calls"] for row in (log.get("cost") or {}).values()), log["options"].get("max_calls")
    return bool(most) and calls * log["options"]["max_cost"] >= log["spent"] * most


def _command(log: Changelog, verb: str, *flags: str) -> str:
    if log["kind"] == "metric":
        return shlex.join(["autoresearch", "metric", *flags, "--tag", log["skill_name"]])
    folder = log.get("skill_folder") or (Path(log["proposal"]).parents[3] if log.get("proposal") else None)
    verb = "trigger" if verb == "run" and log.get("part") == "description" else verb
    return shlex.join(["autoresearch", verb, str(folder or log["options"].get("skill", log["skill_name"])), *flags])
