"""Before the loop: the snapshot, the worktree, and a baseline that is known to measure the right code."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import write_text
from autoresearch.metric.measure import probe
from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.measure.referee import Referee
from autoresearch.metric.measure.shell import Shell, clean_environment
from autoresearch.metric.plan import Plan
from autoresearch.metric.workspace.experiment import RECORD, Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.scope import MANIFEST
from autoresearch.metric.workspace.snapshot import snapshot, unfinished_work
from autoresearch.metric.workspace.supplies import Supplies
from autoresearch.metric.workspace.worktree import Workspace, signatures
from autoresearch.stats.noise import Noise

Note = Callable[[str], None]


@dataclass(frozen=True)
class Bench:
    """An experiment's working parts."""

    workspace: Workspace
    benchmark: Benchmark
    referee: Referee
    first_runs: tuple[Measurement, Noise] | None = None
    """The baseline, if the experiment has only just been set up."""

    @classmethod
    def of(cls, plan: Plan, note: Note) -> "Bench":
        experiment = plan.experiment
        environment = probe.with_python_path(clean_environment(plan.options.pass_env), experiment.python_path)
        shell = Shell(experiment.session.folder, experiment.home / "logs", environment)
        workspace, benchmark = (
            Workspace(experiment, plan.scope, note),
            Benchmark(plan.options, shell, experiment.session),
        )
        return cls(workspace, benchmark, Referee(benchmark, workspace))

    def recover(self) -> None:
        """After a kill or an error. The open experiment stays only if the history has it as a keep."""
        self.workspace.recover(self.workspace.experiment.last_keep(), self.benchmark.shell.killed_at())


async def set_up(plan: Plan, note: Note) -> Bench:
    """Start an experiment. If its benchmark turns out unusable, nothing but the logs is left behind."""
    experiment, git = plan.experiment, Git.around(plan.experiment.checkout)
    status = git.status()
    start = snapshot(git, experiment, status.head, unfinished_work(status, plan.scope), checksums=experiment.in_place)
    (experiment.home / "pending.json").unlink(missing_ok=True)
    try:
        supplies = None if experiment.in_place else _make_worktree(plan, git, start, note)
        bench = Bench.of(plan, note)
        first, noise = await _baseline(plan, bench, supplies, note)
    except AutoresearchError as error:
        if not experiment.in_place:
            remove_worktree(experiment, git)
            git.ask("update-ref", "-d", f"refs/heads/{experiment.branch}")
        (experiment.home / RECORD).unlink(missing_ok=True)
        raise AutoresearchError(str(error), reason="baseline") from None
    if experiment.in_place:
        bench.workspace.move_to(start)
        if MANIFEST in git.paths_between(status.head, start):
            bench.workspace.git("checkout-index", "--force", "--index", "--", MANIFEST)
    if start != status.head:
        note(f"Your unfinished work is in commit {start[:7]} of {experiment.branch}.")
    session = experiment.session
    ours = [session.path("log"), session.path("brief"), session.path("measure"), experiment.results]
    experiment.created = [path for path in ours if not path.exists()]
    experiment.start = start
    experiment.save()
    if not session.path("measure").exists():  # so that pi can go on with the experiment
        session.path("measure").parent.mkdir(exist_ok=True)
        write_text(session.path("measure"), f"#!/usr/bin/env bash\n{plan.options.command}\n", 0o755)
    return replace(bench, first_runs=(first, noise))


def remove_worktree(experiment: Experiment, git: Git) -> None:
    git.ask("worktree", "remove", "--force", "--force", str(experiment.root))
    shutil.rmtree(experiment.root.parent, ignore_errors=True)
    git.ask("worktree", "remove", "--force", "--force", str(experiment.root))  # one that a kill left half made


def _make_worktree(plan: Plan, git: Git, start: str, note: Note) -> Supplies:
    experiment = plan.experiment
    remove_worktree(experiment, git)
    git("worktree", "add", "--quiet", "-B", experiment.branch, str(experiment.root), start)
    supplies = Supplies(experiment, plan.scope, note)
    supplies.bring_session()
    supplies.link(plan.options.link)
    supplies.bring_environments()
    supplies.bring_named(plan.commands)
    return supplies


async def _baseline(plan: Plan, bench: Bench, supplies: Supplies | None, note: Note) -> tuple[Measurement, Noise]:
    experiment, benchmark = plan.experiment, bench.benchmark
    while True:
        before = signatures(bench.workspace.git)
        first = await benchmark.measure("run-0")
        check = await benchmark.failed_check("run-0") if first.value is not None else None
        failed = Measurement(check, None, problem=check.ending) if check else first
        if failed.value is not None:
            break
        if not (supplies and supplies.bring_named(failed.execution.tail())):
            raise AutoresearchError(_advice("checks" if check else "benchmark", failed, supplies))
    written = {path for path, now in signatures(bench.workspace.git).items() if before.get(path, 0) != now}
    tracked, scope = written.intersection(bench.workspace.files()), plan.scope
    sources = {*filter(scope.matches, tracked | (written & set(before))), *filter(scope.protects, tracked)}
    experiment.outputs = sorted(written - sources)
    noise = await bench.referee.learn("run-0-confirm", first)
    if supplies and not plan.options.skip_probe:
        experiment.python_path = await probe.needed_python_path(bench.workspace, benchmark, noise)
        if experiment.python_path:
            note("Python was importing your checkout's code. The worktree now comes first on PYTHONPATH.")
            return await _measured_again(bench)
    return first, noise


async def _measured_again(bench: Bench) -> tuple[Measurement, Noise]:
    first = await bench.benchmark.measure("run-0")
    return first, await bench.referee.learn("run-0-confirm", first)


def _advice(what: str, failed: Measurement, supplies: Supplies | None) -> str:
    slow = " or raise its time limit," if failed.execution.cut_short == "timeout" else ""
    remedy = f"Mend the command,{slow} and start again."
    if supplies and supplies.missing:
        remedy += (
            f" The worktree lacks {', '.join(supplies.missing[:8])}; add what it needs with --link, or use --in-place."
        )
    return f"Before any change, the {what} {failed.explain()}\n{remedy}"
