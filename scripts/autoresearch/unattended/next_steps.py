"""The report's advice on a finished run, as lines for the terminal, `status` and messages."""

from pathlib import Path

from autoresearch.changelog import Changelog
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line


def after_run(log: Changelog, run: Path, lang: str, before_command: str = " ") -> list[str]:
    if log["kind"] != "skill":
        return [say(lang, "progress_next") + before_command + log["next_command"]] if log.get("next_command") else []
    # `status` needs these only when a proposal is waiting.
    from autoresearch.skill.review.advice import advice
    from autoresearch.skill.review.placing import standing

    now = {
        "lang": lang,
        "skill_folder": run.parents[2],
        "standing": standing(run) if log.get("next_command") else "none",
    }
    return [f"{one_line(step.text)}{before_command}{step.command or ''}".rstrip() for step in advice(log | now)]
