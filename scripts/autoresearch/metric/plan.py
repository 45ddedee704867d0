"""From options to a plan: which experiment, with what settings, up to which iteration. Writes nothing."""

import os
import re
import shlex
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from autoresearch.config.options import MetricOptions
from autoresearch.config.options.layers import flag
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.journal import first, read_events, unfinished_run
from autoresearch.core.metric_events import MetricPlanned
from autoresearch.core.processes import refuse_windows
from autoresearch.metric.measure.benchmark import WALL_TIME
from autoresearch.metric.pi import brief
from autoresearch.metric.pi.history import History, Segment
from autoresearch.metric.pi.session import Session
from autoresearch.metric.workspace.experiment import (
    Experiment,
    checkout_around,
    experiments,
    find,
    homes_folder,
    new_root,
    slug,
)
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.scope import Scope

MORE_ITERATIONS = 20
DEFINING = ("command", "metric", "direction")
"""Numbers measured under other values of these cannot be compared."""
FOR_ONE_RUN = {"resume", "max_iterations", "tag", "in_place"}
UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


@dataclass(frozen=True)
class Plan:
    options: MetricOptions
    experiment: Experiment
    scope: Scope
    protected: list[str]
    """Files that the scope matches, and that may not change all the same."""
    untracked: list[str]
    """Files that the scope matches, and that are left out because git does not track them."""
    segment: Segment
    logged: int
    """Iterations that the history already counts."""
    new_segment: bool
    limit: int
    resumes: Path | None

    @property
    def commands(self) -> str:
        return _commands(self.options, _session(self.experiment))

    @property
    def has_checks_script(self) -> bool:
        return _session(self.experiment).path("checks").is_file()


def working_place(folder: Path) -> tuple[Git, Path]:
    """The checkout, and the folder in it in which commands run."""
    refuse_windows("The metric loop")
    if moved := Session(folder).config().working_dir:
        if not (folder / moved).is_dir():
            raise AutoresearchError(f"{Session(folder).path('config')}: workingDir {moved} is no folder. Mend it.")
        folder /= moved
    return checkout_around(folder)


def here(git: Git, folder: Path, in_place: bool = False) -> Experiment | None:
    """The experiment whose log is in this folder: one of ours, or a pi session that has yet to be adopted."""
    for experiment in reversed(experiments(git)):
        if (
            experiment.in_place or (experiment.adopted and not in_place)
        ) and experiment.checkout / experiment.prefix == folder:
            return experiment
    if History(Session(folder).path("log")).segment is None:
        return None
    branch = git.branch() or ""
    stays = in_place and branch.startswith("autoresearch/")
    stem = slug(branch.removeprefix("autoresearch/")) if branch.startswith("autoresearch/") else ""
    tag = _free_tag(git, stem or "pi", need_branch=not stays)
    changed = {"branch": branch if stays else f"autoresearch/{tag}", "adopted": True}
    return _new(git, folder, tag, in_place).model_copy(update=changed)


