"""Which of a run's verdicts are most worth a person's second look."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from autoresearch.core.events import Json
from autoresearch.skill.score.corrections import Correction, find

REASONS = ("required", "against_reader", "decides_pair", "unusual", "other")
"""The most important first:

- a required item failed;
- the versions differ on the item, and the blind reader preferred the one that failed it;
- the versions differ on the item, so the measured gain rests on it;
- the item seldom gets this verdict.
"""
UNUSUAL = 0.25  # of an item's verdicts


def verdicts_to_review(changelog: Json, corrections: Sequence[Correction], limit: int = 20) -> list[Json]:
    """Each has the `input`'s text, the `sample`, the verdict as `item`, and a `reason`.

    Within a reason, items and their passes and failures take turns: guidance needs some of each.
    """
    found = [row for row in _verdicts(changelog) if row["item"].get("by", "judge") == "judge"]
    kinds, groups = Counter(map(_kind, found)), Counter(_kind(row)[0] for row in found)
    rows: dict[str, Json] = {}
    for row in found:
        if row["reason"] == "other" and kinds[_kind(row)] <= UNUSUAL * groups[_kind(row)[0]]:
            row["reason"] = "unusual"
        work = [row["sample"].get(part) for part in ("transcript", "files")]
        rows.setdefault(repr([row["item"]["id"], row["input"], row["sample"]["output"].strip(), work]), row)
    turns: dict[object, Iterator[int]] = defaultdict(count)
    waiting = [row for row in rows.values() if not find(corrections, row["sample"], row["input"], row["item"]["id"])]
    waiting.sort(key=lambda row: (REASONS.index(row["reason"]), next(turns[row["reason"], _kind(row)])))
    return waiting[:limit]


def _kind(row: Json) -> tuple[str, bool]:
    return row["item"].get("group", row["item"]["id"]), row["item"]["passed"]


def _verdicts(changelog: Json) -> Iterator[Json]:
    required = {item["id"] for item in changelog.get("items") or [] if item.get("required")}

    def rows(text: str, sample: Json, other: Json | None = None, preferred: bool | None = None) -> Iterator[Json]:
        """`preferred` says whether the blind reader chose this sample over the other."""
        others = {item["id"]: item["passed"] for item in other["items"]} if other else {}
        for item in sample["items"]:
            differs = others.get(item["id"], item["passed"]) != item["passed"]
            reason = "other"
            if item.get("group", item["id"]) in required and not item["passed"]:
                reason = "required"
            elif differs:
                reason = "against_reader" if preferred == (not item["passed"]) else "decides_pair"
            yield {"input": text, "sample": sample, "item": item, "reason": reason}

    for pair in (changelog.get("confirmation") or {}).get("inputs", []):
        for side, other in (("after", "before"), ("before", "after")):
            yield from rows(
                pair["input"], pair[side], pair[other], {side: True, other: False}.get(pair.get("preferred"))
            )
    for sample in (changelog.get("baseline") or {}).get("inputs", []):
        yield from rows(sample["input"], sample)
