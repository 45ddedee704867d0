"""Holding each command to its permissions, by the means that this system has."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autoresearch.config.options import MetricOptions
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.metric.outside import fence, sentry
from autoresearch.metric.outside.access import ROOT, allows, refused_paths, with_rule
from autoresearch.metric.outside.copies import Copies, can_copy
from autoresearch.metric.outside.home_view import HomeView
from autoresearch.metric.outside.launcher import Launcher, Process
from autoresearch.metric.outside.leftovers import TEMPORARY, Leftovers, is_written, written_along
from autoresearch.metric.outside.mounts import Mounts
from autoresearch.metric.outside.named_places import named_places
from autoresearch.metric.outside.network import OFFLINE
from autoresearch.metric.outside.permissions import Permissions, Role
from autoresearch.metric.outside.program_state import is_of_a_build_tool, is_scratch
from autoresearch.metric.outside.scratch import Scratch
from autoresearch.metric.outside.surroundings import Watch, checkouts, few_places, surroundings, topmost_places
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.worktree import Workspace

type Start = Callable[..., Process]
"""It takes a command, and the descriptors for its standard streams."""


@dataclass(frozen=True)
class Mode:
    online: bool
    """Experiments may reach servers."""
    trace: list[sentry.Use] | None = None
    missing: Collection[Path] = ()
    """Places that measurements are to do without."""
    absent: set[str] = field(default_factory=set)
    """The temporary files among them that have not been written anew."""
    unheld: Collection[str] = ()
    """The system calls that are too many for the sentry to look at."""


class Boundary:
    def __init__(self, workspace: Workspace, options: MetricOptions, voice: Voice) -> None:
        self._workspace = workspace
        self._experiment = workspace.experiment
        self._voice = voice
        self.active = not options.no_mount
        self.mounts = Mounts(workspace, self.active)
        self.fenced = self.active and not self.mounts.active
        self._launcher = Launcher()
        if self.fenced and not fence.works(self._launcher):
            raise AutoresearchError(voice.say("metric_unconfined"))
        self.has_sentry = self.active and sentry.works(self._launcher, self.mounts.prefix({ROOT: True}, {}))
        self.mode = Mode(online=options.allow_network or not self.active)
        if not (self.mode.online or self.has_sentry or sys.platform == "darwin"):
            raise AutoresearchError(voice.say("metric_no_sentry"))
        self.permissions = Permissions(workspace, options)
        self.home = HomeView(workspace, self.permissions.given)
        # podman, for one, must always find its files by the same path.
        self._hides_home = self.active and not any(map(Path.home().resolve().is_relative_to, self.permissions.given))
        self.exposed: list[Path] = []
        """The surroundings that no mount protects."""
        self._closed: set[Path] = set()
        """The folders that the user's own commands were kept from writing."""
        self._leftovers = Leftovers(self._experiment, voice)
        self.copies = Copies(self._experiment.base, self._leftovers.set_aside)
        self._watch = Watch([])
        self._scratch = Scratch(self._experiment.base, self.mounts.active)

    def survey(self, commands: str, environment: Mapping[str, str]) -> None:
        """Find the places that these commands and the workspace's code depend on."""
        workspace, permissions = self._workspace, self.permissions
        around = surroundings(workspace, commands, environment)
        self.exposed = self.mounts.cover(around)
        permissions.never = [*checkouts(workspace), *around]
        named = named_places(workspace, commands, environment)
        self._leftovers.look_for(path for path in named if not any(map(path.is_relative_to, permissions.given)))
        permissions.named = named.union(self.home.find_own_folders())

    @contextmanager
    def changed(self, **mode: Any) -> Iterator[None]:
        usual, self.mode = self.mode, replace(self.mode, **mode)
        try:
            yield
        finally:
            self.mode = usual

    @contextmanager
    def starter(self, role: Role, environment: Mapping[str, str]) -> Iterator[tuple[Start, sentry.Sentry]]:
        """For one command. It finds the TMPDIR and the view of the home folder that the last left, until `clear`."""
        self._scratch.make()
        mode, measures = self.mode, role == "measure"
        ports = None if mode.online else self.permissions.ports.get(role)
        variables = {
            **(OFFLINE if measures and not mode.online else {}),
            **environment,
            "TMPDIR": str(self._scratch.path),
        }
        if role == "agent":  # Claude Code may pass over TMPDIR, and /tmp may be closed
            variables.setdefault("CLAUDE_CODE_TMPDIR", variables["TMPDIR"])
        if measures and self._hides_home:
            variables |= self.home.lend(environment, mode.missing)
        rules = with_rule(self.permissions.rules(role), [self._scratch.path.resolve(), *self._missing_files()], True)
        rules = with_rule(rules, self.permissions.never if self.fenced else (), False)
        copies = self._lend_copies() if role in ("measure", "agent") else {}
        forgets_caches = role == "agent" and self._hides_home
        prefix = self.mounts.prefix(rules, copies, forgets_caches, own_network="connect" in mode.unheld)
        orders = sentry.Orders(ports, rules if self.fenced else None, mode.trace, mode.absent, mode.unheld)
        keeper = sentry.Sentry(orders if self.has_sentry else sentry.Orders())
        with ExitStack() as stack:
            watch = stack.enter_context(keeper.posted())
            if role != "first run":
                stack.enter_context(self._leftovers.noted())
            if role == "agent":
                stack.enter_context(self.home.leaving_out_new_entries())
            fenced = stack.enter_context(fence.around(rules, ports, ends=measures)) if self.fenced else fence.Fence()

            def start(command: list[str], **streams: int) -> Process:
                words, folder = [*fenced.prefix, *prefix, *command], self._experiment.folder
                return self._launcher.start(words, folder, variables, watch, ruleset=fenced.ruleset, **streams)

            yield start, keeper

    def _lend_copies(self) -> dict[Path, Path]:
        """Returns those to mount. In a shared folder a file may well be replaced, which a mount on it would prevent."""
        shared, copied = self._experiment.writable, topmost_places([*self._experiment.copied, *self._missing_files()])
        named = (path for path in self._leftovers.named if any(map(path.is_relative_to, shared)))
        self.copies.back_up(place for place in few_places(named, self._workspace) if can_copy(place, mounted=False))
        if self.mounts.active:
            return self.copies.mounted(copied)
        self.copies.back_up(copied)
        return {}

    def clear(self) -> None:
        """The next command starts afresh."""
        self.copies.take_back()
        self._leftovers.clear()
        self.home.take_back()
        self._scratch.remove()

    def close(self) -> None:
        self._launcher.close()
        self.clear()

    def maybe_built(self) -> set[Path]:
        """What the project may have built once: its entries of the home folder, and its temporary files."""
        used, writable = self._experiment.used, self.permissions.given
        entries = {entry for entry in self.home.own_entries(used) if not is_of_a_build_tool(entry)}
        # Online, a large one may be a download that nobody wants to repeat.
        small = {entry for entry in entries if can_copy(entry, mounted=True)} if self.mode.online else entries
        files = (file for file in used if is_scratch(file) and file.is_file() and can_copy(file, self.mounts.active))
        return small.union(file for file in files if not any(map(file.is_relative_to, writable)))

    def without(self, places: Collection[Path]) -> AbstractContextManager[None]:
        return self.changed(missing=places, absent=set(map(str, filter(is_scratch, places))))

    def _missing_files(self) -> list[Path]:
        return list(filter(is_scratch, self.mode.missing))

    def refused(self, output: str, failed: bool = False) -> list[Path]:
        return self.permissions.refused(output, failed) if self.active else []

    def open(self, places: list[Path]) -> bool:
        """Those that can safely be opened. Whether there were any."""
        shared, copied = self.permissions.open_harmless(places, self.mounts.active)
        for key, opened in (("metric_writable", shared), ("metric_copied", copied)):
            if opened:
                self._voice.note(key, files=listed(map(str, opened)))
        return bool(shared or copied)

    def open_refused(self, output: str, failed: bool) -> bool:
        """After a command of the user's own. Whether it may now write more than it could."""
        opened = self.open(places := self.refused(output, failed))
        closed = {place for place in places if not allows(self.permissions.rules("measure"), place)} - self._closed
        self._closed |= closed
        if closed and not (failed and self._workspace.learning):  # then the error says so
            self._voice.note("metric_folder_closed", files=listed(map(str, closed)))
        return opened

    def leftovers_used_by(self, paths: list[str], names: set[str]) -> list[str]:
        """By a change that adds these full paths, and these names."""
        tops = self.permissions.named.intersection(map(Path, TEMPORARY))
        spelled_out = (path for path in paths if is_written(path, self._workspace))
        return [*spelled_out, *written_along(names, tops, self._workspace)]

    def watch_surroundings(self) -> None:
        self._watch = Watch(self.exposed)

    def check_surroundings(self) -> None:
        """A gain may come from what an experiment left there, so none is believed once they have changed."""
        if changed := self._watch.changes():
            raise RunStopped(self._voice.say("metric_surroundings_changed", files=listed(changed)))

    def remedies(self, role: Role, output: str) -> list[str]:
        """For a command that may have failed because it is confined."""
        say, refused = self._voice.say, bool(list(refused_paths(output)))
        if role == "measure" and self._closed:
            return [say("metric_folder_closed", files=listed(map(str, self._closed)))]
        remedies = [say("metric_mend_writable")] if role == "measure" or (role == "agent" and refused) else []
        if role != "first run" and not self.mode.online:
            remedies.append(say("metric_mend_network" if role == "measure" else "metric_mend_agent_network"))
        if self.fenced:
            remedies.append(say("metric_mend_fence", files=listed(map(str, self.permissions.never))))
        elif refused and self.mounts.read_only:
            remedies.append(say("metric_mend_read_only", files=listed(map(str, self.mounts.read_only))))
        return [*remedies, say("metric_mend_mount")] if self.active else []
