"""A metric run, as the runner sees it."""

import shlex
from functools import cached_property
from pathlib import Path

from autoresearch import changelog
from autoresearch.config.options import MetricOptions
from autoresearch.core.events import Json, Progress
from autoresearch.core.journal import Journal
from autoresearch.core.metric_events import MetricPlanned, MetricResult
from autoresearch.core.redaction import without_secrets
from autoresearch.metric.bench import open_bench, set_up
from autoresearch.metric.pi.history import STATUSES
from autoresearch.metric.plan import make_plan
from autoresearch.metric.search import MetricSearch
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.snapshot import altered_work
from autoresearch.models.caller import Caller

HANDED_BACK = 3


class MetricJob:
    kind = "metric"
    temporary = False
    replays = False

    def __init__(self, options: MetricOptions, folder: Path | None = None, attended: bool = False) -> None:
        """`attended` says that someone is at the terminal, to whom a stalled run should report at once."""
        self.plan = make_plan(options, folder or Path.cwd())
        self.options = self.plan.options
        self.name = self.plan.experiment.tag
        self.lang = self.plan.experiment.lang
        self.models = [] if self.options.agent else [self.options.model_mutate]
        self.resumes = self.plan.resumes
        self._attended = attended

    @cached_property
    def home(self) -> Path:
        return self.plan.experiment.home

    def command(self, *words: str) -> str:
        return shlex.join(["autoresearch", "metric", *words, "--tag", self.name])

    def check(self, caller: Caller) -> None:
        """Any cap will do: the loop ends when it is reached."""

    def begin(self, folder: Path) -> MetricPlanned:
        self.plan.experiment.save()
        segment, experiment = self.plan.segment, self.plan.experiment
        return MetricPlanned(
            goal=segment.name,
            metric_name=segment.metricName,
            unit=segment.metricUnit,
            direction=segment.bestDirection,
            command=without_secrets(self.options.command or ""),
            branch=experiment.branch,
            workspace=str(experiment.session.folder),
            results_tsv=str(experiment.results),
            max_iterations=self.plan.limit,
        )

    async def search(self, journal: Journal, caller: Caller) -> MetricSearch:
        journal.emit(Progress(phase="baseline", round_num=self.plan.logged))
        self.plan.experiment.save()
        prepare = open_bench if self.plan.experiment.start else set_up
        bench = await prepare(self.plan, Voice(self.lang, journal.note))
        return MetricSearch(self.plan, bench, journal, caller, self._attended)

    def conclude(self, search: MetricSearch, journal: Journal) -> MetricResult:
        log, history, experiment = changelog.build(journal.events), search.history, self.plan.experiment
        statuses = [entry["status"] for entry in log["rounds"]]
        git, on_purpose = search.bench.workspace.branch.git, [path for entry in history.kept for path in entry.files]
        altered = altered_work(git, experiment.start or "", on_purpose)
        facts: Json = {
            "branch": experiment.branch,
            "results_tsv": str(experiment.results),
            "counts": {status: statuses.count(status) for status in STATUSES},
            "confidence": history.confidence(),
            "altered_work": altered if experiment.in_place else [],
        }
        tracked = search.bench.workspace.tracked
        outside_git = sorted({*experiment.supplies, *experiment.shared} - tracked)
        scores = {"baseline": log["initial_score"], "best": log["final_score"]}
        shown = {
            name: log[name] for name in ("metric_name", "best_commit", "fresh", "holdout", "final_guard", "workspace")
        }
        return MetricResult(
            **facts,
            summary=facts | scores | shown | {"measured_with": outside_git},
            next_command=self.command("finalize") if history.kept else None,
            exit_status=HANDED_BACK if log["stop_reason"] == "handed_back" else 0,
        )
