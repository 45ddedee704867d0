"""The inputs that a skill is run on."""

import difflib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from autoresearch.evals import yaml_file
from autoresearch.evals.checklist import MAX_ITEMS, STRICT, Filled, Item, refuse_repeated_ids
from autoresearch.evals.yaml_file import Invalid

MAX_INPUTS = 5000
MAX_INPUT_CHARACTERS = 200_000


class Input(BaseModel):
    """Keys that are none of these, such as a person's own notes, are passed over."""

    model_config = STRICT | {"extra": "ignore"}

    id: Filled
    text: Filled
    items: list[Item] = Field(default=[], max_length=MAX_ITEMS)
    """Scored for this input only, beside the checklist's."""
    model_written: bool = False

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_key(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields and (close := difflib.get_close_matches(key, cls.model_fields, 1, 0.75)):
                raise Invalid(f"unknown key '{key}'. Call it '{close[0]}'", key)
        return values

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.text) > MAX_INPUT_CHARACTERS:
            raise Invalid(f"the input is over {MAX_INPUT_CHARACTERS:,} characters long. Shorten it", "text")
        refuse_repeated_ids([item.id for item in self.items], "items")
        return self


class InputsFile(BaseModel):
    model_config = STRICT | {"extra": "ignore"}

    inputs: list[Input]

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, values: Any) -> Any:
        """An input may be bare text or lack an id, and the list may stand alone."""
        entries = values.get("inputs") if isinstance(values, dict) else values
        if not entries:
            raise Invalid("there are no inputs. Add some under `inputs:`, each with an id and a text")
        if not isinstance(entries, list):
            return values
        entries = [{"text": entry} if isinstance(entry, str) else entry for entry in entries]
        return {"inputs": [{"id": f"input-{n}"} | e if isinstance(e, dict) else e for n, e in enumerate(entries, 1)]}

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if len(self.inputs) > MAX_INPUTS:
            raise Invalid(f"there are over {MAX_INPUTS:,} inputs. Keep a sample of them", "inputs")
        refuse_repeated_ids([entry.id for entry in self.inputs], "inputs")
        return self


def load_inputs(path: Path) -> list[Input]:
    return yaml_file.load(path, InputsFile).inputs
