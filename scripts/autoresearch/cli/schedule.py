"""`autoresearch schedule`."""

from pathlib import Path

from cyclopts import App

from autoresearch.cli import one_or_all
from autoresearch.config import settings
from autoresearch.config.skill_places import find_skill
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import plain
from autoresearch.unattended.schedule import cron

app = App(name="schedule", help="Run at set times, through your crontab.")


@app.command(sort_key=0)
def add(
    skill: str | None = None,
    *,
    all: bool = False,
    at: str = "03:00",
    apply: bool = False,
    notify: bool = False,
    skills_dir: Path | None = None,
) -> None:
    """Add a timed run, or change the time of one. Its models and limits are those of the settings file.

    Args:
        skill: The skill's name, or the path of its folder.
        all: Every skill, as `run --all` takes them.
        at: A time of day, or cron's five fields.
        apply: Apply confirmed results. Otherwise only skills enrolled with --apply are changed.
        notify: Refuse unless Telegram is set up. Reports are sent whenever it is.
        skills_dir: Where skills are.
    """
    from autoresearch.unattended.install import readiness
    from autoresearch.unattended.schedule.attendant import every_skill

    processes.refuse_windows("schedule")
    one_or_all(skill, all)
    when, lang = cron.times(at), settings.language()
    if skill:
        folder = find_skill(skill, skills_dir)
        name, arguments = plain(folder.name), [str(folder), "--unattended"]
    else:
        place = skills_dir and skills_dir.expanduser().absolute()
        name, arguments = cron.EVERY_SKILL, ["--all", *(["--skills-dir", str(place)] if place else [])]
    with cron.without_shell_settings(readiness.saved_models()) as unseen:
        warning = say(lang, "schedule_unseen", variables=", ".join(unseen))
        try:
            if all:
                every_skill(skills_dir)
            notifies = readiness.check(notify)
        except AutoresearchError as error:
            if unseen:
                error.add_note(warning)
            raise
    cron.add(name, when, ["run", *arguments, *["--apply", "confirmed"] * apply, *["--notify"] * notify])
    print(say(lang, "schedule_added", name=say(lang, "schedule_every_skill") if all else name, when=when))
    if not notifies:
        print(say(lang, "schedule_no_telegram"))
    if unseen:
        print(warning)


@app.default
@app.command(name="list", sort_key=1)
def list_entries() -> None:
    """List the timed runs."""
    lang = settings.language()
    for entry in (entries := cron.entries()):
        applies = f"  {say(lang, 'schedule_applies')}" if " --apply confirmed" in entry.command else ""
        print(f"{entry.when:<16} {entry.name}{applies}")
    if not entries:
        print(say(lang, "schedule_none"))


@app.command(sort_key=2)
def remove(skill: str | None = None, *, all: bool = False) -> None:
    """Remove a timed run.

    Args:
        skill: The skill whose entry is to go.
        all: Remove every entry of autoresearch.
    """
    one_or_all(skill, all)
    count = cron.remove(skill and plain(Path(skill).name))
    if skill and not count:
        raise AutoresearchError(f"'{skill}' has no timed run. `autoresearch schedule list` shows those that exist.")
    print(say(settings.language(), "schedule_removed", count=count))
