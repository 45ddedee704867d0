"""The events of a run on a metric."""

from dataclasses import field

from autoresearch.core.events import Event, Finding, Json, Round


class MetricPlanned(Finding, stored_as="metric_planned"):
    goal: str
    metric_name: str
    unit: str
    direction: str
    command: str | None
    branch: str
    workspace: str
    results_tsv: str
    max_iterations: int


class MetricBaseline(Finding, stored_as="metric_baseline"):
    initial_score: float
    noise: float
    start_commit: str
    first_iteration: int
    earlier_rounds: list[Json] = field(default_factory=list)
    """The experiment's iterations before this run."""


class MetricRound(Round, stored_as="metric_round"):
    hypothesis: str
    status: str
    detail: str
    move: str
    move_reason: str
    metric: float | None
    metrics: dict[str, float]
    score_before: float
    score_after: float | None
    gain: float | None
    guard: str
    commit: str
    tree: str
    files: list[str]
    diff: str
    runs: int
    seconds: float
    log: str
    old_scores: list[float] = field(default_factory=list)
    new_scores: list[float] = field(default_factory=list)
    """Of the interleaved runs without and with the change, signed so that more is better."""
    log_tail: str = ""
    """The end of the output that failed."""


class NoiseMeasured(Event, stored_as="noise"):
    groups: list[list[float]]
    of: str
    """The fingerprint of the code that was measured."""


class HookRan(Event, stored_as="hook"):
    stage: str
    next: int
    text: str


class TrendFound(Finding, stored_as="trend"):
    trend: Json


class BestSoFar(Finding, stored_as="metric_best"):
    best_commit: str
    diff: str
    """Of all that the experiment has kept."""


class Remeasured(Finding, stored_as="confirmed"):
    initial_score: float | None = None
    final_score: float
    fresh: Json | None
    holdout: Json | None
    holdout_error: str | None
    best_commit: str
    kept_files: list[str]
    diff: str
    final_guard: str = "na"
    own_edits: str | None = None
    """Those that the user made after a keep are `on_both_sides`, `need_keeps`, or have `replaced` all that was kept."""
    last_keeps: int = 0
    """If only so many were measured."""

    def fields(self) -> Json:
        """With nothing kept, the baseline's score stands."""
        return {name: value for name, value in super().fields().items() if name != "initial_score" or value is not None}


class MetricResult(Finding, stored_as="metric_result"):
    branch: str
    results_tsv: str
    counts: dict[str, int]
    confidence: float | None
    altered_work: list[str]
    summary: Json
    next_command: str | None
    exit_status: int
