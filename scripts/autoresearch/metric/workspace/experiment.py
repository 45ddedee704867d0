"""An experiment: a branch, the place where it is worked on, and its state. It can span several runs."""

import hashlib
import json
import os
import re
from pathlib import Path

from pydantic import BaseModel

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import read_text, state_dir, write_text
from autoresearch.metric.pi.history import History, is_results_file
from autoresearch.metric.pi.session import RESULTS, Session
from autoresearch.metric.workspace.git import Git

RECORD = "experiment.json"


class Experiment(BaseModel):
    home: Path
    """Under the repository's .git, where it is in nobody's way. Its name is the tag."""
    branch: str
    checkout: Path
    root: Path
    """The top of the working tree that is experimented on."""
    prefix: str
    """Where in it the commands run."""
    options: Json = {}
    start: str | None = None
    """The commit of the user's work as it stood. Set once the baseline has been measured."""
    adopted: bool = False
    """It began as a pi session, whose branch and log it goes on with."""
    outputs: list[str] = []
    """Files that the benchmark or the checks write."""
    python_path: list[str] = []
    created: list[Path] = []
    """The session files that we made."""

    @property
    def tag(self) -> str:
        return self.home.name

    @property
    def in_place(self) -> bool:
        return self.root == self.checkout

    @property
    def session(self) -> Session:
        return Session(self.root / self.prefix)

    @property
    def results(self) -> Path:
        """A results.tsv with other columns is the user's, and is left alone."""
        usual = self.session.folder / RESULTS
        return self.home / RESULTS if usual.exists() and not is_results_file(usual) else usual

    def history(self) -> History:
        return History(self.session.path("log"), self.results)

    def last_keep(self) -> str:
        """The commit of the last change that the history has as kept, if there is one."""
        return next((entry.commit for entry in reversed(self.history().kept)), "")

    def save(self) -> None:
        save_state(self.home / RECORD, self)


def save_state(path: Path, state: BaseModel) -> None:
    # By way of `json`, which unlike pydantic can write a file name that is not UTF-8.
    write_text(path, json.dumps(state.model_dump(), indent=2, default=os.fspath) + "\n")


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:40].strip("-")


def homes_folder(git: Git) -> Path:
    return git.own_path("--git-common-dir") / "autoresearch"


def worktree_for(home: Path, checkout: Path) -> Path:
    """Outside the checkout, whose test runners would find it, and outside .git, which many tools will not enter."""
    digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:8]
    return state_dir().resolve() / "worktrees" / f"{home.name}-{digest}" / checkout.name


def experiments(git: Git) -> list[Experiment]:
    """This repository's experiments, the one last worked on last."""
    records = sorted(homes_folder(git).glob(f"*/{RECORD}"), key=lambda path: path.stat().st_mtime_ns)
    found = [Experiment.model_validate(json.loads(read_text(path))) for path in records]
    for experiment, path in zip(found, records, strict=True):
        if experiment.home != path.parent:
            raise AutoresearchError(
                f"The repository was moved or copied after experiment {experiment.tag} began. "
                f"Move it back, or delete {path.parent}; the branch {experiment.branch} stays."
            )
    return found


def find(git: Git, tag: str | None) -> Experiment:
    known = experiments(git)
    matching = [experiment for experiment in known if tag in (None, experiment.tag)]
    if matching:
        return matching[-1]
    remedy = f"There is: {', '.join(each.tag for each in known)}." if known else "Start one with `autoresearch metric`."
    raise AutoresearchError(f"There is no experiment{f' {tag}' if tag else ''} in {git.root}. {remedy}")


def find_home(folder: Path, tag: str | None = None) -> Path:
    """The home of the named or the latest experiment of the repository that holds `folder`."""
    return find(Git.around(folder), tag).home
