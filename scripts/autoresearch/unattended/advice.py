"""What to do after a finished run. `status`, the terminal's closing lines and the messages all say the same."""

import shlex
from math import ceil
from pathlib import Path

from autoresearch.changelog import Changelog
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line


def after_run(log: Changelog, run: Path, lang: str) -> list[str]:
    if log["kind"] != "skill":
        return [say(lang, "advice_next", command=log["next_command"])] if log.get("next_command") else []
    if log.get("outcome") == "no_change" and log["stop_reason"] == "target" and log.get("part") != "description":
        return [say(lang, "advice_harder", command=_command("init", run, "--harder"))]
    return on_proposal(log, run, lang)


def on_proposal(log: Changelog, run: Path, lang: str) -> list[str]:
    """Nothing for a proposal that has been applied or rejected."""
    if log["kind"] != "skill" or not log.get("next_command"):
        return []
    from autoresearch.skill.review.placing import standing  # `status` needs it only for a waiting proposal

    stands, test, again = standing(run), log["confirmation"] or {}, _verb(log)
    if stands == "harmful":
        items = one_line(", ".join(test.get("required_worse") or []))
        return [say(lang, "advice_required" if items else "advice_harmful", items=items)]
    if stands == "no_longer_fits":
        return [say(lang, "advice_no_longer_fits", command=_command(again, run))]
    if stands not in ("confirmed", "unconfirmed"):
        return []
    lines = [say(lang, f"advice_{stands}", command=log["next_command"])]
    if test.get("outcome") == "no_budget":
        higher = str(ceil(2 * log["options"]["max_cost"]))
        lines.insert(0, say(lang, "advice_no_budget", command=_command(again, run, "--resume", "--max-cost", higher)))
    elif test.get("open"):
        lines.insert(0, say(lang, "advice_open", command=_command(again, run)))
    return lines


def _verb(log: Changelog) -> str:
    return "trigger" if log.get("part") == "description" else "run"


def _command(verb: str, run: Path, *options: str) -> str:
    return shlex.join(["autoresearch", verb, str(run.parents[2]), *options])
