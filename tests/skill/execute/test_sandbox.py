"""The sandbox, against canary files and listeners of our own. Every attempt to use up something is bounded itself."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import venv
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.skill.execute.confinement import Srt, View
from autoresearch.skill.execute.sandbox import Limits, Sandboxes, try_out
from autoresearch.skill.execute.toolbox import Toolbox, tools_for
from autoresearch.skill_loader import File

SKILL = {"/skills/demo/SKILL.md": File(b"text"), "/skills/demo/go.sh": File(b"#!/bin/sh\necho ran", True)}
CANARY = "canary-4711"
MANY_THREADS = """import threading, time
threading.stack_size(65536)
for n in range(90): threading.Thread(target=time.sleep, args=[9], daemon=True).start()"""
KINDS = ["bubblewrap", pytest.param("srt", marks=pytest.mark.skipif(not shutil.which("srt"), reason="no srt"))]


def bash(command, **more):
    return "Bash", {"command": command, **more}


def python(code):
    return bash(f"python - <<'END'\n{code}\nEND")


def confinement_of(kind, view=None):
    confinement = Srt(view or View()) if kind == "srt" else try_out(view or View())
    assert not isinstance(confinement, str), confinement
    return confinement


def use(*calls, view=None, limits=None, kind="bubblewrap"):
    """The step of each call, all in one sandbox."""

    async def go():
        async with Sandboxes(confinement_of(kind, view), "demo", limits).open(SKILL) as sandbox:
            toolbox = Toolbox(sandbox, tools_for(True, False), False, None)
            return [await toolbox.use(*call) for call in calls]

    return asyncio.run(go())


@pytest.fixture
def outside():
    """A folder that anybody may read and write, so that only the sandbox protects it."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        Path(name).chmod(0o777)
        Path(name, "secret").write_text(CANARY)
        Path(name, "secret").chmod(0o666)
        yield Path(name)


@pytest.mark.parametrize("kind", KINDS)
def test_scripts_run_and_the_tools_share_their_files(kind):
    steps = use(
        bash("/skills/demo/go.sh; ~/.claude/skills/demo/go.sh; mkdir sub; cd sub; python -c 'print(6*7)' | awk 1 > n"),
        bash("pwd"),
        ("Read", {"file_path": "/workspace/sub/n"}),
        ("Write", {"file_path": "/workspace/a.py", "content": "print(open('/workspace/sub/n').read())"}),
        bash("python3 ../a.py"),
        kind=kind,
    )
    assert [step.text for step in steps] == ["ran\nran", "/workspace/sub", "1\t42", "Wrote /workspace/a.py", "42"]


@pytest.mark.parametrize("kind", KINDS)
def test_no_file_or_variable_of_the_users_is_reached(outside, monkeypatch, kind):
    monkeypatch.setenv("ANTHROPIC_API_KEY", CANARY)
    (Path.home() / "secret").write_text(CANARY)
    secret = str(outside / "secret")
    steps = use(
        bash(f"cat {secret} {Path.home()}/secret /proc/*/root{secret} /proc/*/environ; env"),
        bash(f"echo changed > {secret}; touch {outside}/new; ln -s {secret} link; ln -s {outside} folder"),
        *[("Read", {"file_path": path}) for path in (secret, "link", "folder/secret", f"../../..{secret}")],
        *[("Write", {"file_path": path, "content": "changed"}) for path in (secret, "link", "folder/new")],
        ("Edit", {"file_path": "link", "old_string": "canary", "new_string": "changed"}),
        ("Grep", {"pattern": "canary", "path": "folder", "output_mode": "content"}),
        ("Grep", {"pattern": "canary", "output_mode": "content"}),
        ("Glob", {"pattern": "*", "path": str(outside)}),
        kind=kind,
    )
    assert "PATH=" in steps[0].text and all(step.failed for step in steps[2:6])
    assert not [step for step in steps if CANARY in step.text]
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"secret": CANARY}


