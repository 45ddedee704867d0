"""An experiment: a branch, the workspace in which it is worked on, and its state. It can span several runs."""

import json
import os
import posixpath
import re
import shutil
from pathlib import Path

from platformdirs.unix import Unix
from pydantic import BaseModel

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import PRIVATE, read_text, run_folders, write_text
from autoresearch.core.journal import remember
from autoresearch.core.text import language_of
from autoresearch.metric.pi.history import History, is_results_file
from autoresearch.metric.pi.session import PROGRAM, RESULTS, TOP_NAMES, Session
from autoresearch.metric.workspace.git import Git

RECORD = "experiment.json"
CHECKOUT_POINTER = "autoresearch-checkout"
"""The file in a workspace's .git that names the checkout."""


class Experiment(BaseModel):
    home: Path
    """Under the repository's .git, where it is in nobody's way. Its name is the tag."""
    branch: str
    checkout: Path
    root: Path
    """The top of the workspace."""
    prefix: str
    """Where in it the commands run."""
    in_place: bool = False
    """The checkout is on the branch, and holds the session's files."""
    options: Json = {}
    start: str | None = None
    """The commit of the user's work as it stood. Set once the baseline has been measured."""
    adopted: bool = False
    """It began as a pi session, whose log it goes on with."""
    prepared_for: str = ""
    """The commands for which the next ten fields were found out."""
    supplies: list[str] = []
    """The paths outside git that are copied into the workspace."""
    outputs: list[str] = []
    """The paths that the benchmark or the checks write."""
    rewritten: list[str] = []
    """The files among the supplies that the benchmark writes."""
    writable: list[Path] = []
    """The places outside the workspace that they have to write, and share with other programs."""
    copied: list[Path] = []
    """Those of which no run leaves a change behind."""
    rewritten_outside: list[Path] = []
    """The files in these that the benchmark writes."""
    used: list[Path] = []
    """The files that they open in hidden and temporary folders, or the folders of these if they are many."""
    tests: tuple[int, int] | None = None
    """How many tests pass, and how many are skipped, on the user's own code."""
    metric_lines: tuple[int, int] | None = None
    """How often the benchmark prints its metric as `METRIC name=`, and as `name:`."""
    python_path: list[str] = []
    trials_since: int = 0
    """The time in nanoseconds up to which only the user's own code had run."""
    created: list[Path] = []
    """The session files that we made."""

    @property
    def tag(self) -> str:
        return self.home.name

    @property
    def lang(self) -> str:
        return self.options.get("lang") or language_of(self.options.get("goal") or "")

    @property
    def base(self) -> Path:
        """The private folder that holds the workspace, and our files about it."""
        return self.root.parent

    @property
    def folder(self) -> Path:
        """Where the commands run."""
        return self.root / self.prefix

    @property
    def objects_view(self) -> Path:
        """Where a command finds the repository's objects while the workspace is mounted over the checkout."""
        return self.base / ".objects"

    @property
    def checkout_view(self) -> Path:
        """Where a command finds the shared paths."""
        return self.base / ".checkout"

    @property
    def shared(self) -> list[str]:
        return [self.from_top(name) for name in self.options.get("share", [])]

    @property
    def session(self) -> Session:
        return Session(self.checkout / self.prefix if self.in_place else self.folder)

    @property
    def results(self) -> Path:
        """A results.tsv with other columns is the user's or the benchmark's, and is left alone."""
        usual = self.session.folder / RESULTS
        taken = self.from_top(RESULTS) in self.outputs or (
            os.access(usual, os.R_OK) and usual.is_file() and not is_results_file(usual)
        )
        return self.home / RESULTS if taken else usual

    def from_top(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.prefix, name))

    def history(self) -> History:
        return History(self.session.path("log"), self.results)

    def save(self) -> None:
        self.home.chmod(0o700)
        # By way of `json`, which unlike pydantic can write a file name that is not UTF-8.
        write_text(self.home / RECORD, json.dumps(self.model_dump(), indent=2, default=os.fspath) + "\n", PRIVATE)


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:40].strip("-")


