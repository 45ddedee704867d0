"""A checklist: weighted yes-or-no questions about an output."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer, field_validator, model_validator

from autoresearch.suite import yaml_file
from autoresearch.suite.checks import Check
from autoresearch.suite.validation import Invalid, Text

MAX_ITEMS = 200
Filled = Annotated[Text, Field(min_length=1)]
STRICT = ConfigDict(
    extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
)


class Item(BaseModel):
    model_config = STRICT

    id: Filled
    question: Filled
    weight: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    required: bool = False
    """No edit is kept that makes this item worse, whatever the mean does."""
    check: Check | Callable[[str], bool] | None = None
    """Scores the item in code. A function gets the output and says whether it passes."""
    theme: Filled | None = None
    """For an input's own item: the group that it is counted in. A model sorts those that have none."""
    applies_if: Filled | None = None
    """A statement about the input, such as "The text has errors". Where it is false the item is not scored.

    `always` scores it everywhere.
    """
    sees_skill: bool | None = None
    """Whether the judge is shown the original skill for this item. By default a model decides."""

    @field_validator("check", mode="plain", json_schema_input_type=Check)
    @classmethod
    def _rules_or_function(cls, check: Any) -> Any:
        return check if check is None or callable(check) else Check.model_validate(check)

    @field_serializer("check")
    def _saved_check(self, check: Any) -> Any:
        return check.model_dump(exclude_none=True) if isinstance(check, Check) else check and "function"

    @property
    def group(self) -> str:
        return self.theme or self.id


def refuse_repeated_ids(ids: Sequence[str], field: str) -> None:
    seen = set()
    for index, each in enumerate(ids):
        if each in seen:
            raise Invalid(f"the id '{each}' is used twice. Give each its own", field, index, "id")
        seen.add(each)


class ScoringMethod(BaseModel):
    model_config = STRICT

    method: Literal["weighted_average"] = "weighted_average"


class Checklist(BaseModel):
    model_config = STRICT

    name: Text = ""
    version: Text = "1"
    description: Text = ""
    model_written: bool = False
    items: list[Item]
    scoring: ScoringMethod = Field(default_factory=ScoringMethod)

    @model_validator(mode="after")
    def _can_score(self) -> Self:
        if not 0 < len(self.items) <= MAX_ITEMS:
            raise Invalid(f"there are {len(self.items)} items. Give from 1 to {MAX_ITEMS}", "items")
        refuse_repeated_ids([item.id for item in self.items], "items")
        if not any(item.weight for item in self.items):
            raise Invalid("the weights add up to zero. Give at least one item a weight above 0", "items")
        return self


def load_checklist(path: Path) -> Checklist:
    return yaml_file.load(path, Checklist)
