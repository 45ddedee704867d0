"""Options of the commands that run a skill."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from autoresearch.config.options.layers import CallOptions, FullPath, LoopOptions, Options


class NamedSkill(Options):
    """A base of its own, so that the skill comes first among the options."""

    never_saved = Options.never_saved | {"skill"}

    skill: str
    """The skill's name, or the path of its folder."""


class SkillOptions(CallOptions, NamedSkill):
    """Which skill to run, on what, and how to score it."""

    never_saved = NamedSkill.never_saved | {"checklist", "test_input", "test_inputs_file"}

    checklist: FullPath | None = None
    """The checklist. By default evals/checklist.yaml, else the criteria in evals/evals.json."""
    test_input: str | None = Field(default=None, pattern=r"\S")
    """One input, as text."""
    test_inputs_file: FullPath | None = None
    """A file of inputs: YAML, evals.json, JSON Lines or CSV. By default those in the skill's evals/."""
    skills_dir: FullPath | None = None
    """Where skills are. By default the first of skills/, .claude/skills/ and ~/.claude/skills/ that has the skill."""
    model_execute: str = "claude-sonnet-4-6"
    """The model that runs the skill."""
    model_judge: str = "claude-haiku-4-5-20251001"
    """The model that scores outputs."""
    max_output_tokens: int = Field(default=4096, gt=0, le=128_000)
    """The longest output of the skill. One that is cut off is judged as it stands, but fitting under it is no gain."""
    executor: Literal["auto", "chat", "agent"] = "auto"
    """chat is one exchange of text. agent has tools, in a sandbox. auto is agent if the skill or its tests need it."""
    max_turns: int = Field(default=20, gt=0, le=500)
    """The most replies that an agent gets for one input. A run that needs more is judged as it stands."""
    allow_network: bool = False
    """Let an agent's commands use the network, this machine's own ports included."""
    mount: list[FullPath] = []
    """More folders that an agent's commands may read, such as a virtual environment. Their bin/ comes first in PATH."""

    @model_validator(mode="after")
    def _one_source_of_inputs(self) -> Self:
        if self.test_input is not None and self.test_inputs_file is not None:
            raise ValueError("Give --test-input or --test-inputs-file, not both")
        return self


class RunOptions(LoopOptions, SkillOptions):
    """Options of `autoresearch run` and `optimize`."""

    never_saved = SkillOptions.never_saved | {"edit"}

    rounds: int = Field(default=50, gt=0)
    """The most rounds. A round is one edit and its verdict."""
    target_score: float = 0.95
    """The score to reach, from 0 to 1."""
    consecutive: int = Field(default=3, gt=0)
    """How many times running the target must hold."""
    strategy: Literal["pooled", "simple"] = "pooled"
    """pooled tries several edits together. simple tries one on all inputs, and keeps it if the mean is no lower."""
    apply: Literal["confirmed", "always", "never"] = "confirmed"
    """When to write the result to SKILL.md. What is not applied is saved as a proposal."""
    edit: list[str] = []
    """Also let edits change these text files of the skill, given as patterns such as 'references/*.md'."""
    dry_run: bool = False
    """Run one round, and change nothing in the skill's folder."""

    @field_validator("target_score")
    @classmethod
    def _a_fraction(cls, target: float) -> float:
        if not 0 <= target <= 1:
            hint = f" For {target:g}%, give {target / 100:g}" if 1 < target <= 100 else ""
            raise ValueError(f"{target:g} is not between 0 and 1.{hint}")
        return target
