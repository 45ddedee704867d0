"""How options get their values, and the options that every kind of run has."""

import difflib
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, ValidationError

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError

FullPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Language = Literal["ko", "en"]
ROLES = ("model_execute", "model_mutate", "model_judge")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )
    never_saved: ClassVar[frozenset[str]] = frozenset({"resume", "batch"})
    """Options that name one job, and so take no default from the settings."""

    _given: frozenset[str] = PrivateAttr(frozenset())

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for name, field in cls.model_fields.items():
            field.kw_only = name != "skill"  # on the command line, only a skill may go without its flag

    @property
    def given(self) -> frozenset[str]:
        """The options that the caller set, as against the settings."""
        return self._given

    def __init__(self, /, **given: Any) -> None:
        cls = type(self)
        saved, shell = settings.paired(settings.from_file(), settings.from_environment())
        _refuse_unknown(saved)
        values: dict[str, Any] = {}
        places: dict[str, str] = {}
        for layer, place in (
            (cls._own(saved), lambda name: f"{settings.config_path()}: {name}"),
            (cls._own(shell), lambda name: settings.PREFIX + name.upper()),
            (given, flag),
        ):
            roles = {role: layer["model"] for role in ROLES if layer.get("model") and role in cls.model_fields}
            values |= roles | layer
            places |= {name: place(name) for name in layer}
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name, *rest = [str(part) for part in problem["loc"]] or [""]
            place = ".".join([places.get(name, flag(name)), *rest]) + ": " if name else ""
            raise AutoresearchError(place + problem["msg"].removeprefix("Value error, ").rstrip(".") + ".") from None
        self._given = frozenset(given)

    @classmethod
    def _own(cls, layer: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in layer.items() if name in cls.model_fields.keys() - cls.never_saved}


def _setting_names(kind: type[Options]) -> set[str]:
    return (set(kind.model_fields) - kind.never_saved).union(*map(_setting_names, kind.__subclasses__()))


def _refuse_unknown(saved: dict[str, Any]) -> None:
    known = _setting_names(Options)
    for name in sorted(saved.keys() - known):
        close = difflib.get_close_matches(name, known, 1)
        remedy = f"Did you mean '{close[0]}'?" if close else "Remove it."
        raise AutoresearchError(f"{settings.config_path()}: '{name}' is not a setting. {remedy}")


class CallOptions(Options):
    """Options of anything that calls a model."""

    model: str | None = None
    """One model for every role: claude-…, or an id after claude-code:, openai:, google:, ollama:, bedrock:, openrouter:
    or local:. Any other id is sent to ANTHROPIC_BASE_URL."""
    max_cost: float = Field(default=10, gt=0)
    """The most that one run may spend, in US dollars."""
    max_calls: int | None = Field(default=None, gt=0)
    """The most model calls that one run may make."""
    concurrency: int = Field(default=8, gt=0)
    """Calls in flight."""
    batch: bool = False
    """Run and judge through Claude's Message Batches, at half the price. Each step can take an hour."""
    seed: int | None = Field(default=None, ge=0)
    """Makes the run's own choices repeatable."""
    lang: Language | None = None
    """The report's language. By default that of the checklist or the goal."""


class LoopOptions(CallOptions):
    """Options of every kind of run."""

    model_mutate: str = "claude-sonnet-4-6"
    """The model that proposes edits."""
    resume: bool = False
    """Go on with the last unfinished run."""