def make_plan(given: MetricOptions, folder: Path) -> Plan:
    called_in = Session(folder)
    git, folder = working_place(folder)
    experiment = _choose(given, git, folder)
    if experiment.start is None:
        _check_checkout(Git.around(experiment.checkout))
    elif not experiment.session.folder.is_dir():
        raise AutoresearchError(
            f"The workspace {experiment.root} is gone. Run `autoresearch metric clear --tag {experiment.tag}`, "
            f"and start anew from the branch {experiment.branch}."
        )
    session = _session(experiment)
    known = experiment.start is not None or experiment.adopted
    history = History(session.path("log"))
    chosen = {name: getattr(given, name) for name in given.given}
    saved = experiment.options or (_from_pi(history.segment) if known and history.segment else {})
    redefined = [name for name in DEFINING if name in saved and chosen.get(name, saved[name]) != saved[name]]
    if experiment.adopted and not experiment.options and given.command:
        redefined.append("command")
    if redefined and given.resume:
        raise AutoresearchError(f"{flag(redefined[0])} cannot change within a run. Leave it out, or drop --resume.")
    outdated = {"unit", "direction"} if "metric" in redefined else set()
    outdated |= {"model_mutate", "agent"} if chosen.keys() & {"model", "model_mutate"} else set()
    if given.writable:
        paths = (folder / os.path.expanduser(name) for name in given.writable)  # noqa: PTH111
        chosen["writable"] = [_writable(path, experiment) for path in paths]
    values = _completed({name: saved[name] for name in saved.keys() - outdated} | chosen, session)
    options = MetricOptions(**values)
    experiment.options = {name: value for name, value in values.items() if name not in FOR_ONE_RUN}

    segment = Segment(
        name=options.goal or f"Make {options.metric or WALL_TIME} {options.direction}",
        metricName=options.metric or WALL_TIME,
        metricUnit=options.unit or ("" if options.metric else "s"),
        bestDirection=options.direction or "lower",
    )
    new_segment = not known or bool(redefined) or not segment.is_like(history.segment)
    logged = 0 if new_segment else history.used
    resumes = unfinished_run(experiment.home) if given.resume else None
    limit = _limit(options, [called_in, session], logged, resumes)
    _check_paths(options, experiment)
    files, untracked = _files(experiment, Scope(experiment.prefix, options.scope, []))
    checked = bool(options.guard or session.path("checks").is_file())
    commands = _commands(options, session)
    scope = Scope.guarding(experiment.prefix, options.scope, options.protect, commands, checked, files)
    inside = list(filter(scope.matches, files))
    protected = list(filter(scope.protects, inside))
    _check_scope(scope, inside, protected, untracked)
    return Plan(options, experiment, scope, protected, untracked, segment, logged, new_segment, limit, resumes)


def _files(experiment: Experiment, scope: Scope) -> tuple[list[str], list[str]]:
    """The files that the branch holds or will hold, and the untracked ones in the scope that it will not."""
    git = Git.around(experiment.checkout)
    if experiment.start and (head := git.resolve(f"refs/heads/{experiment.branch}")):
        return list(git.entries(head)), []
    untracked = list(filter(scope.matches, git.names("ls-files", "--others", "--exclude-standard")))
    named = list(filter(scope.names, untracked))
    return [*git.names("ls-files"), *named], [path for path in untracked if path not in named]


def _check_paths(options: MetricOptions, experiment: Experiment) -> None:
    for option, name in [
        *(("--bring", name) for name in options.bring),
        *(("--share", name) for name in options.share),
    ]:
        path = experiment.from_top(name)
        if path.split("/")[0] in ("", ".", "..", ".git") or not os.path.lexists(experiment.checkout / path):
            raise AutoresearchError(f"{option}: there is no {name} in the checkout. Give a relative path.")
        if option == "--share" and Git.around(experiment.checkout)("ls-files", "--", path):
            raise AutoresearchError(f"--share: git tracks files in {name}. Give a path in which it tracks none.")


def _writable(path: Path, experiment: Experiment) -> str:
    if not path.exists():
        raise AutoresearchError(f"--writable: there is no {path}. Make it, or give the folder that is to hold it.")
    if path.resolve().is_relative_to(experiment.checkout):
        raise AutoresearchError(f"--writable: {path} is in the checkout. Experiments write to their own copy of that.")
    return str(path.resolve())


def _session(experiment: Experiment) -> Session:
    """Until there is a workspace, the session's files are those in the checkout."""
    return experiment.session if experiment.start else Session(experiment.checkout / experiment.prefix)


def _choose(options: MetricOptions, git: Git, folder: Path) -> Experiment:
    known = experiments(git)
    if options.resume:
        wanted = [find(git, options.tag)] if options.tag else known
        if unfinished := [each for each in wanted if unfinished_run(each.home)]:
            return unfinished[-1]
        remedy = f"`autoresearch metric --tag {wanted[-1].tag}` adds iterations" if wanted else "Start without --resume"
        raise AutoresearchError(f"There is no unfinished run to resume. {remedy}.")
    present = here(git, folder, options.in_place)
    for experiment in [*known, *filter(None, [present])]:
        if experiment.tag == options.tag:
            return experiment
    # A command of its own makes a new job, unless that is to work where the other's log lies.
    if present and not options.tag and (options.in_place or not options.command):
        return present
    if present and options.in_place:
        raise AutoresearchError(
            f"{folder} holds the files of another experiment, {present.tag}. Drop --in-place, or clear that one."
        )
    name = slug(options.metric or options.goal or "") or "time"
    tag = options.tag or _free_tag(git, f"{name}-{date.today():%Y%m%d}")
    if "/" in tag or git.ask("check-ref-format", f"refs/heads/autoresearch/{tag}") is None:
        raise AutoresearchError(f"--tag: '{tag}' cannot name a branch. Try '{slug(tag) or 'faster'}'.")
    if git.resolve(f"refs/heads/autoresearch/{tag}"):
        raise AutoresearchError(f"The branch autoresearch/{tag} exists already. Choose another --tag.")
    return _new(git, folder, tag, options.in_place)


