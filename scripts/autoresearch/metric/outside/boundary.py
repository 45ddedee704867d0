"""What each command may write outside the workspace, and the means by which this system holds it to that."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from autoresearch.config.options import MetricOptions
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.metric.outside import fence
from autoresearch.metric.outside.access import ROOT, Rules, allows, place_to_open, refused_paths, with_rule
from autoresearch.metric.outside.home_view import HomeView
from autoresearch.metric.outside.leftovers import Leftovers
from autoresearch.metric.outside.mounts import Mounts
from autoresearch.metric.outside.named_places import named_places
from autoresearch.metric.outside.scratch import Scratch
from autoresearch.metric.outside.surroundings import KERNEL_FOLDERS, Watch, checkouts, named_data, surroundings
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.worktree import Workspace

type Role = Literal["first run", "measure", "agent", "hook"]
"""The first run is of the user's own code. It has the real home folder, so that it downloads what it needs once."""


class Boundary:
    def __init__(self, workspace: Workspace, options: MetricOptions, voice: Voice) -> None:
        self._workspace = workspace
        self._experiment = workspace.experiment
        self._voice = voice
        self.active = not options.no_mount
        self.mounts = Mounts(workspace, self.active)
        self.fenced = self.active and not self.mounts.active
        if self.fenced and not fence.works():
            raise AutoresearchError(voice.say("metric_unconfined"))
        self._given = [Path(os.path.realpath(path)) for path in options.writable]
        self.home = HomeView(workspace, self._given)
        # podman, for one, must always find its files by the same path.
        self._hides_home = self.active and not any(map(Path.home().resolve().is_relative_to, self._given))
        self.exposed: list[Path] = []
        """The surroundings that no mount protects."""
        self._never_written: list[Path] = []
        self._named: list[Path] = []
        self._leftovers = Leftovers(workspace, voice)
        self._watch = Watch([])
        self._scratch = Scratch(self._experiment.base, self.mounts.active)

    @property
    def writable(self) -> list[Path]:
        """The places outside the workspace that a measurement may write."""
        return [*self._given, *self._experiment.writable]

    def survey(self, commands: str, environment: Mapping[str, str]) -> None:
        """Find the places that these commands and the workspace's code depend on."""
        workspace = self._workspace
        around = surroundings(workspace, commands, environment)
        self.exposed = self.mounts.cover(around)
        self._never_written = [*checkouts(workspace), *around]
        named = named_places(workspace, commands, environment)
        self._named = named_data(workspace, named)
        self._leftovers.look_for(path for path in named if not any(map(path.is_relative_to, self._given)))
        self.home.find_own_folders()

    @contextmanager
    def starter(self, role: Role, environment: Mapping[str, str]) -> Iterator[fence.Start]:
        """For one command. It finds the TMPDIR and the view of the home folder that the last left, until `clear`."""
        self._scratch.make()
        variables = {**environment, "TMPDIR": str(self._scratch.path)}
        if role == "measure" and self._hides_home:
            variables |= self.home.lend(environment)
        rules = self._rules(role)
        prefix = self.mounts.prefix(rules, keeps_caches=role == "first run")
        with ExitStack() as stack:
            if role != "first run":
                stack.enter_context(self._leftovers.noted())
            if role == "agent":
                stack.enter_context(self.home.leaving_out_new_entries())
            start = stack.enter_context(fence.starter(rules)) if self.fenced else subprocess.Popen
            yield lambda command, **how: start([*prefix, *command], env=variables, **how)

    def clear(self) -> None:
        """The next command starts afresh."""
        self._leftovers.clear()
        self.home.take_back()
        self._scratch.remove()

    def refused(self, output: str, failed: bool = True) -> list[Path]:
        """The places that a measurement with this output was kept from writing, and could be allowed to."""
        unnamed = Path("/tmp").resolve() if failed else None  # where Java writes, whatever TMPDIR says
        paths = {path or unnamed for path in refused_paths(output)} if self.active else ()
        places = {place_to_open(path, self.writable) for path in paths if path}
        settled = with_rule(self._rules("measure"), self._never_written, True)
        return sorted(place for place in places if not allows(settled, place) and os.access(place, os.W_OK))

    def open(self, places: list[Path]) -> None:
        self._experiment.writable += places
        self._voice.note("metric_writable", files=listed(map(str, places)))

    def watch_surroundings(self) -> None:
        self._watch = Watch(self.exposed)

    def check_surroundings(self) -> None:
        """A gain may come from what an experiment left there, so none is believed once they have changed."""
        if changed := self._watch.changes():
            raise RunStopped(self._voice.say("metric_surroundings_changed", files=listed(changed)))

    def remedies(self, role: Role, output: str) -> list[str]:
        """For a command that may have failed because it is confined."""
        say, refused = self._voice.say, bool(list(refused_paths(output)))
        remedies = [say("metric_mend_writable")] if role == "measure" or (role == "agent" and refused) else []
        if self.fenced:
            remedies.append(say("metric_mend_fence", files=listed(map(str, self._never_written))))
        elif refused and self.mounts.covered:
            remedies.append(say("metric_mend_read_only", files=listed(map(str, self.mounts.covered))))
        return [*remedies, say("metric_mend_mount")] if self.active else []

    def _rules(self, role: Role) -> Rules:
        """An agent needs its login and its settings, wherever they are, so only the places in the code are closed."""
        rules = with_rule({ROOT: role != "measure"}, self._named if role == "agent" else (), False)
        ours = (*KERNEL_FOLDERS, self._experiment.base, self._scratch.path.resolve())
        rules = with_rule(rules, (*ours, *self.writable), True)
        return with_rule(rules, self._never_written if self.fenced else (), False)