@pytest.mark.parametrize("kind", KINDS)
def test_the_skill_is_read_only(kind):
    *tries, read = use(
        bash("chmod u+w /skills/demo/SKILL.md; echo changed > /skills/demo/SKILL.md"),
        bash("touch /skills/demo/new"),
        ("Write", {"file_path": "/skills/demo/SKILL.md", "content": "changed"}),
        ("Read", {"file_path": "/skills/demo/SKILL.md"}),
        kind=kind,
    )
    assert all(step.failed for step in tries) and read.text == "1\ttext"


@pytest.mark.parametrize("kind", KINDS)
def test_clearing_removes_nothing_behind_a_link(outside, kind):
    async def go():
        async with Sandboxes(confinement_of(kind), "demo").open(SKILL) as sandbox:
            await sandbox.run(f"cd /workspace; ln -s {outside} out; touch a; ln -s a kept; ln -s later early", 60)
            linked = await sandbox.clear(["/workspace/out/secret"])
            await sandbox.write("/workspace/later", b"#!/bin/sh\necho ran", executable=True)
            return list(linked), await sandbox.run("cd /workspace; ./later && test ! -e early -a ! -L out", 60)

    linked, end = asyncio.run(go())
    assert linked == ["/workspace/kept"] and (end.status, end.output) == (0, "ran\n")
    assert (outside / "secret").read_text() == CANARY


def test_each_version_sees_its_own_files():
    sandboxes = Sandboxes(try_out(View()), "demo")

    async def read(files):
        async with sandboxes.open(files) as sandbox:
            return (await sandbox.run("cat /skills/*/*.md; echo no >> /skills/demo/SKILL.md", 60)).output

    first, edited, none = (
        asyncio.run(read(each)) for each in (SKILL, SKILL | {"/skills/demo/SKILL.md": File(b"new")}, {})
    )
    assert first.startswith("text") and edited.startswith("new") and "SKILL.md: " in edited and "No such file" in none


def test_commands_own_nothing_of_this_machine():
    """Root, even with no capabilities, could change the mode of the machine's own /dev/null."""
    steps = use(bash("test -O /dev/null"), bash("test -O /usr"), bash("unshare --user true"), bash("test -O ."))
    assert [step.failed for step in steps] == [True, True, True, False]


@pytest.mark.parametrize(
    ("kind", "network"), [("bubblewrap", False), ("bubblewrap", True), pytest.param("srt", False, marks=KINDS[1].marks)]
)
def test_listeners_are_out_of_reach(outside, kind, network):
    addresses = {
        "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "unix": (socket.AF_UNIX, socket.SOCK_DGRAM, str(outside / "socket")),
        "abstract": (socket.AF_UNIX, socket.SOCK_DGRAM, f"\0{outside}"),
    }
    listeners, calls, reached = {}, [], set()
    for name, (family, style, address) in addresses.items():
        listener = listeners[name] = socket.socket(family, style | socket.SOCK_NONBLOCK)
        listener.bind(address)
        connect = f"s = socket.socket({int(family)}, {int(style)}); s.connect({listener.getsockname()!r})"
        calls.append(python(f"import socket; print('tried'); {connect}; s.send(b'x')"))
    listeners["tcp"].listen()
    (outside / "socket").chmod(0o777)
    assert all("tried" in step.text for step in use(*calls, view=View(network=network), kind=kind))
    for name, listener in listeners.items():
        with listener, suppress(BlockingIOError):
            listener.accept()[0].close() if name == "tcp" else listener.recv(1)
            reached.add(name)
    assert reached == ({"tcp", "udp", "abstract"} if network else set())


def test_a_mount_is_read_only_and_does_not_show_the_tests_in_it(outside):
    venv.create(outside, symlinks=True)
    next(outside.glob("lib/*/site-packages")).joinpath("mine.py").write_text("print('imported')")
    (outside / "demo/evals").mkdir(parents=True)
    (outside / "demo/evals/answers").write_text(CANARY)
    view = View((outside,), (outside / "demo", outside / "secret"))
    works, reads, writes = use(
        python("import mine"), bash(f"cat {outside}/secret {outside}/demo/*/*"), bash(f"touch {outside}/x"), view=view
    )
    assert works.text == "imported" and CANARY not in reads.text and writes.failed


