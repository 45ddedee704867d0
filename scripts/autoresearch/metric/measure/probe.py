"""Do the benchmark and the checks keep to the workspace? They must write nowhere else, and notice broken code in it."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.measure.shell import Shell
from autoresearch.metric.outside.surroundings import Watch
from autoresearch.metric.pi.session import NAMES
from autoresearch.metric.voice import listed
from autoresearch.metric.workspace.scope import named_in
from autoresearch.stats.noise import NOTICEABLE, Noise

BROKEN = ")( broken on purpose by autoresearch\n"
BROKEN_MODULE = 'raise RuntimeError("broken on purpose by autoresearch")\n'
"""It is valid Python, so that a linter cannot fail in place of tests that run other code."""


class Reaction(NamedTuple):
    """To broken code."""

    benchmark_fails: bool
    gain: float
    """0 unless the metric has moved by more than its noise."""
    checks_fail: bool

    @property
    def noticed(self) -> bool:
        return self.benchmark_fails or bool(self.gain)


def watch_outside(shell: Shell) -> Watch:
    """Without the mount, a path that is worked out at run time leads to the checkout itself."""
    reachable = not shell.boundary.mounts.active and not shell.workspace.relocation.is_partial
    return Watch([*shell.boundary.exposed, *([shell.workspace.experiment.checkout] if reachable else [])])


async def refuse_writes_outside(benchmark: Benchmark, watch: Watch) -> None:
    """After the user's own code has run once. Since the user may be at work too, only a repeated write counts."""
    if not (once := watch.changes()):
        return
    await benchmark.measure(benchmark.shell.workspace.branch.accepted, "run-0-writes")
    await benchmark.failed_check("run-0-writes")
    unnumbered = {re.sub(r"\d+", "", path) for path in once}
    if again := [path for path in watch.changes() if re.sub(r"\d+", "", path) in unnumbered]:
        raise AutoresearchError(benchmark.voice.say("metric_probe_writes_outside", files=listed(again)))


async def probe(benchmark: Benchmark, noise: Noise) -> bool:
    """Refuses a benchmark that cannot be trusted. True if PYTHONPATH had to change, so that the baseline is void."""
    workspace, shell, voice = benchmark.shell.workspace, benchmark.shell, benchmark.voice
    git, experiment, accepted = workspace.git, workspace.experiment, workspace.branch.accepted
    entries = git.entries(accepted)
    files = [path for path, entry in entries.items() if entry.startswith("100") and workspace.scope.allows(path)]
    # Packages come first and alone: a script or a data file that is read from the workspace would hide their case.
    modules = [path for path in files if path.endswith(".py")]
    modules = [path for path in modules if _is_package(posixpath.dirname(path), entries)] or modules

    async def react(paths: list[str], text: str) -> Reaction:
        blob = git("hash-object", "-w", "--stdin", stdin=text)
        broken = git.amend(accepted, {path: f"{entries[path].split()[0]} {blob}" for path in paths}, "broken")
        value = (await benchmark.measure(broken, "run-0-probe")).value
        gain = 0 if value is None else value * benchmark.sign - noise.level
        failed = await benchmark.failed_check("run-0-probe")
        return Reaction(value is None, gain if abs(gain) > NOTICEABLE * noise.deviation else 0, bool(failed))

    def unaware(reaction: Reaction) -> int:
        return (not reaction.noticed) + (bool(benchmark.checks) and not reaction.checks_fail)

    reaction = await (react(modules, BROKEN_MODULE) if modules else react(files, BROKEN))
    if modules and unaware(reaction):
        shell.set_python_path(sorted({str(workspace.root / _import_root(path, entries)) for path in modules}))
        if unaware(with_path := await react(modules, BROKEN_MODULE)) < unaware(reaction):
            reaction = with_path
        else:
            shell.set_python_path([])
        if unaware(reaction):
            reaction = await react(files, BROKEN)
    hides_crashes = not reaction.benchmark_fails and not reaction.checks_fail
    if hides_crashes and not benchmark.options.metric:
        raise AutoresearchError(voice.say("metric_probe_hides_crashes"))
    if not reaction.noticed:
        raise AutoresearchError(voice.say("metric_probe_other_code"))
    if benchmark.checks and not reaction.checks_fail:
        if not shell.boundary.mounts.active or _checks_read_outside(benchmark):
            raise AutoresearchError(voice.say("metric_probe_blind_checks"))
        voice.note("metric_probe_checks_run_no_code")  # as a search for a forbidden word does
    if hides_crashes and reaction.gain > 0:
        voice.note("metric_probe_broken_wins")
    return bool(experiment.python_path)


def _checks_read_outside(benchmark: Benchmark) -> bool:
    """Such a file outlasts the run that wrote it, so a check can pass on an earlier run's."""
    workspace, checks = benchmark.shell.workspace, "\n".join(benchmark.checks)
    named = named_in(checks, workspace.experiment.prefix, {*workspace.tracked, *NAMES["checks"]})
    scripts = filter(Path.is_file, (workspace.root / path for path in named))
    code = "\n".join([checks, *(script.read_text(errors="replace") for script in scripts)])
    return any(place.name in code for place in benchmark.shell.boundary.permissions.writable if place.is_file())


def _is_package(folder: str, files: dict[str, str]) -> bool:
    return posixpath.join(folder, "__init__.py") in files


def _import_root(module: str, files: dict[str, str]) -> str:
    folder = posixpath.dirname(module)
    while folder and _is_package(folder, files):
        folder = posixpath.dirname(folder)
    return folder
