"""Before the loop: the snapshot, the workspace, and a baseline that is known to measure the right code."""

import os
from dataclasses import dataclass, replace

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import write_text
from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.measure.probe import probe, refuse_writes_outside, watch_outside
from autoresearch.metric.measure.referee import Referee
from autoresearch.metric.measure.shell import Execution, Shell, end_leftovers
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


@dataclass(frozen=True)
class Bench:
    """An experiment's working parts."""

    workspace: Workspace
    benchmark: Benchmark
    referee: Referee
    first_runs: tuple[Measurement, Noise] | None = None
    """The baseline, if it has only just been measured."""

    def close(self) -> None:
        self.benchmark.shell.close()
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
    if not (plan.options.no_mount or benchmark.shell.mounts.active or benchmark.shell.fence.active):
        voice.note("metric_unconfined")
    bench = Bench(workspace, benchmark, Referee(benchmark))
    options = plan.options
    commands = repr([options.command, options.metric, options.guard, options.holdout, options.bring, options.share])
    if experiment.prepared_for == commands:
        benchmark.shell.cover_surroundings(plan.commands)
    else:
        try:
            bench = replace(bench, first_runs=await _prepare(plan, bench, voice))
        except BaseException:
            benchmark.shell.close()
            raise
        experiment.prepared_for = commands
        if experiment.start:
            experiment.save()
    if not options.skip_probe:
        benchmark.shell.watch_surroundings()
    return bench


async def _prepare(plan: Plan, bench: Bench, voice: Voice) -> tuple[Measurement, Noise]:
    """Find out what the commands need, write and print, and measure the baseline."""
    workspace, benchmark, accepted = bench.workspace, bench.benchmark, bench.workspace.branch.accepted
    workspace.learning = True
    benchmark.shell.set_python_path([])
    first = await _first_measurement(plan, bench, voice)
    noise = await bench.referee.learn(accepted, "run-0-confirm", first)
    if not plan.options.skip_probe and await probe(benchmark, noise):
        voice.note("metric_python_path")
        first = await _first_measurement(plan, bench, voice)
        noise = await bench.referee.learn(accepted, "run-0-confirm", first)
    workspace.show(accepted)
    workspace.learning = False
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
        shell.cover_surroundings(plan.commands)
        watch = None if plan.options.skip_probe else watch_outside(shell)
        shell.first_run = True
        first, check = await _run_and_check(benchmark)
        shell.first_run = False
        if shell.fence.active and (first.value is None or check) and not (check or first.execution).cut_short:
            first, check = await _run_and_check(benchmark)  # only the view of the home folder takes new entries
            shell.home.keep_new_entries()
        failed = Measurement(check, None, problem=check.ending) if check else first
        if failed.value is not None:
            if watch:
                await refuse_writes_outside(benchmark, watch)
            return first
        clues = "\n".join([failed.execution.tail(), *workspace.broken_links()])
        if failed.execution.cut_short or not (supplies.add_named(clues) or supplies.add_small()):
            key = "metric_checks_fail_at_start" if check else "metric_benchmark_fails_at_start"
            advice = [voice.say(key, problem=failed.explain()), *_remedies(failed, supplies, shell, voice)]
            raise AutoresearchError("\n".join(advice))


async def _run_and_check(benchmark: Benchmark) -> tuple[Measurement, Execution | None]:
    run = await benchmark.measure(benchmark.shell.workspace.branch.accepted, "run-0", usual=True)
    return run, await benchmark.failed_check("run-0") if run.value is not None else None


def _remedies(failed: Measurement, supplies: Supplies, shell: Shell, voice: Voice) -> list[str]:
    remedies = [voice.say("metric_mend_slow" if failed.execution.cut_short == "timeout" else "metric_mend_command")]
    if supplies.missing:
        remedies.append(voice.say("metric_mend_missing", files=listed(supplies.missing)))
    if shell.mounts.read_only and "read-only" in failed.execution.tail().lower():
        remedies.append(voice.say("metric_mend_read_only", files=listed(map(str, shell.mounts.read_only))))
    return remedies + shell.remedies()
