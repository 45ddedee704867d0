"""The changelog of a run, derived from its journal. A run that is still going has one too."""

import json
from pathlib import Path
from typing import Any

from autoresearch.core.events import Attached, Ended, Event, Finding, Round, Started, Stopped
from autoresearch.core.files import PRIVATE, write_text
from autoresearch.core.journal import first, last, read_events
from autoresearch.core.skill_events import Estimate, TargetCheck

Changelog = dict[str, Any]


def build(events: list[Event]) -> Changelog:
    start, attached, end = first(events, Started), last(events, Attached), last(events, Ended, Attached)
    end = end if isinstance(end, Ended) else None
    rounds = {event.round_num: event for event in events if isinstance(event, Round)}
    decisions = [entry.decision for entry in rounds.values()]
    log: Changelog = {
        "format_version": start.format_version,
        "kind": start.kind,
        "run_id": start.run_id,
        "skill_name": start.name,
        "lang": start.lang,
        "status": end.stored_as if end else "running",
        "timestamp": start.time,
        "finished_at": end.time if end else None,
        "initial_score": None,
        "final_score": None,
        "total_rounds": len(rounds),
        "kept": decisions.count("kept"),
        "reverted": len(decisions) - decisions.count("kept") - decisions.count("on_trial"),
        "stop_reason": None,
        "spent": events[-1].spent,
        "options": (attached or start).options,
    }
    log |= {"confirmation": None} if start.kind == "skill" else {}
    for event in events:
        log |= event.fields() if isinstance(event, Finding) else {}
    log |= {"cost": end.cost} if end else {}
    log |= {"stop_reason": end.reason, "error": end.message} if isinstance(end, Stopped) else {}
    log["rounds"] = [_row(rounds[number]) for number in sorted(rounds)]
    log["target_checks"] = [_row(event) for event in events if isinstance(event, TargetCheck)]
    log["estimates"] = [_row(event) for event in events if isinstance(event, Estimate)]
    return log


def _row(event: Event) -> dict[str, Any]:
    return {"spent": event.spent} | event.fields()


def load(folder: Path) -> Changelog:
    return build(read_events(folder))


def save(log: Changelog, path: Path) -> None:
    write_text(path, json.dumps(log, ensure_ascii=False, indent=2) + "\n", PRIVATE)
