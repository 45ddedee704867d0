"""A changelog as a report that a person can read, in Korean or English."""

from pathlib import Path
from typing import Any

from autoresearch.changelog import Changelog
from autoresearch.config.options import RunOptions
from autoresearch.core.files import write_text
from autoresearch.core.templating import render
from autoresearch.core.text import language_of, one_line
from autoresearch.models.backend import Usage
from autoresearch.models.prices import price_of

SKILL_FIELDS = ("finished_at", "stop_reason", "confirmation", "baseline", "outcome", "diff", "cost", "next_command")


def generate_report(log_data: Changelog, output_path: str | Path) -> str:
    """Write the report of a changelog to `output_path`, and return its Markdown."""
    report = markdown(log_data)
    Path(output_path).parent.mkdir(parents=True, exist_ok=True)
    write_text(Path(output_path), report)
    return report


def markdown(log: Changelog) -> str:
    return _render("report/markdown/{}.md.j2", log) + "\n"


def verdict(log: Changelog) -> str:
    """What came of the run, in one sentence."""
    return one_line(_render("report/markdown/{}_verdict.j2", log))


def _render(template: str, log: Changelog) -> str:
    kind = log.get("kind", "skill")
    log = _complete(log) if kind == "skill" else log
    return render(template.format(kind), log=log, lang=log["lang"])


def _complete(log: Changelog) -> Changelog:
    """A changelog may have no more than the scores and the rounds. Derive the rest of what the report shows."""
    rounds = [_with_gain(entry) for entry in log.get("rounds", [])]
    lang = language_of(" ".join(entry["mutation_description"] for entry in rounds))
    defaults = {"lang": lang, "status": "finished", "total_rounds": len(rounds), "items": [], "not_measurable": []}
    log = dict.fromkeys(SKILL_FIELDS) | defaults | {"cut_off": 0, "undone": False} | log | {"rounds": rounds}
    return log | {"item_rates": _item_rates(log), "round_cost": None if log["cost"] is not None else _cost(rounds)}


def _cost(rounds: list[dict[str, Any]]) -> dict[str, Any]:
    """Without a bill by model, the rounds' tokens at the price of the default model."""
    model = RunOptions.model_fields["model_execute"].default
    usage = Usage(*(sum(entry[field] for entry in rounds) for field in ("input_tokens", "output_tokens")))
    return {"input": usage.input, "output": usage.output, "model": model, "dollars": price_of(model, {}).of(usage)}


def _with_gain(entry: dict[str, Any]) -> dict[str, Any]:
    blank = {"reason": "lower_score", "estimated": False, "items": [], "input_tokens": 0, "output_tokens": 0}
    effect = entry.get("effect", {"gain": entry["score_after"] - entry["score_before"]})
    return blank | entry | {"effect": effect, "gain": effect["gain"] if effect else 0}


def _item_rates(log: Changelog) -> list[dict[str, Any]]:
    if log["confirmation"] and log["confirmation"]["pairs"]:
        rates = log["confirmation"]["items"]
    else:
        kept = [entry for entry in log["rounds"] if entry["decision"] == "kept"]
        first = log["baseline"] or next(iter(log["rounds"]), {"items": []})
        after = {item["id"]: item["score"] for item in (kept[-1] if kept else first)["items"]}
        rates = [{"id": item["id"], "before": item["score"], "after": after.get(item["id"])} for item in first["items"]]
    questions = {item["id"]: item["question"] for item in log["items"]}
    return [rate | {"question": questions.get(rate["id"], "")} for rate in rates]
