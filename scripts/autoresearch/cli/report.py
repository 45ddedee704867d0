"""`autoresearch report`."""

import sys
from contextlib import suppress
from pathlib import Path

from autoresearch import reporter
from autoresearch.changelog import Changelog
from autoresearch.config import settings
from autoresearch.config.options.layers import Language
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.journal import find_run
from autoresearch.core.phrases import say
from autoresearch.report.present import Load, as_it_stands
from autoresearch.report.saving_pages import check_page_path, save_page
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
        serve: Serve the page, live, to whoever has the printed address on this machine, and review the run on it.
        port: The port for --serve. By default a free one.
        lang: The report's language. By default the run's.
        tag: The metric experiment. By default the newest.
        skills_dir: Where skills are.
    """
    if skill and tag:
        raise AutoresearchError("Give a skill or --tag, not both.")
    load = loader(load_skill(skill, skills_dir).evals if skill else None, tag, run, lang)
    if html:
        # Matplotlib takes a while to import, and Markdown does not need it.
        from autoresearch.report.html import page_of

        check_page_path(html.expanduser())
        save_page(html, page_of(log := load(None)[1]))
        print(say(log["lang"], "page_saved", path=html), file=sys.stderr)
    if serve:
        _serve(load, run, port, lang or settings.load().get("lang") or "en")
    elif not html:
        print(reporter.markdown(load(None)[1]), end="")


def loader(home: Path | None, tag: str | None = None, run: str | None = None, lang: str | None = None) -> Load:
    """Without a skill's `home`, the runs are those of a metric experiment in this repository."""

    def load(run_id: str | None) -> tuple[Path, Changelog]:
        view = runs.view(find_run(home or _experiment(tag), run_id or run))
        log = view.log | {"lang": lang or view.log["lang"]}
        return view.folder, as_it_stands(view.folder, view.events, log, killed=view.state == "dead")

    return load


def _serve(load: Load, run: str | None, port: int, lang: str) -> None:
    from autoresearch.report.server import PageServer

    try:
        load(run)
        waiting = []
    except AutoresearchError as error:
        if run:
            raise
        waiting = [say(lang, "page_waiting"), *getattr(error, "__notes__", [])]
    server = PageServer(load, port, lang)
    with suppress(KeyboardInterrupt):
        print("\n".join([say(lang, "page_serving", url=server.url), *waiting]))
        server.serve_forever()


def _experiment(tag: str | None) -> Path:
    from autoresearch.metric.workspace.experiment import find_home

    try:
        return find_home(Path.cwd(), tag)
    except AutoresearchError as error:
        error.add_note("For a run on a skill, name the skill: autoresearch report SKILL")
        raise
