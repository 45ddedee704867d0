"""`autoresearch report`."""

import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from autoresearch import reporter
from autoresearch.changelog import Changelog
from autoresearch.config.options.layers import Language
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.journal import find_run
from autoresearch.core.templating import say
from autoresearch.skill_loader import load_skill
from autoresearch.unattended import runs


def report(
    skill: str | None = None,
    *,
    run: str | None = None,
    html: Path | None = None,
    serve: bool = False,
    port: int = 0,
    lang: Language | None = None,
    tag: str | None = None,
    skills_dir: Path | None = None,
) -> None:
    """Show a run's report, as Markdown or as a page.

    Args:
        skill: The skill's name, or the path of its folder. Leave it out for a metric run in this repository.
        run: The run to show. By default the newest.
        html: Write the page to this file.
        serve: Serve the page to this machine only, and keep it up to date.
        port: The port for --serve. By default a free one.
        lang: The report's language. By default the run's.
        tag: The metric experiment. By default the newest.
        skills_dir: Where skills are.
    """
    load = partial(_load, _home(skill, tag, skills_dir), run, lang)
    log = load()
    if not html and not serve:
        print(reporter.markdown(log), end="")
        return
    # Matplotlib takes a while to import, and Markdown does not need it.
    from autoresearch.report.html import page_of
    from autoresearch.report.server import PageServer

    if html:
        html = html.expanduser()
        try:
            html.parent.mkdir(parents=True, exist_ok=True)
            html.write_bytes(page_of(log))
        except OSError as error:
            raise AutoresearchError(f"Cannot write {html}: {error.strerror}. Give --html another file.") from None
        print(f"Wrote {html}. It holds the run's inputs and outputs.", file=sys.stderr)
    if serve:
        with PageServer(load, port) as server, suppress(KeyboardInterrupt):
            print(f"Serving {server.url} until you press Ctrl-C.")
            server.serve_forever()


def _load(home: Path, run_id: str | None, lang: Language | None) -> Changelog:
    run = runs.view(find_run(home, run_id))
    log = run.log | {"lang": lang or run.log["lang"]}
    # By its journal alone, a run that was killed is still going.
    return log | {"status": "stopped", "error": say(log["lang"], "page_killed")} if run.state == "dead" else log


def _home(skill: str | None, tag: str | None, skills_dir: Path | None) -> Path:
    if skill and tag:
        raise AutoresearchError("Give a skill or --tag, not both.")
    if skill:
        return load_skill(skill, skills_dir).evals
    from autoresearch.metric.workspace.experiment import find_home

    try:
        return find_home(Path.cwd(), tag)
    except AutoresearchError as error:
        error.add_note("For a run on a skill, name the skill: autoresearch report SKILL")
        raise
