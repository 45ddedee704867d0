"""A changelog as a report that a person can read, in Korean or English."""

from pathlib import Path
from typing import Any

from autoresearch.changelog import Changelog
from autoresearch.config.options import RunOptions
from autoresearch.core.files import PRIVATE, write_text
from autoresearch.core.review_events import HARMFUL
from autoresearch.core.templating import render
from autoresearch.core.text import language_of, one_line
from autoresearch.models.backend import Usage
from autoresearch.models.prices import price_of
from autoresearch.skill.review import facts, sentences
from autoresearch.skill.review.advice import advice

UNSET = ("finished_at", "stop_reason", "baseline", "outcome", "diff", "cost", "next_command", "applied_edits")
FALSE = ("applied", "undone", "dismissed", "cut_off")
EMPTY = ("items", "not_measurable", "judge_agreement", "rejected_edits")


def generate_report(log_data: Changelog, output_path: str | Path) -> str:
    """Write the report of a changelog to `output_path`, and return its Markdown."""
    report = markdown(log_data)
    Path(output_path).parent.mkdir(parents=True, exist_ok=True)
    write_text(Path(output_path), report, PRIVATE)
    return report


def markdown(log: Changelog, to_send: bool = False) -> str:
    """A copy `to_send` has no input and no output. Of a run on captured inputs, it has nothing that a model wrote."""
    log = completed(log)
    withheld = to_send and bool(log.get("captured_inputs"))
    log = _without_model_text(log) if withheld else log
    values = {"log": log, "lang": log["lang"], "verdict": verdict(log), "advice": advice(log), "to_send": to_send}
    if log["kind"] == "skill":
        values |= skill_facts(log) | {"round_cost": None if "spent" in log else _cost(log["rounds"])}
        values |= {"withheld": withheld}
    return render(f"report/markdown/{log['kind']}.md.j2", **values) + "\n"


def verdict(log: Changelog) -> str:
    """What came of the run, in one sentence."""
    if log.get("kind") == "metric":
        return one_line(render("report/markdown/metric_verdict.j2", log=log, lang=log["lang"]))
    return one_line(sentences.verdict(completed(log)))


def completed(log: Changelog) -> Changelog:
    """A skill's changelog may be of an older release, or have no more than the scores and the rounds."""
    if log.get("kind") == "metric":
        return log
    rounds = [_with_gain(entry) | {"fate": facts.fate(log, entry["round_num"])} for entry in log.get("rounds", [])]
    lang = language_of(" ".join(entry["mutation_description"] for entry in rounds))
    defaults = dict.fromkeys(UNSET) | dict.fromkeys(FALSE, False) | {name: [] for name in EMPTY}
    defaults |= {"kind": "skill", "lang": lang, "status": "finished", "total_rounds": len(rounds)}
    return defaults | log | {"rounds": rounds, "confirmation": facts.confirmation(log)}


def skill_facts(log: Changelog) -> dict[str, Any]:
    """What both the report and the page show of a completed changelog, beyond its own fields."""
    test = log["confirmation"] if log["confirmation"] and log["confirmation"]["pairs"] else None
    return {
        "test": test,
        "example": test and facts.example(test),
        "item_rates": facts.item_rates(log),
        "refusals": facts.refusals(log),
        "warnings": sentences.warnings(log),
        "tallies": sentences.tallies(log),
        "method": sentences.method(log),
        "harmful": HARMFUL,
        "signed": sentences.signed,
    }


def _without_model_text(log: Changelog) -> Changelog:
    """No filter can tell which of a model's words give away a private fact."""
    rounds = [entry | {"mutation_description": "–"} for entry in log["rounds"]]
    if test := log["confirmation"]:
        known = {item["id"] for item in log["items"]}  # a written input may bring criteria of its own
        test = test | {"alike": None, "items": [item for item in test["items"] if item["id"] in known]}
    return log | {"rounds": rounds, "diff": None, "confirmation": test}


def _cost(rounds: list[dict[str, Any]]) -> dict[str, Any]:
    """Without a bill by model, the rounds' tokens at the price of the default model."""
    model = RunOptions.model_fields["model_execute"].default
    usage = Usage(*(sum(entry[field] for entry in rounds) for field in ("input_tokens", "output_tokens")))
    return {"input": usage.input, "output": usage.output, "model": model, "dollars": price_of(model, {}).of(usage)}


def _with_gain(entry: dict[str, Any]) -> dict[str, Any]:
    blank = {"reason": "lower_score", "estimated": False, "items": [], "input_tokens": 0, "output_tokens": 0}
    effect = entry.get("effect", {"gain": entry["score_after"] - entry["score_before"]})
    return blank | {"file": "SKILL.md"} | entry | {"effect": effect, "gain": effect["gain"] if effect else 0}
