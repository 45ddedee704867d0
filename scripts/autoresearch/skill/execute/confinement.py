"""What a sandbox can see, and the command lines that confine a program so: bubblewrap on Linux, srt on macOS."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import state_dir
from autoresearch.skill.execute.workplace import DISK_BYTES, SKILLS, WORKSPACE

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.*", "localtime", "mime.types", "fonts", "ssl/certs", "pki/tls/certs", "pki/ca-trust"),
    *("java*", "python3*", "ImageMagick*", "libreoffice", "texmf", "matplotlibrc", "papersize"),
)
"""What programs need of /etc."""
NETWORK_SETTINGS = ("resolv.conf", "hosts", "nsswitch.conf")
NOT_SYSTEM = ("/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var")
"""Where people keep projects, settings and sockets of their own."""
MACOS = ("/System/Library", "/Library/Developer", "/Library/Frameworks", "/Library/Fonts", "/private/var/select")
HOMEBREW = ("/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/opt", "/opt/homebrew/Cellar")
NOBODY = 65534
PYTHON = Path(os.path.realpath(sys.executable))


@dataclass(frozen=True)
class View:
    """What commands get of this machine besides its system folders."""

    mounts: Sequence[Path] = ()
    secrets: Sequence[Path] = ()
    """Files and folders that stay hidden even within a mounted folder."""
    network: bool = False

    def check(self) -> None:
        for mount in self.mounts:
            if not mount.exists():
                raise AutoresearchError(f"--mount: {mount} does not exist. Check the path.")
            if Path.home().resolve().is_relative_to(mount.resolve()):
                raise AutoresearchError(f"--mount: {mount} holds your whole home folder. Name a folder within it.")
            if any(Path(own).is_relative_to(mount) for own in (WORKSPACE, SKILLS, "/tmp", "/opt/bin", "/etc", "/run")):
                raise AutoresearchError(f"--mount: the sandbox cannot show all of {mount}. Name a folder within it.")
            if os.geteuid() == 0 and not mount.stat().st_mode & 0o004:
                raise AutoresearchError(f"--mount: root's commands run as nobody, who cannot read {mount}. Use chmod.")

    def readable(self) -> list[Path]:
        pythons = [PYTHON, *(Path(os.path.realpath(mount / "bin/python")) for mount in self.mounts)]
        homes = [python.parent for python in pythons if python.exists()] + list(map(_base_of_venv, self.mounts))
        paths = [*map(Path, SYSTEM), *(home.parent / part for home in homes if home for part in ("bin", "lib"))]
        return _outermost([path for path in [*paths, *self.mounts] if path.exists()])

    def hidden(self) -> list[Path]:
        """The secrets that a readable folder would show, by the paths that they would have there."""
        ours = [settings.config_path().parent, state_dir(), Path.home(), *map(Path, NOT_SYSTEM)]
        secrets = [path.resolve() for path in (*self.secrets, *ours) if path.exists()]
        tops = {top: top.resolve() for top in self.readable()}
        within = (
            (top, path.relative_to(real)) for top, real in tops.items() for path in secrets if real in path.parents
        )
        whole = [top for top, real in tops.items() if real in secrets]
        return _outermost([*whole, *(top / path for top, path in within)])

    def variables(self, root: str) -> dict[str, str]:
        """`root` is where the sandbox's own folders are."""
        programs = [*(mount / "bin" for mount in self.mounts), f"{root}/opt/bin", PYTHON.parent]
        system = [*HOMEBREW[:1] * (sys.platform == "darwin"), "/usr/local/bin", "/usr/bin", "/bin"]
        return {
            "PATH": ":".join(map(str, [*programs, *system])),
            "HOME": f"{root}/tmp/home",
            "TMPDIR": f"{root}/tmp",
            "LANG": "C.UTF-8",
            "USER": "user",
            "OMP_NUM_THREADS": "2",
        }


def _base_of_venv(folder: Path) -> Path | None:
    config = folder / "pyvenv.cfg"
    found = config.is_file() and re.search(r"^home *= *(/.+)$", config.read_text(errors="replace"), re.MULTILINE)
    return Path(found[1]) if found else None


def _outermost(paths: Sequence[Path]) -> list[Path]:
    unique = dict.fromkeys(paths)
    return [path for path in unique if not any(parent in unique for parent in path.parents)]


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise FileNotFoundError(f"{name} is not installed")
    return os.path.realpath(path)


