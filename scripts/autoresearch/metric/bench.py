"""Before the loop: the snapshot, the workspace, and a baseline that is known to measure the right code."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.files import write_text
from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.measure.probe import probe, refuse_writes_outside, watch_outside
from autoresearch.metric.measure.quiet_writes import open_quiet_writes
from autoresearch.metric.measure.referee import Referee
from autoresearch.metric.measure.shell import Execution, Shell, end_leftovers
from autoresearch.metric.measure.tracing import uses_outside
from autoresearch.metric.pi.session import measure_script
from autoresearch.metric.plan import Plan
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.branch import Branch
from autoresearch.metric.workspace.experiment import RECORD
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.older_worktree import take_over
from autoresearch.metric.workspace.scope import words
from autoresearch.metric.workspace.snapshot import snapshot, unfinished_work
from autoresearch.metric.workspace.supplies import Supplies
from autoresearch.metric.workspace.worktree import Workspace
from autoresearch.stats.noise import Noise

PREPARED_FOR = ("command", "metric", "guard", "holdout", "bring", "share", "writable", "allow_network", "no_mount")


@dataclass(frozen=True)
class Bench:
    """An experiment's working parts."""

    workspace: Workspace
    benchmark: Benchmark
    referee: Referee
    first_runs: tuple[Measurement, Noise] | None = None
    """The baseline, if it has only just been measured."""

    def close(self) -> None:
        self.benchmark.shell.boundary.close()
        self.workspace.close()


async def set_up(plan: Plan, voice: Voice) -> Bench:
    """Start an experiment. If its benchmark turns out unusable, nothing but the logs is left behind."""
    experiment, git = plan.experiment, Git.around(plan.experiment.checkout)
    end_leftovers(experiment)
    take_over(experiment, voice)
    status = git.status()
    start = snapshot(git, experiment, status.head, unfinished_work(status, plan.scope), checksums=experiment.in_place)
    inventory.remove(experiment.base)
    (experiment.home / "lent.json").unlink(missing_ok=True)
    experiment.prepared_for = ""
    try:
        bench = await open_bench(plan, voice, start)
    except AutoresearchError as error:
        inventory.remove(experiment.base)
        (experiment.home / RECORD).unlink(missing_ok=True)
        raise AutoresearchError(str(error), reason="baseline") from None
    bench.workspace.branch.begin()
    if start != status.head:
        voice.note("metric_work_committed", commit=start[:7], branch=experiment.branch)
    session = experiment.session
    ours = [session.path("log"), session.path("brief"), session.path("measure"), experiment.results]
    experiment.created = [path for path in ours if not path.exists()]
    if experiment.in_place:
        git.exclude(path for path in experiment.created if path.parent != experiment.home)
    experiment.start = start
    experiment.save()
    if not session.path("measure").exists():  # so that pi can go on with the experiment
        session.path("measure").parent.mkdir(exist_ok=True)
        write_text(session.path("measure"), measure_script(plan.options.command), 0o700)
    return bench


async def open_bench(plan: Plan, voice: Voice, start: str | None = None) -> Bench:
    """`start` is the commit to measure while the experiment has no branch."""
    experiment = plan.experiment
    end_leftovers(experiment)
    take_over(experiment, voice)
    workspace = Workspace(experiment, plan.scope, Branch(experiment, plan.scope, voice, start), voice)
    workspace.open()
    if start:
        workspace.session_files.bring()
    benchmark = Benchmark(plan.options, Shell(workspace, plan.options, voice))
    bench = Bench(workspace, benchmark, Referee(benchmark))
    options, boundary = plan.options, benchmark.shell.boundary
    commands = repr([getattr(options, name) for name in PREPARED_FOR])
    if experiment.prepared_for == commands:
        boundary.survey(plan.commands, benchmark.shell.environment)
    else:
        try:
            bench = replace(bench, first_runs=await _prepare(plan, bench, voice))
        except BaseException:
            boundary.close()
            raise
        experiment.prepared_for = commands
        if experiment.start:
            experiment.save()
    if not options.skip_probe:
        boundary.watch_surroundings()
    return bench


async def _prepare(plan: Plan, bench: Bench, voice: Voice) -> tuple[Measurement, Noise]:
    """Find out what the commands need, write and print, and measure the baseline."""
    workspace, benchmark, accepted = bench.workspace, bench.benchmark, bench.workspace.branch.accepted
    workspace.learning = True
    plan.experiment.writable, plan.experiment.copied, plan.experiment.rewritten_outside = [], [], []
    plan.experiment.used = []
    benchmark.shell.set_python_path([])
    first, noise = await _baseline(plan, bench, voice)
    if not plan.options.skip_probe and await probe(benchmark, noise):
        voice.note("metric_python_path")
        first, noise = await _baseline(plan, bench, voice)
    workspace.show(accepted)
    workspace.learning = False
    plan.experiment.trials_since = plan.experiment.trials_since or time.time_ns()
    return first, noise