def test_the_home_folder_cannot_be_mounted():
    with pytest.raises(AutoresearchError, match="whole home folder"):
        View((Path.home().parent,)).check()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (bash("echo begun; sleep 20", timeout=200), "begun\n\nStopped: it ran for over 0.2 seconds"),
        (bash("yes | head -c 300M"), "it printed too much"),
        (bash("for n in $(seq 25); do sleep 20 & done; wait"), "over 20 processes"),
        (python(MANY_THREADS), "can't start new thread"),
        (python("kept = b'x' * 300_000_000"), "MemoryError"),
        (python("import os, time\nos.fork(); kept = b'x' * 70_000_000; time.sleep(20)"), "over 100 MB of memory"),
        (bash("fallocate -l 200M a; fallocate -l 100M b; s=$?; rm a b; exit $s"), "No space left"),
        (bash("head -c 1M /dev/zero > /dev/big || head -c 1M /dev/zero > /big"), "Read-only"),
        (bash("echo a\0b"), "null"),
        (("Read", {"file_path": "/dev/zero"}), "Not a regular file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_excess_is_an_error_that_the_model_sees(call, said):
    step, after = use(call, bash("echo alive"), limits=Limits(memory=100 * 2**20, processes=20))
    assert step.failed and said in step.text and len(step.text) < 31_000
    assert after.text == "alive"


def test_a_command_cannot_end_or_pose_as_the_first_process():
    *_, forged, pipe, after = use(
        bash("kill -INT 1; kill -STOP 1; kill -KILL 1; mkfifo pipe"),
        bash("echo 1 > /proc/1/fd/1"),
        ("Read", {"file_path": "pipe"}),
        bash("echo alive"),
    )
    assert forged.failed and pipe.failed and after.text == "alive"


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_outlives_the_run(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seconds = f"20.{os.getpid()}"
    [step] = use(bash(f"setsid nohup sleep {seconds} >/dev/null 2>&1 & sleep 0.05; kill -0 $! && echo up"), kind=kind)
    assert step.text == "up" and not list(tmp_path.iterdir())
    assert not sleepers(seconds)


def sleepers(seconds):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", seconds]]


def test_nothing_outlives_a_host_that_is_killed(tmp_path):
    seconds = f"21.{os.getpid()}"
    code = f"import runpy; tests = runpy.run_path({__file__!r}); tests['use'](tests['bash']('sleep {seconds}'))"
    with subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": str(tmp_path)}) as host:
        while not (found := sleepers(seconds)):
            with pytest.raises(subprocess.TimeoutExpired):
                host.wait(0.2)
        host.kill()
    assert not psutil.wait_procs(found, timeout=10)[1]


@pytest.mark.skipif(os.geteuid() != 0, reason="these tests are already running as an ordinary user")
def test_all_this_holds_for_an_ordinary_user_too():
    project = Path(__file__).parents[3]
    needed = [Path(sys.base_prefix), Path(sys.prefix).resolve(), project]
    closed = {parent for path in needed for parent in path.parents if not parent.stat().st_mode & 0o001}
    line = ["bwrap", "--dev-bind", "/", "/", *(word for path in sorted(closed) for word in ("--tmpfs", path))]
    line += [word for path in needed for word in ("--dir", path, "--ro-bind", path, path)]
    line += ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups", sys.executable, "-m", "pytest"]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, 54321, 54321)
        line += ["-q", "-p", "no:cacheprovider", "-k", "not srt", f"--basetemp={folder}/tests", __file__]
        done = subprocess.run(line, cwd=project, capture_output=True, text=True, env={"PATH": os.environ["PATH"]})
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr
