"""`autoresearch auto`."""

from functools import partial
from pathlib import Path

from cyclopts import App
from rich.cells import cell_len, set_cell_size

from autoresearch.capture import read_inputs
from autoresearch.capturing import due, enrolment, records
from autoresearch.cli import one_or_all
from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.config.options.layers import flag
from autoresearch.config.plugins import claude_dir
from autoresearch.config.skill_places import (
    all_skills,
    find_skill,
    in_plugin_cache,
    lasting_path,
    skills_dirs,
)
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.unattended.install import claude_setup, saving
from autoresearch.unattended.schedule import worker

app = App(name="auto", help="Improve skills by themselves after real use.")


@app.command(sort_key=0)
def enable(
    skill: str | None = None,
    *,
    all: bool = False,
    apply: bool = False,
    capture_only: bool = False,
    after: int | None = None,
    cooldown: float | None = None,
    hours: str | None = None,
    daily_cost: float | None = None,
    daily_calls: int | None = None,
    skills_dir: Path | None = None,
) -> None:
    """Enrol a skill: its inputs are captured, and enough new ones start a run.

    Args:
        skill: The skill's name, or the path of its folder.
        all: Every skill in your skills folders, also those that you add later. Plugins' are only captured.
        apply: Write confirmed results to SKILL.md. Otherwise they are saved as proposals.
        capture_only: Start no run, and so spend nothing.
        after: How many new inputs start a run (5). This and the next four hold for all skills.
        cooldown: The least hours between a skill's automatic runs (24).
        hours: When runs may start, such as 1-6 or 22-7 (0-24).
        daily_cost: US dollars a day, for all unattended runs together (10).
        daily_calls: claude-code: calls a day, for all unattended runs together (600).
        skills_dir: Where skills are.
    """
    if apply and capture_only:
        raise AutoresearchError("--capture-only starts no run, so there is nothing to --apply. Give one of them.")
    keys = _keys(skill, all, skills_dir)
    rules = {"auto_after": after, "auto_cooldown": cooldown, "auto_hours": hours}
    rules |= {"daily_cost": daily_cost, "daily_calls": daily_calls}
    rules = {name: value for name, value in rules.items() if value is not None}
    try:
        Settings(**rules)
    except AutoresearchError as error:
        raise AutoresearchError(str(error).replace(flag("auto_"), "--")) from None
    notifies = capture_only or _ready()
    saving.save(rules)
    saving.enrol(keys, "capture" if capture_only else "apply" if apply else "propose")
    show()
    if not claude_setup.has_hooks():
        print(say(settings.language(), "auto_no_hooks"))
    if not notifies:
        print(say(settings.language(), "auto_no_telegram"))


@app.command(sort_key=1)
def disable(skill: str | None = None, *, all: bool = False, skills_dir: Path | None = None) -> None:
    """Stop capturing for a skill, and start no more runs. What was captured stays.

    Args:
        skill: The skill's name, or the path of its folder.
        all: End every enrolment.
        skills_dir: Where skills are.
    """
    keys = _keys(skill, all, skills_dir)
    if all:
        saving.save({"enrolled": None})
    else:
        saving.enrol(keys, "off")
    show()


@app.default
@app.command(name="list", sort_key=2)
def show() -> None:
    """List the enrolled skills, and the rules."""
    saved, modes, t = Settings(), enrolment.enrolled(), partial(say, settings.language())
    covered = [key.parent for key, mode in enrolment.table().items() if key.name == enrolment.EVERY and mode != "off"]
    if not modes and not covered:
        print(t("auto_none"))
        return
    width = max((cell_len(folder.name) for folder in modes), default=0)
    uses = {folder: records.of(folder).get("uses", 0) for folder in modes}
    for folder in sorted(modes, key=lambda folder: -uses[folder]):
        about = t("auto_skill", mode=t(f"auto_{modes[folder]}"), uses=uses[folder], new=_new(folder))
        print(f"{set_cell_size(folder.name, width)}  {about}")
    if covered:
        print(t("auto_covered", folders=", ".join(map(str, covered))))
    print(t("auto_rules", saved=saved, path=settings.config_path()))


@app.command(show=False)
def work() -> None:
    """Carry out the runs that are due. A capture starts this."""
    worker.work()


def _keys(skill: str | None, every: bool, skills_dir: Path | None) -> list[Path]:
    one_or_all(skill, every)
    if skill:
        return [lasting_path(find_skill(skill, skills_dir))]
    if skills_dir and not skills_dir.expanduser().is_dir():
        raise AutoresearchError(f"--skills-dir: {skills_dir} is not a folder. Check the path.")
    places = [place for place in skills_dirs(skills_dir) if place.is_dir()]
    places += [] if skills_dir else [claude_dir() / "skills"]
    found = all_skills(skills_dir)
    places += [each.folder.parent for each in found if not in_plugin_cache(each.folder)]
    keys = list(dict.fromkeys(place.resolve() / enrolment.EVERY for place in places))
    return keys + [enrolment.every_plugin()] * any(in_plugin_cache(each.folder) for each in found)


def _ready() -> bool:
    from autoresearch.unattended.install import readiness  # the waiting worker has no need of the back ends

    return readiness.check()


def _new(folder: Path) -> str:
    try:
        return str(due.new_inputs(folder, read_inputs(folder)))
    except AutoresearchError:
        return say(settings.language(), "auto_unknown")
