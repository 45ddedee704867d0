"""The .git that commands find in the workspace. It shows the user's history, and what is done to it is thrown away.

In a real worktree, an agent's `git stash`, `git config` or `git branch -D` would act on the user's repository.
"""

import shutil
from pathlib import Path

from autoresearch.core.files import literal_pattern, write_text
from autoresearch.metric.pi.session import PATTERNS, PROGRAM
from autoresearch.metric.workspace.experiment import CHECKOUT_POINTER, Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.inventory import Inventory, remove, scan


class ThrowawayGit:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._model = experiment.base / ".model.git"
        self.path = experiment.root / ".git"
        self._as_left: Inventory | None = None

    def prepare(self, git: Git, objects: Path) -> None:
        """Make the model from which each is copied."""
        experiment, model = self._experiment, self._model
        remove(model)
        experiment.objects_view.mkdir(exist_ok=True)
        git(
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--object-format",
            git("rev-parse", "--show-object-format"),
            str(model),
        )
        for name, value in {"core.bare": "false", "user.name": "agent", "user.email": "agent@localhost"}.items():
            git("config", "--file", str(model / "config"), name, value)
        refs = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
        (model / "info").mkdir(exist_ok=True)
        (model / "refs/heads" / experiment.branch).parent.mkdir(parents=True, exist_ok=True)
        texts = {
            "HEAD": f"ref: refs/heads/{experiment.branch}",
            "packed-refs": refs,
            "objects/info/alternates": f"{objects}\n{experiment.objects_view}",
            CHECKOUT_POINTER: str(experiment.checkout),
        }
        for name, text in texts.items():
            write_text(model / name, text and f"{text}\n")
        for name in ("shallow", "info/exclude"):
            if (theirs := git.own_path("--git-path", name)).is_file():
                shutil.copyfile(theirs, model / name)
        with (model / "info/exclude").open(
            "a", errors="surrogateescape"
        ) as exclude:  # or an agent would tidy them away
            exclude.writelines(f"\n{literal_pattern(experiment.from_top(name))}" for name in (*PATTERNS, PROGRAM))

    def renew(self, commit: str, index: Path) -> None:
        copy, ref = self.path / "index", self.path / "refs/heads" / self._experiment.branch
        if self._scan() == self._as_left:
            copy.unlink()
            ref.unlink()
        else:
            remove(self.path)
            shutil.copytree(self._model, self.path, copy_function=shutil.copyfile)
        shutil.copy2(index, copy)
        ref.write_text(f"{commit}\n")
        self._as_left = self._scan()

    def subject_since(self, commit: str) -> str:
        """Of the last commit that a command made, if it made one."""
        if self._scan() == self._as_left:
            return ""
        git = Git(self._experiment.base, GIT_DIR=str(self.path))
        return git.ask("log", "-1", "--format=%s", f"{commit}..HEAD") or ""

    def _scan(self) -> Inventory:
        return scan(self._experiment.root, ".git", ours=True)