def homes_folder(git: Git) -> Path:
    return git.own_path("--git-common-dir") / "autoresearch"


def new_root(tag: str, checkout: Path) -> Path:
    """Outside the checkout, whose test runners would find it, and outside .git, which many tools will not enter."""
    return _workspaces() / f"{slug(tag)}-{os.urandom(4).hex()}" / checkout.name


def _workspaces() -> Path:
    """A workspace's path takes the checkout's place in scripts, so it must not have the space that macOS would add."""
    return Unix("autoresearch").user_state_path.resolve() / "worktrees"


def checkout_around(folder: Path) -> tuple[Git, Path]:
    """The user's checkout, and this folder in it. From inside a workspace too."""
    git, folder = Git.around(folder), folder.resolve()
    if not (pointer := git.root / ".git" / CHECKOUT_POINTER).is_file():
        return git, folder
    checkout = Path(os.fsdecode(pointer.read_bytes()).removesuffix("\n"))
    return Git.around(checkout), checkout / folder.relative_to(git.root)


def experiments(git: Git) -> list[Experiment]:
    """This repository's experiments, the one last worked on last."""
    records = sorted(homes_folder(git).glob(f"*/{RECORD}"), key=lambda path: path.stat().st_mtime_ns)
    return [_load(path, git) for path in records]


def _load(path: Path, git: Git) -> Experiment:
    try:
        fields = json.loads(read_text(path))
        experiment = Experiment.model_validate(fields)
    except ValueError:
        raise AutoresearchError(f"{path} is damaged. Restore it, or delete its folder; the branch stays.") from None
    before, facts = experiment.model_copy(deep=True), path.stat()
    if "in_place" not in fields:
        _upgrade(experiment)
    if experiment.home != path.parent:
        _follow(experiment, path.parent, git)
    if experiment != before:
        experiment.save()
        os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    return experiment


def _upgrade(experiment: Experiment) -> None:
    """The first format had no workspace in place, and had an option `link` for what is now `bring`."""
    if experiment.root == experiment.checkout:
        experiment.in_place, experiment.root = True, new_root(experiment.tag, experiment.checkout)
    if "link" in experiment.options:
        experiment.options["bring"] = experiment.options.pop("link")


def _follow(experiment: Experiment, home: Path, git: Git) -> None:
    """The repository has been moved or copied. A copy gets a workspace of its own."""
    was = experiment.model_copy()
    if was.home.is_relative_to(was.checkout) or not was.checkout.is_dir():
        experiment.checkout = home.parents[2] if home.parents[1].name == ".git" else git.root
    experiment.home = home
    if (was.home / RECORD).exists() or was.base.parent != _workspaces():
        experiment.root, experiment.prepared_for = new_root(experiment.tag, experiment.checkout), ""
        if not experiment.in_place and was.folder.is_dir():
            experiment.base.mkdir(0o700, parents=True)
            experiment.folder.mkdir(parents=True)
            for source in filter(Path.exists, (was.folder / name for name in (*TOP_NAMES, PROGRAM, RESULTS))):
                (shutil.copytree if source.is_dir() else shutil.copy2)(source, experiment.folder / source.name)
    ours = (path.relative_to(was.session.folder) for path in was.created if path.is_relative_to(was.session.folder))
    experiment.created = [experiment.session.folder / path for path in ours]
    for run in run_folders(home):
        remember(run)


def find(git: Git, tag: str | None) -> Experiment:
    known = experiments(git)
    matching = [experiment for experiment in known if tag in (None, experiment.tag)]
    if matching:
        return matching[-1]
    remedy = f"There is: {', '.join(each.tag for each in known)}." if known else "Start one with `autoresearch metric`."
    raise AutoresearchError(f"There is no experiment{f' {tag}' if tag else ''} in {git.root}. {remedy}")


def find_home(folder: Path, tag: str | None = None) -> Path:
    """The home of the named or the latest experiment of the repository that holds `folder`."""
    return find(checkout_around(folder)[0], tag).home