class Bubblewrap:
    """Shows `folder`'s skills/ and opt/ at the root, and keeps all that is written in memory."""

    def __init__(self, view: View) -> None:
        self._view, self._bwrap = view, _program("bwrap")
        names = SYSTEM_SETTINGS + NETWORK_SETTINGS * view.network
        etc = [path for name in names for path in sorted(Path("/etc").glob(name)) if path.exists()]
        self._readable = [*view.readable(), *etc]
        self._hiding = []
        for path in view.hidden():
            empty = ["--tmpfs", path, "--remount-ro", path] if path.is_dir() else ["--ro-bind", os.devnull, path]
            self._hiding += map(str, empty)

    def command(self, folder: Path, over: Mapping[str, str], skill: str, program: Sequence[str]) -> list[str]:
        """`over` has files of this machine that take the place of some in the sandbox, by the paths there."""
        own = (
            "/etc/passwd",
            "/etc/group",
            *["/etc/hosts"] * (not self._view.network),
            "/opt/bin",
            "/opt/checks",
            SKILLS,
        )
        binds = (
            {path: f"{folder}{path}" for path in own} | dict(over) | {str(path): str(path) for path in self._readable}
        )
        start = [self._bwrap]
        if os.geteuid() == 0:
            start, binds = self._as_nobody(binds)
        line = [*start, "--unshare-all", "--unshare-user", "--disable-userns", *["--share-net"] * self._view.network]
        line += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL", "--clearenv"]
        line += ["--uid", "1000", "--gid", "1000", "--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"]
        for path in (WORKSPACE, "/tmp", "/dev/shm"):
            line += ["--size", str(DISK_BYTES), "--tmpfs", path]
        for path, source in binds.items():
            line += ["--ro-bind", source, path]
        for name, value in self._view.variables("").items():
            line += ["--setenv", name, value]
        line += ["--symlink", f"{SKILLS}/{skill}", f"/tmp/home/.claude/skills/{skill}", *self._hiding]
        return [*line, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE, "--", *program]

    def _as_nobody(self, binds: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        """Even without its capabilities, root owns this machine's devices and has no limit on processes.

        So root starts the sandbox as nobody, from an outer one that puts what it needs where nobody can reach it.
        """
        line = [self._bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"]
        for number, source in enumerate([self._bwrap, *binds.values()]):
            line += ["--ro-bind", source, f"/tmp/{number}"]
        line += ["--chdir", "/", "--", _program("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [*line, "/tmp/0"], {path: f"/tmp/{number}" for number, path in enumerate(binds, 1)}


class Srt:
    """Anthropic's sandbox runtime. It has no mounts, so the sandbox's folders lie in `folder`, under that name."""

    def __init__(self, view: View) -> None:
        if view.network:
            raise AutoresearchError("srt cannot open the whole network. Leave out --allow-network, or run on Linux.")
        self._view, self._srt = view, _program("srt")
        own = Path(self._srt).parents[1] / "vendor"
        self._readable = [*view.readable(), own, *map(Path, (*MACOS, *HOMEBREW, "/dev", "/etc/alternatives"))]
        self._hidden = view.hidden()

    def command(self, folder: Path, skill: str, program: Sequence[str]) -> list[str]:
        writable = [f"{folder}{WORKSPACE}", f"{folder}/tmp"]
        for path in (writable[0], f"{folder}/tmp/home/.claude/skills"):
            Path(path).mkdir(parents=True)
        (folder / "tmp/home/.claude/skills" / skill).symlink_to(f"{folder}{SKILLS}/{skill}")
        readable = [*map(str, self._readable), *writable, f"{folder}{SKILLS}", f"{folder}/opt"]
        files = {"denyRead": ["/", *map(str, self._hidden)], "allowRead": readable}
        files |= {"allowWrite": writable, "denyWrite": ["/tmp/claude", "/private/tmp/claude"]}
        rules = {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": files}
        (folder / "srt.json").write_text(json.dumps(rules))
        variables = [f"{name}={value}" for name, value in self._view.variables(str(folder)).items()]
        return [self._srt, "--settings", str(folder / "srt.json"), "--", "/usr/bin/env", "-i", *variables, *program]


Confinement = Bubblewrap | Srt


def confinement_for(view: View) -> Confinement:
    """Raises `FileNotFoundError` if this system's program is not installed."""
    return Srt(view) if sys.platform == "darwin" else Bubblewrap(view)