async def _baseline(plan: Plan, bench: Bench, voice: Voice) -> tuple[Measurement, Noise]:
    """The runs after the first are confined as experiments will be."""
    benchmark, boundary = bench.benchmark, bench.benchmark.shell.boundary
    first = await _first_measurement(plan, bench, voice)
    try:
        timed = None if boundary.fenced else first  # there, only the later runs have their connections held
        noise = await bench.referee.learn(bench.workspace.branch.accepted, "run-0-confirm", timed)
        if check := boundary.active and await benchmark.failed_check("run-0-confirm"):
            raise RunStopped(voice.say("metric_checks_fail_at_start", problem=_as_failure(check).explain()))
    except RunStopped as error:
        raise RunStopped("\n".join([str(error), *boundary.remedies("measure", str(error))]), "blocked") from None
    if made := boundary.home.new_entries():
        voice.note("metric_home_thrown_away", files=listed(f"~/{path}" for path in made))
    return first, noise


async def _first_measurement(plan: Plan, bench: Bench, voice: Voice) -> Measurement:
    """Add supplies until the benchmark and the checks pass."""
    workspace, benchmark, experiment = bench.workspace, bench.benchmark, plan.experiment
    shell, supplies = benchmark.shell, Supplies(experiment, plan.scope)
    in_variables = (part for value in shell.environment.values() for part in value.split(os.pathsep))
    inside = f"{workspace.root}/"
    for name in plan.options.bring:
        supplies.add_given(experiment.from_top(name))
    supplies.add_environments()
    supplies.add_named(plan.commands)
    supplies.add(path for path in map(experiment.from_top, words(plan.options.agent or "")) if path in supplies.missing)
    supplies.add_named(" ".join(part.removeprefix(inside) for part in in_variables if part.startswith(inside)))
    while True:
        workspace.supply()
        shell.boundary.survey(plan.commands, shell.environment)
        watch = None if plan.options.skip_probe else watch_outside(shell)
        benchmark.role = "first run"
        first, check = await _run_and_check(benchmark)
        benchmark.role = "measure"
        if shell.boundary.fenced and (first.value is None or check) and not (check or first.execution).cut_short:
            with shell.boundary.changed(online=True):  # only the view of the home folder takes new entries
                first, check = await _run_and_check(benchmark)
            shell.boundary.home.keep_new_entries()
        failed = _as_failure(check) if check else first
        if failed.value is not None:
            if watch:
                await refuse_writes_outside(benchmark, watch)
            if watch and shell.boundary.active:
                await _trace(benchmark)
            return first
        clues = "\n".join([failed.execution.tail(), *workspace.broken_links()])
        if failed.execution.cut_short or not (supplies.add_named(clues) or supplies.add_small()):
            key = "metric_checks_fail_at_start" if check else "metric_benchmark_fails_at_start"
            advice = [voice.say(key, problem=failed.explain()), *_remedies(failed, supplies, shell, voice)]
            raise AutoresearchError("\n".join(advice))


async def _trace(benchmark: Benchmark) -> None:
    """Learn what the user's own code uses outside the workspace, which its text need not show."""
    workspace, boundary, uses = benchmark.shell.workspace, benchmark.shell.boundary, None
    if boundary.has_sentry:
        uses = await uses_outside(benchmark, workspace.branch.accepted, "run-0-traced")
        boundary.permissions.note_used({Path(use.path) for use in uses if use.changed_ns and use.how != "look"})
    await open_quiet_writes(benchmark, uses)


async def _run_and_check(benchmark: Benchmark) -> tuple[Measurement, Execution | None]:
    workspace = benchmark.shell.workspace
    workspace.experiment.tests = None
    run = await benchmark.measure(workspace.branch.accepted, "run-0", usual=True)
    workspace.experiment.rewritten = workspace.rewritten_supplies()
    return run, await benchmark.failed_check("run-0") if run.value is not None else None


def _as_failure(check: Execution) -> Measurement:
    return Measurement(check, None, problem=check.ending)


def _remedies(failed: Measurement, supplies: Supplies, shell: Shell, voice: Voice) -> list[str]:
    remedies = [voice.say("metric_mend_slow" if failed.execution.cut_short == "timeout" else "metric_mend_command")]
    if supplies.missing:
        remedies.append(voice.say("metric_mend_missing", files=listed(supplies.missing)))
    return remedies + shell.boundary.remedies("first run", failed.execution.tail())