def _new(git: Git, folder: Path, tag: str, in_place: bool) -> Experiment:
    return Experiment(
        home=homes_folder(git) / tag,
        branch=f"autoresearch/{tag}",
        checkout=git.root,
        root=new_root(tag, git.root),
        prefix=os.path.relpath(folder, git.root),
        in_place=in_place,
    )


def _free_tag(git: Git, stem: str, need_branch: bool = True) -> str:
    taken = {experiment.tag for experiment in experiments(git)}
    tags = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(t for t in tags if t not in taken and not (need_branch and git.resolve(f"refs/heads/autoresearch/{t}")))


def _check_checkout(git: Git) -> None:
    if not git.resolve("HEAD"):
        raise AutoresearchError(f"{git.root} has no commit yet. Make one first.")
    own = git.own_path("--git-dir")
    if any((own / name).exists() for name in UNDER_WAY) or git("ls-files", "--unmerged"):
        raise AutoresearchError(f"A merge or a rebase is under way in {git.root}. Finish or abort it first.")


def _from_pi(segment: Segment) -> Json:
    metric = None if segment.metricName == WALL_TIME else segment.metricName
    return {"goal": segment.name, "metric": metric, "unit": segment.metricUnit, "direction": segment.bestDirection}


def _completed(values: Json, session: Session) -> Json:
    script = session.path("measure")
    if not values.get("command"):
        if not script.is_file():
            raise AutoresearchError(
                "There is no benchmark. Give --command, or go on with an experiment by --tag or --resume."
            )
        values["command"] = shlex.join(["bash", os.path.relpath(script, session.folder)])
    if not values.get("direction"):
        if values.get("metric"):
            raise AutoresearchError(f"Is a lower or a higher {values['metric']} better? Give --direction.")
        values["direction"] = "lower"
    values["scope"] = values.get("scope") or brief.scope_in(session)
    if not values["scope"]:
        raise AutoresearchError("Say which files may change, such as --scope 'src/**'.")
    return values


def _commands(options: MetricOptions, session: Session) -> str:
    used = ("measure", "checks") if session.path("measure").name in (options.command or "") else ("checks",)
    scripts = (re.sub(r"(?m)^\s*#.*", "", session.script_text(kind)) for kind in used)
    return "\n".join(filter(None, [options.command, options.guard, options.holdout, *scripts]))


def _limit(options: MetricOptions, sessions: list[Session], logged: int, resumes: Path | None) -> int:
    limit, source = options.max_iterations, "--max-iterations"
    if limit is None and resumes:
        return first(read_events(resumes), MetricPlanned).max_iterations
    for session in sessions:
        if limit is None and (runs := session.config().max_runs):
            limit, source = max(runs - 1, 1), f"maxIterations in {session.path('config')}"
    if limit and limit <= logged and not resumes:
        raise AutoresearchError(f"{logged} iterations are logged, which is all that {source} allows. Raise it.")
    return logged + MORE_ITERATIONS if limit is None else limit


def _check_scope(scope: Scope, inside: list[str], protected: list[str], untracked: list[str]) -> None:
    if inside != protected:
        return
    if inside:
        raise AutoresearchError(
            f"All that --scope matches belongs to the benchmark or the checks, such as {inside[0]}. "
            "To let such a file change, name it in --scope without a wildcard."
        )
    if untracked:
        raise AutoresearchError(
            f"git tracks nothing that --scope matches, such as {untracked[0]}. `git add` the files."
        )
    raise AutoresearchError(f"--scope {shlex.join(scope.patterns)} matches no file that git does not ignore. Mend it.")
