"""What a skill's changelog shows, derived for the report and the page. Older changelogs have fewer fields."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from statistics import fmean

from autoresearch.changelog import Changelog
from autoresearch.core.events import Json

OUTPUT = {
    "refusal": None,
    "judge_refusal": None,
    "transcript": [],
    "files": {},
    "commands": {},
    "turns": 1,
    "tokens": 0,
}
CONFIRMATION = {"pairs": 0, "inputs": [], "items": [], "refused": [], "blind": None, "alike": None, "open": False}
COUNTS = dict.fromkeys(("model_written", "earlier_pairs", "earlier_attempts", "required_unchecked"), 0)


def confirmation(log: Changelog) -> Json | None:
    """With every field that today's confirmation has."""
    if not log.get("confirmation"):
        return None
    test = CONFIRMATION | COUNTS | {"own_gain": None, "required_falls": []} | log["confirmation"]
    pairs = [
        {"model_written": False, "preferred": None} | pair | {side: OUTPUT | pair[side] for side in ("before", "after")}
        for pair in test["inputs"]
    ]
    required = {item["id"] for item in log.get("items", []) if item.get("required")}
    fell = [item["id"] for item in test["items"] if item["id"] in required and item["after"] < item["before"]]
    worse = fell if test["outcome"] == "required_item_worse" else []
    return {"own": test["pairs"] - test["model_written"], "required_worse": worse} | test | {"inputs": pairs}


def baseline_outputs(log: Changelog) -> list[Json]:
    return [OUTPUT | output for output in (log.get("baseline") or {"inputs": []})["inputs"]]


def outputs(log: Changelog) -> Iterator[tuple[str, Json]]:
    """Every output that the changelog has, with the text of its input."""
    for output in baseline_outputs(log):
        yield output["input"], output
    test = confirmation(log)
    for pair in test["inputs"] + test["required_falls"] if test else []:
        yield from ((pair["input"], pair[side]) for side in ("before", "after"))


def key_of(text: str, *outputs: Json) -> str:
    """A name for an input with an output, or with a pair of them, which stays the same when the run is resumed."""
    parts = [text, *([output["output"], output.get("sample_id", "")] for output in outputs)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def change(pair: Json) -> float:
    before, after = pair["before"]["score"], pair["after"]["score"]
    return 0 if before is None or after is None else round(after - before, 6)


def worse_first(test: Json) -> list[Json]:
    """The pairs, by how much they speak against the result."""

    def rank(pair: Json) -> tuple[bool, bool, bool, float]:
        return not _breaks_required(pair, test), change(pair) >= 0, pair["preferred"] != "before", change(pair)

    return sorted(test["inputs"], key=rank)


def example(test: Json) -> Json | None:
    """One pair to read first: a case of the objection if there is one, or else the nearest to the mean change."""
    pairs = test["inputs"]
    falls = [pair for pair in test["required_falls"] if _breaks_required(pair, test)]
    objections = {
        "required_item_worse": falls or [pair for pair in pairs if _breaks_required(pair, test)],
        "held_back_worse": [pair for pair in pairs if not pair["model_written"] and change(pair) < 0],
        "reads_worse": [pair for pair in pairs if pair["preferred"] == "before"],
    }
    return min(
        objections.get(test["outcome"]) or pairs,
        key=lambda pair: (round(abs(change(pair) - test["gain"]), 6), pair["model_written"]),
        default=None,
    )


def per_output(test: Json) -> Json | None:
    """Mean turns and tokens of the original and of the result. None if the run did not count them."""
    if not any(pair["before"]["tokens"] for pair in test["inputs"]):
        return None
    return {
        f"{count}_{side}": fmean(pair[side][count] for pair in test["inputs"])
        for count in ("turns", "tokens")
        for side in ("before", "after")
    }


def fate(log: Changelog, number: int) -> str:
    """What has become of a kept edit since the run. Empty if nothing has."""
    fates = {"applied": "edits_applied", "rejected": "rejected_edits", "misfit": "misfits"}
    return next((fate for fate, field in fates.items() if number in log.get(field, [])), "")


def listed(numbers: Iterable[int]) -> str:
    """Rounds, as `--only` takes them."""
    return ",".join(map(str, numbers))


def refusals(log: Changelog) -> list[Json]:
    """Each has the input's `id`, the `reason`, and as its `version` before, after, or judge if the judge refused."""
    found = [
        {"id": output["id"], "version": version, "reason": output[field]}
        for output in baseline_outputs(log)
        for field, version in (("refusal", "before"), ("judge_refusal", "judge"))
        if output[field]
    ]
    found += log.get("refused", []) + (confirmation(log) or CONFIRMATION)["refused"]
    return list({(each["id"], each["version"], each["reason"]): each for each in found}.values())


def criteria(log: Changelog) -> dict[str, list[str]]:
    """The questions of each item, or of each theme of the inputs' own criteria."""
    asked: dict[str, dict[str, None]] = {}
    for verdict in (verdict for _, output in outputs(log) for verdict in output.get("items", [])):
        asked.setdefault(verdict["group"], {})[verdict.get("question", "")] = None
    listed = {
        item["id"]: item.get("criteria") or asked.get(item["id"]) or [item["question"]] for item in log.get("items", [])
    }
    return {name: [each for each in questions if each not in ("", name)] for name, questions in listed.items()}


def item_rates(log: Changelog) -> list[Json]:
    """Every item's `criteria`, and its pass rates `before` and `after` where they were measured."""
    test, kept = confirmation(log), [entry for entry in log["rounds"] if entry["decision"] == "kept"]
    if test and test["pairs"]:
        rates = test["items"]
    elif log.get("baseline"):
        rates = [{"id": item["id"], "before": item["score"]} for item in log["baseline"]["items"]]
    else:  # a changelog with no more than its rounds
        first = next(iter(log["rounds"]), {})
        after = {item["id"]: item["score"] for item in (kept[-1] if kept else first).get("items", [])}
        rates = [{"id": i["id"], "before": i["score"], "after": after.get(i["id"])} for i in first.get("items", [])]
    questions, by_id = criteria(log), {rate["id"]: rate for rate in rates}
    return [
        {"before": None, "after": None} | by_id.get(name, {}) | {"id": name, "criteria": questions.get(name, [])}
        for name in questions | by_id
    ]


def _breaks_required(pair: Json, test: Json) -> bool:
    passed = {verdict["id"] for verdict in pair["before"]["items"] if verdict["passed"]}
    failed = (verdict for verdict in pair["after"]["items"] if not verdict["passed"])
    return any(verdict["id"] in passed and verdict["group"] in test["required_worse"] for verdict in failed)
