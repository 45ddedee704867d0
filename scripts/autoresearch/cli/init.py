"""`autoresearch init`."""

import shlex
from collections.abc import Iterator
from functools import partial
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console
from rich.text import Text

from autoresearch.config.options import InitOptions
from autoresearch.core.errors import BudgetExhausted
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of, one_line
from autoresearch.skill.drafting import Draft, draft
from autoresearch.skill_loader import Skill, load_skill
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.inputs import load_inputs

SHOWN_CHARACTERS = 80


def init(options: Annotated[InitOptions, Parameter(name="*")]) -> int:
    """Draft a checklist and inputs for a skill that has none, or add harder inputs. No file is ever overwritten."""
    skill = load_skill(options.skill, options.skills_dir)
    lang = options.lang or language_of(skill.description + skill.body)
    console = Console(highlight=False, soft_wrap=True)
    with console.status(say(lang, "init_working")):
        result = draft(options, on_note=lambda line: console.print(Text(one_line(line))))
    for line in _summary(result, skill, lang):
        print(line)
    return int(bool(result.harder and (result.harder.stopped or not result.harder.tried)))


def _summary(result: Draft, skill: Skill, lang: str) -> Iterator[str]:
    t, harder = partial(say, lang), result.harder
    if result.checklist_path:
        yield t("init_wrote_checklist", path=result.checklist_path)
        for item in load_checklist(result.checklist_path).items:
            yield f"  {item.id} ({t('init_by_code' if item.check else 'init_by_judge')}): {one_line(item.question)}"
    if result.inputs_path:
        yield t("init_wrote_inputs", path=result.inputs_path, count=len(load_inputs(result.inputs_path)))
    if harder and harder.added:
        yield t("harder_added", path=harder.path, count=len(harder.added), tried=harder.tried)
        for each in harder.added:
            yield f"  {one_line(', '.join(each.failed))}: {one_line(each.input.text)[:SHOWN_CHARACTERS]}"
    elif harder and harder.tried:
        yield t("harder_none", tried=harder.tried, spent=result.spent)
    if harder and harder.unscored:
        yield t("harder_unscored", count=harder.unscored)
    if harder and harder.stopped:
        capped = isinstance(harder.stopped, BudgetExhausted)
        yield t("harder_capped") if capped else t("harder_stopped", cause=harder.stopped)
    if result.checklist_path or result.inputs_path or (harder and harder.added):
        yield t("init_read_it", spent=result.spent)
    elif not harder:
        yield t("init_has_tests", name=skill.name)
    if not harder or harder.added:
        yield f"{t('progress_next')} {shlex.join(['autoresearch', 'run' if harder else 'eval', str(skill.folder)])}"
