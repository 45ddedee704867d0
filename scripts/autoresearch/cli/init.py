"""`autoresearch init`."""

import shlex
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console

from autoresearch.config.options import InitOptions
from autoresearch.config.skill_places import find_skill
from autoresearch.core.text import one_line
from autoresearch.skill.drafting import draft
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.inputs import load_inputs


def init(options: Annotated[InitOptions, Parameter(name="*")]) -> None:
    """Draft a checklist and inputs for a skill that has none. No file is ever overwritten."""
    folder = find_skill(options.skill, options.skills_dir)
    with Console(stderr=True).status("Drafting"):
        result = draft(options)
    if result.checklist_path:
        items = load_checklist(result.checklist_path).items
        print(f"Wrote {result.checklist_path}:")
        for item in items:
            print(f"  {item.id} ({'code' if item.check else 'judge'}): {one_line(item.question)}")
    if result.inputs_path:
        print(f"Wrote {result.inputs_path}: {len(load_inputs(result.inputs_path))} inputs.")
    if result.checklist_path or result.inputs_path:
        print(f"A model wrote this, for ${result.spent:.2f}. Read it: a run optimizes toward whatever it says.")
    else:
        print(f"{folder / 'evals'} already has a checklist and inputs. To draft one of them anew, move it away first.")
    print(f"Next: {shlex.join(['autoresearch', 'eval', str(folder)])}")
