"""The changelog of a run, derived from its journal. A run that is still going has one too."""

import json
from pathlib import Path
from typing import Any

from autoresearch.files import write_text
from autoresearch.journal import Event, last, read_events

Changelog = dict[str, Any]


def _fields(event: Event) -> dict[str, Any]:
    return {key: value for key, value in event.items() if key not in ("event", "time")}


def build(events: list[Event]) -> Changelog:
    """Fold the events into one document.

    `facts` of any event become top-level fields, the later over the earlier. A `round` event replaces earlier ones
    of the same number: under the pooled strategy later evidence can change a verdict.
    """
    start = events[0]
    end = last(events, "finished", "stopped", "attached")
    status = end["event"] if end and end["event"] != "attached" else "running"
    rounds = {event["round_num"]: _fields(event) for event in events if event["event"] == "round"}
    decisions = [entry["decision"] for entry in rounds.values()]
    log: Changelog = {
        "format_version": start["format_version"],
        "kind": start["kind"],
        "run_id": start["run_id"],
        "skill_name": start["name"],
        "lang": start["lang"],
        "status": status,
        "timestamp": start["time"],
        "finished_at": end["time"] if end and status != "running" else None,
        "initial_score": None,
        "final_score": None,
        "total_rounds": len(rounds),
        "kept": decisions.count("kept"),
        "reverted": len(decisions) - decisions.count("kept") - decisions.count("on_trial"),
        "stop_reason": None,
        "spent": events[-1]["spent"],
        "options": start["options"],
    }
    for event in events:
        log |= event.get("facts", {})
    if end and status == "stopped":
        log |= {"stop_reason": end["reason"], "error": end["message"]}
    log["rounds"] = [rounds[number] for number in sorted(rounds)]
    log["target_checks"] = [_fields(event) for event in events if event["event"] == "target_check"]
    log["estimates"] = [_fields(event) for event in events if event["event"] == "estimate"]
    return log


def load(folder: Path) -> Changelog:
    return build(read_events(folder))


def save(log: Changelog, path: Path) -> None:
    write_text(path, json.dumps(log, ensure_ascii=False, indent=2) + "\n")
