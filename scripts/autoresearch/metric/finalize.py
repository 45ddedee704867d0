"""Independent review branches of the kept changes, each measured alone."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.metric.bench import Bench, Note
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.pi.history import Iteration
from autoresearch.metric.plan import Plan
from autoresearch.metric.workspace.experiment import slug
from autoresearch.metric.workspace.git import Git


@dataclass(frozen=True)
class Group:
    entries: list[Iteration]
    paths: set[str]


def grouped(changes: list[Group]) -> list[Group]:
    """Changes that share a file belong together, so that no file is in two groups. In the order of their first."""
    groups: list[Group] = []
    for change in changes:
        joined = [*(group for group in groups if group.paths & change.paths), change]
        entries = sorted((entry for group in joined for entry in group.entries), key=lambda entry: entry.run)
        groups = [group for group in groups if group not in joined]
        groups.append(Group(entries, {path for group in joined for path in group.paths}))
    return sorted(groups, key=lambda group: group.entries[0].run)


async def finalize(plan: Plan, note: Note) -> Json:
    experiment, bench = plan.experiment, Bench.of(plan, note)
    workspace, git = bench.workspace, bench.workspace.git
    bench.recover()
    final = git("rev-parse", "HEAD")
    workspace.tidy()
    changes = []
    for entry in experiment.history().kept:
        if not git.resolve(f"{entry.commit}^"):
            raise AutoresearchError(f"The kept commit '{entry.commit}' is not in this repository. Fetch it first.")
        paths = git.paths_between(f"{entry.commit}^", entry.commit)
        changes.append(Group([entry], {path for path in paths if not plan.scope.ignores(path)}))
    if not changes:
        raise AutoresearchError(f"Experiment {experiment.tag} has kept nothing, so there is nothing to review.")
    # The parent of the first keep: what the experiment started from, with the reverted experiments in its past.
    first = git("rev-parse", f"{changes[0].entries[0].commit}^")
    logged = git.resolve(experiment.history().entries[0].commit or first)
    base = logged if logged and git.tree(logged) == git.tree(first) else first
    differing = {path for path in git.paths_between(base, final) if not plan.scope.ignores(path)}
    groups = [Group(group.entries, group.paths & differing) for group in grouped(changes) if group.paths & differing]
    everything = sorted(path for group in groups for path in group.paths)
    branches = []
    for number, group in enumerate(groups, 1):
        name = f"autoresearch/{experiment.tag}-review/{number:02}-{slug(group.entries[0].description) or 'change'}"
        commit = _branch(git, name, base, final, group, experiment.home)
        note(f"Measuring {name}")
        with workspace.showing(commit, everything):
            alone = await bench.referee.compare(base, everything, f"finalize-{number}-")
            failed = await bench.benchmark.failed_check(f"finalize-{number}")
        branches.append(
            {
                "branch": name,
                "files": sorted(group.paths),
                "changes": [entry.description for entry in group.entries],
                "alone": None if isinstance(alone, Measurement) else alone,
                "problem": alone.problem if isinstance(alone, Measurement) else None,
                "guard": "fail" if failed else "pass" if bench.benchmark.checks else "na",
            }
        )
    return {"base": base, "branches": branches, "left_out": sorted(differing - set(everything))}


def _branch(git: Git, name: str, base: str, final: str, group: Group, scratch_in: Path) -> str:
    """One commit on the base, with the group's files as they finally are. An existing branch is never moved."""
    with tempfile.TemporaryDirectory(dir=scratch_in) as scratch:
        index = str(Path(scratch) / "index")
        git("read-tree", base, GIT_INDEX_FILE=index)
        git("restore", "--staged", f"--source={final}", "--", *group.paths, GIT_INDEX_FILE=index)
        tree = git("write-tree", GIT_INDEX_FILE=index)
    if existing := git.resolve(f"refs/heads/{name}"):
        if git.tree(existing) != tree:
            raise AutoresearchError(f"The branch {name} exists with other contents. Rename or delete it first.")
        return existing
    descriptions = [entry.description for entry in group.entries]
    commit = git.commit(
        tree, base, "\n".join([descriptions[0], "", *(f"- {text}" for text in descriptions[1:])]).strip()
    )
    git("update-ref", f"refs/heads/{name}", commit, "")
    return commit
