"""Independent review branches of the kept changes, each measured alone."""

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import run_folders
from autoresearch.core.journal import last, read_events
from autoresearch.core.metric_events import NoiseMeasured
from autoresearch.metric.bench import Bench, open_bench
from autoresearch.metric.kept import Group, grouped, kept_changes, origin, with_files_of, without_keeps
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.plan import Plan
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.experiment import slug
from autoresearch.metric.workspace.git import Git
from autoresearch.stats.noise import Noise


async def finalize(plan: Plan, voice: Voice) -> Json:
    experiment, history, git = plan.experiment, plan.experiment.history(), Git.around(plan.experiment.checkout)
    changes = kept_changes(history, git, plan.scope)
    if absent := [entry for entry in history.kept if [entry] not in [change.entries for change in changes]]:
        raise AutoresearchError(f"The kept commit '{absent[0].commit}' is not in this repository. Fetch it first.")
    if not changes:
        raise AutoresearchError(f"Experiment {experiment.tag} has kept nothing, so there is nothing to review.")
    try:
        bench = await open_bench(plan, voice, None if experiment.start else git("rev-parse", "HEAD"))
        try:
            return await _review(plan, bench, origin(history, changes, git), grouped(changes), voice)
        finally:
            bench.close()
    finally:
        if not experiment.start:  # a session of pi alone has a workspace only for this
            inventory.remove(experiment.base)


async def _review(plan: Plan, bench: Bench, base: str, groups: list[Group], voice: Voice) -> Json:
    git, final, known = bench.workspace.git, bench.workspace.branch.accepted, _known_noise(plan, bench)
    differing = {path for path in git.paths_between(base, final) if not plan.scope.ignores(path)}
    groups = [Group(group.entries, group.paths & differing) for group in groups if group.paths & differing]
    own_edits = set(git.paths_between(base, without_keeps(plan.experiment.history(), git, plan.scope, final)))
    branches = []
    for number, group in enumerate(groups, 1):
        name = f"autoresearch/{plan.experiment.tag}-review/{number:02}-{slug(group.entries[0].description) or 'change'}"
        commit = _branch(git, name, base, final, group)
        voice.note("metric_measuring", branch=name)
        alone = await bench.referee.compare(base, commit, known, f"finalize-{number}-")
        branches.append(
            {
                "branch": name,
                "files": sorted(group.paths),
                "own_edits": sorted(group.paths & own_edits),
                "changes": [entry.description for entry in group.entries],
                "alone": None if isinstance(alone, Measurement) else alone,
                "problem": alone.problem if isinstance(alone, Measurement) else None,
                "guard": await bench.benchmark.guard(commit, f"finalize-{number}"),
            }
        )
    bench.benchmark.shell.boundary.check_surroundings()
    left_out = differing.difference(*(group.paths for group in groups))
    return {"base": base, "branches": branches, "left_out": sorted(left_out)}


def _known_noise(plan: Plan, bench: Bench) -> Noise:
    if bench.first_runs:
        return bench.first_runs[1]
    event = last([event for run in run_folders(plan.experiment.home) for event in read_events(run)], NoiseMeasured)
    return Noise.of(event.groups if event else [])


def _branch(git: Git, name: str, base: str, final: str, group: Group) -> str:
    """One commit on the base, with the group's files as they finally are. An existing branch is never moved."""
    subject, *others = (entry.description for entry in group.entries)
    message = "\n".join([subject, "", *(f"- {text}" for text in others)]).strip()
    commit = with_files_of(git, base, final, group.paths, message)
    if existing := git.resolve(f"refs/heads/{name}"):
        if git.tree(existing) != git.tree(commit):
            raise AutoresearchError(f"The branch {name} exists with other contents. Rename or delete it first.")
        return existing
    git("update-ref", f"refs/heads/{name}", commit, "")
    return commit
