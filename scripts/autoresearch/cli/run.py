"""`autoresearch run`."""

import json
import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from autoresearch.cli import one_or_all
from autoresearch.cli.launch import Launch, detach, launch
from autoresearch.cli.progress import Progress
from autoresearch.config.options import RunOptions, Settings
from autoresearch.config.options.layers import flag
from autoresearch.config.skill_places import find_skill
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.skill.job import SkillJob
from autoresearch.unattended.notify import channels, messages
from autoresearch.unattended.schedule import digest
from autoresearch.unattended.schedule.attendant import Attendant, Visit, every_skill

FOR_ONE_RUN = {"checklist", "test_input", "test_inputs_file", "resume", "dry_run"}


class RunArguments(RunOptions):
    skill: str = ""  # pyright: ignore[reportGeneralTypeIssues]
    """The skill's name, or the path of its folder."""


def run(
    options: Annotated[RunArguments | None, Parameter(name="*")] = None,
    *,
    all: bool = False,
    unattended: bool = False,
    how: Launch | None = None,
) -> int:
    """Optimize a skill.

    Args:
        all: Take every skill, those with most to gain first, each as --unattended does. Sends one digest.
        unattended: Run as `auto` and `schedule` do: within the daily limit, only if something is new, and to a proposal
            unless the skill is enrolled with --apply.
    """
    options, how = options or RunArguments(), how or Launch()
    given = options.model_dump(include=set(options.given))
    one_or_all(options.skill, all)
    if not (all or unattended):
        job = SkillJob(RunOptions(**given))
        return launch(job, how, shlex.join(["autoresearch", "run", str(job.skill.folder), "--resume"]))
    if clash := sorted(given.keys() & FOR_ONE_RUN):
        raise AutoresearchError(
            f"{flag(clash[0])} does not go with {'--all' if all else '--unattended'}. Leave it out."
        )
    if all:
        return _unattended(every_skill(given.get("skills_dir")), given, how, processes.unattended_log(), options.lang)
    folder = find_skill(options.skill, options.skills_dir)
    return _unattended([folder], given, how, processes.home_log(folder / "evals"), options.lang)


def _unattended(folders: list[Path], given: dict[str, Any], how: Launch, log: Path, lang: str | None) -> int:
    saved = Settings()
    channel = channels.open_channel(saved) if how.notify or channels.is_set_up(saved) else None
    let_go = detach(log, how, lang or "en") if how.background else None
    progress = Progress(lang or "en", stderr=how.json and not how.background)
    visits: list[Visit] = []
    with processes.announcing("start"), progress:
        if let_go:
            let_go(None)
        progress.say(say(progress.lang, "notice_start", time=datetime.now()))
        for visit in Attendant(given, progress.in_language, progress.say).attend(folders):
            visits.append(visit)
            progress.say(digest.paragraph(visit, visit.lang, to_send=False), "dim" if visit.skipped else "bold")
            if visit.result:
                progress.say(say(visit.lang, "progress_report", path=visit.result.report_path) + "\n")
    if how.json:
        print(json.dumps(digest.summary(visits)))
    if channel and ("skill" not in given or not visits[0].skipped):
        lang = lang or digest.language(visits)
        messages.deliver(channel, digest.text(visits, lang), digest.file(visits, lang))
    return int(any(visit.error for visit in visits))
