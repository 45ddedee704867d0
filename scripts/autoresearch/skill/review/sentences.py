"""The verdict on a run on a skill, and the notes under it, in the same words for the report and the page."""

from functools import partial

from autoresearch.changelog import Changelog
from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.skill.review import facts, preferences


def signed(value: float) -> str:
    """With more decimals where two would hide on which side of 0 it lies."""
    return next((f"{value:+.{places}f}" for places in range(2, 7) if round(value, places)), "+0.00")


def verdict(log: Changelog) -> str:
    """`log` has the defaults that `reporter.completed` adds."""
    t, test = partial(say, log["lang"]), facts.confirmation(log)
    if log["status"] == "running":
        return t("verdict_running")
    if log["status"] == "stopped":
        written = log["applied"] and not log["undone"]
        return f"{t('verdict_stopped')} {t('verdict_had_applied' if written else 'verdict_had_not_applied')}"
    if log["outcome"] is None:
        return t("verdict_unconfirmed_log", before=log["initial_score"], after=log["final_score"])
    if log["outcome"] == "dry_run":
        return t("verdict_dry_run")
    if log["outcome"] == "no_change":
        # A description may reach the target by edits that the check on near misses then takes back.
        met = log["stop_reason"] == "target" and not (log.get("part") == "description" and log["rounds"])
        return t("verdict_meets_target" if met else "verdict_no_change")
    kept = (entry["file"] for entry in log["rounds"] if entry["decision"] == "kept")
    files = ", ".join(dict.fromkeys("SKILL.md" if file == "description" else file for file in kept))
    about = {"finding": _finding(log, test), "files": files or "SKILL.md"}
    if log["dismissed"]:
        return t("verdict_rejected", **about)
    if log["undone"]:
        return t("verdict_undone", **about)
    if log["applied_edits"]:
        return t("verdict_applied_some", edits=facts.listed(log["applied_edits"]), **about)
    if log["applied"]:
        return t("verdict_applied" if test and test["outcome"] == "confirmed" else "verdict_applied_anyway", **about)
    gap = [t("verdict_unmeasured", reason=log["unmeasured"])] if log.get("unmeasured") else []
    return " ".join([t(f"verdict_{log['outcome']}", **about), *gap])


def _finding(log: Changelog, test: Json | None) -> str:
    t = partial(say, log["lang"])
    if not test or not test["pairs"]:
        return t(f"finding_{test['outcome'] if test else 'too_few_inputs'}", items="")
    values = {
        "inputs": t("unseen_inputs" if test["own"] else "unseen_inputs_written", pairs=test["pairs"], own=test["own"]),
        "low": signed(test["low"]),
        "high": signed(test["high"]),
        "before": log["initial_score"],
        "after": log["final_score"],
        "items": ", ".join(test["required_worse"]),
    }
    finding = t(f"finding_{test['outcome']}", **values)
    return finding if test["outcome"] in ("confirmed", "not_confirmed") else t("finding_on", finding=finding, **values)


def warnings(log: Changelog) -> list[str]:
    """What a reader should know before trusting the scores."""
    t, test, lines = partial(say, log["lang"]), facts.confirmation(log), []
    if test and test["outcome"] == "confirmed" and test["own_gain"] is not None and test["own_gain"] <= 0:
        lines.append(t("own_inputs_flat", **test))
    if test and test["required_falls"]:
        lines.append(t("required_falls", ids=", ".join(pair["id"] for pair in test["required_falls"])))
    if test and test["required_unchecked"]:
        lines.append(t("required_unchecked", count=test["required_unchecked"]))
    if lacks_privacy_check(log) and not (test and test["outcome"] == "privacy_unchecked"):  # the verdict says that
        lines.append(t("privacy_not_checked"))
    if test and (alike := test["alike"]):
        lines.append(t("alike_question" if alike["opening"] == "?" else "alike_words", **alike))
    if log["cut_off"]:
        lines.append(t("cut_off", count=log["cut_off"], outputs=log["outputs"]))
    return lines + ([log["corrections_error"]] if log.get("corrections_error") else [])


def lacks_privacy_check(log: Changelog) -> bool:
    """Whether there is a result that may draw on captured inputs, and no model has said if it does."""
    test = log.get("confirmation") or {}
    answered = test.get("privacy_checked") or test.get("outcome") == "gives_away"
    return bool(log.get("captured_inputs") and log.get("proposal") and not answered)


def tallies(log: Changelog) -> list[str]:
    """Of the blind comparisons: the model's, and the user's own."""
    test = facts.confirmation(log)
    counts = {"blind_tally": test and test["blind"], "blind_own": preferences.tally(test, log.get("preferences", {}))}
    return [say(log["lang"], key, **tally) for key, tally in counts.items() if tally]


def method(log: Changelog) -> list[str]:
    """Where the scores come from."""
    t, test = partial(say, log["lang"]), facts.confirmation(log)
    if not test or not test["pairs"]:
        return [t("scores_from_baseline", count=len(log["baseline"]["inputs"]))] if log["baseline"] else []
    lines = [t("scores_from_confirmation", pairs=test["pairs"], written=test["model_written"])]
    if test["earlier_pairs"]:
        lines.append(t("earlier_pairs", count=test["earlier_pairs"], shown=len(test["inputs"])))
    if test["earlier_attempts"]:
        lines.append(t("earlier_attempts", count=test["earlier_attempts"]))
    if means := facts.per_output(test):
        lines.append(t("per_output", **means))
    return lines
