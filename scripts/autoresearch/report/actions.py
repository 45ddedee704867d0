"""What the served page can ask for. Each action does what the command of that name does, and says what came of it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from autoresearch.changelog import Changelog
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.report.blind_view import sides
from autoresearch.skill import applying
from autoresearch.skill.review import facts, preferences, summaries
from autoresearch.skill.review.changes import check_changeable
from autoresearch.skill.review.undoing import way_back
from autoresearch.skill.score import corrections
from autoresearch.skill_loader import Skill


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    run: str
    """The run that the page shows, which need not be the newest."""


class Decide(_Request):
    action: Literal["apply", "reject"]
    edits: list[int]


class Undo(_Request):
    action: Literal["undo"]


class Correct(_Request):
    action: Literal["correct"]
    output: str
    item: str
    passed: bool
    note: str = Field("", max_length=4000)


class Prefer(_Request):
    action: Literal["prefer"]
    pair: str
    choice: Literal["first", "second", "same", "none"]


Action = Decide | Undo | Correct | Prefer
ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


def act(action: Action, skill: Skill, folder: Path, log: Changelog, secret: bytes) -> list[str]:
    check_changeable(skill, {})
    match action:
        case Decide():
            return _decide(action, skill, log["lang"])
        case Undo():
            if way_back(skill, None, False).writes[-1].folder != folder:
                raise AutoresearchError(say(log["lang"], "page_undo_later"))
            applying.undo(skill)
            return [say(log["lang"], "review_restored", folder=skill.name)]
        case Correct():
            found = {facts.key_of(text, output): (text, output) for text, output in facts.outputs(log)}
            if action.output not in found:
                raise AutoresearchError(say(log["lang"], "page_gone"))
            text, output = found[action.output]
            path = corrections.add(skill.folder, output, text, action.item, action.passed, action.note)
            return [say(log["lang"], "page_correction_saved", path=path.relative_to(skill.folder))]
        case Prefer():
            if action.pair not in preferences.pairs_to_judge(facts.confirmation(log)):
                raise AutoresearchError(say(log["lang"], "page_gone"))
            first, second = sides(secret, action.pair)
            preferred = {"first": first, "second": second, "same": "same", "none": None}[action.choice]
            preferences.record(folder, action.pair, preferred)
            return []


def _decide(action: Decide, skill: Skill, lang: str) -> list[str]:
    if not action.edits:
        raise AutoresearchError(say(lang, "page_none_ticked"))
    if action.action == "apply":
        return summaries.applied(lang, *applying.apply_proposal(skill, action.run, action.edits))
    return summaries.rejected(lang, *applying.reject(skill, action.run, action.edits))
