"""The events of a run on a skill. docs/files.md explains their fields."""

from dataclasses import field

from autoresearch.core.events import Event, Finding, Json, Round


class SkillPlanned(Finding, stored_as="skill_planned"):
    size_limit: int
    earlier_attempts: int
    part: str = "body"
    """Of the skill: its body, or its description."""
    carried_edits: list[Json] = field(default_factory=list)
    rejected_before: list[Json] = field(default_factory=list)


class Prepared(Finding, stored_as="prepared"):
    items: list[Json]
    input_counts: dict[str, int]
    not_measurable: list[str]
    judge_agreement: list[Json] = field(default_factory=list)
    unmeasured: str | None = None
    """Why even a confirmed result may be worse in real use, and so is only proposed."""
    captured_inputs: int = 0
    """How many the run had. Whatever a model wrote in it may then hold their private facts."""


class Baseline(Finding, stored_as="baseline"):
    baseline: Json
    initial_score: float
    final_score: float


class SkillRound(Round, stored_as="round"):
    mutation_type: str
    target_item: str
    file: str = "SKILL.md"
    old_text: str
    new_text: str
    score_before: float
    score_after: float
    estimated: bool
    effect: Json | None
    items: list[Json]
    inputs: list[Json]
    mean_score: float | None
    input_tokens: int
    output_tokens: int


class Estimate(Event, stored_as="estimate"):
    """Of the best version so far."""

    round_num: int
    score: float
    low: float | None = None
    high: float | None = None


class TargetCheck(Event, stored_as="target_check"):
    score: float
    held: bool
    in_a_row: int
    inputs: list[Json]


class Confirmation(Finding, stored_as="confirmation"):
    confirmation: Json
    initial_score: float | None = None
    final_score: float | None = None
    unmeasured: str | None = None
    """As in `Prepared`, for a reason that only the pairs showed."""

    def fields(self) -> Json:
        """With no pair measured, the baseline's scores stand. So does what `Prepared` found unmeasured."""
        return {name: value for name, value in super().fields().items() if value is not None}


class Outputs(Finding, stored_as="outputs"):
    outputs: int
    cut_off: int
    refused: list[Json] = field(default_factory=list)
    """In the search."""


class SkillResult(Finding, stored_as="skill_result"):
    outcome: str
    applied: bool
    proposal: str | None
    diff: str
    next_command: str | None
    summary: Json
