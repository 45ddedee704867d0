"""Prompts and reports are Jinja templates. Users' text enters them as values, never as template source."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from autoresearch.core.phrases import say
from autoresearch.core.redaction import without_secrets
from autoresearch.core.text import clip, data, fenced, markdown, one_line

PACKAGE = Path(__file__).parents[1]


@jinja2.pass_context
def _say(context: jinja2.runtime.Context, key: str, /, **values: Any) -> str:
    return say(context["lang"], key, **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PACKAGE),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(data=data, clip=clip, md=markdown, fenced=fenced, one_line=one_line)
    environment.filters.update(without_secrets=without_secrets)
    environment.globals.update(t=_say)  # pyright: ignore[reportCallIssue, reportArgumentType]
    return environment


def render(template: str, /, **values: Any) -> str:
    """Fill in a template, named by its path in the package. One that calls `t(key)` for a phrase needs `lang`."""
    return _environment().get_template(template).render(values).strip()
