"""Every command and the Python API on a usual and on a large skill: `PYTHONPATH=tests python -m benchmarks.commands`.

The model is the tests' scripted one, behind a loopback server. Only the command's own process is counted.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.overhead import used_by
from support.model import SKILL, make_skill
from support.server import Server
from unattended.helpers import FAKES

SIZES = {"20 kB, 20 inputs, 10 items": 1, "200 kB, 200 inputs, 100 items": 10}
COMMANDS = (
    "init bare",
    "eval demo",
    "eval demo --against none --fail-if-worse --markdown summary.md --junit results.xml",
    "eval other --executor agent",
    "eval --all",
    "trigger demo --check",
    "trigger demo",
    "init other --harder",
    "run demo --dry-run",
    "run demo --strategy simple --rounds 3 --apply never",
    "run demo",
    "report demo",
    "report demo --html page.html",
    "status",
    "undo demo",
    "reject demo --only 7",
    "apply demo",
    "stop",
    "setup",
    "auto enable --all",
    "schedule add --all",
    "run --all",
)
API = {
    "draft": "a.draft(a.InitOptions(skill='bare-too'))",
    "evaluate": "a.evaluate(a.EvalOptions(skill='demo'))",
    "evaluate_all": "a.evaluate_all(a.LibraryOptions(fresh=True))",
    "check_triggers": "a.check_triggers(a.TriggerOptions(skill='other'))",
    "tune_description": "a.tune_description(a.TriggerOptions(skill='other'))",
    "optimize": "a.optimize(a.RunOptions(skill='other'))",
    "capture_input": "from autoresearch.capture import capture_input; capture_input('demo', 'A new request')",
}


def prepare(home: Path, scale: int) -> None:
    text = SKILL + "".join(f"\nParagraph {n}. {'Keep each line plain and kind. ' * 6}\n" for n in range(100 * scale))
    items = "".join(f"  - {{id: word{n}x, question: 'Does it have word {n}?'}}\n" for n in range(10 * scale))
    for name in ("demo", "other", "bare", "bare-too"):
        folder = make_skill(home / "skills", name, 20 * scale, text, f"items:\n{items}")
        if name.startswith("bare"):
            shutil.rmtree(folder / "evals")
    (home / "crontab").write_text(f"#!{sys.executable}\n{(FAKES / 'crontab.py').read_text()}")
    (home / "crontab").chmod(0o755)
    for program in filter(None, map(shutil.which, ("bwrap", "setpriv"))):
        (home / Path(program).name).symlink_to(program)


def main() -> None:
    cases = {f"`{line}`": ["-m", "autoresearch", *line.split()] for line in COMMANDS[:-4]}
    cases |= {f"`{name}()`": ["-c", f"import autoresearch as a; {code}"] for name, code in API.items()}
    cases |= {f"`{line}`": ["-m", "autoresearch", *line.split()] for line in COMMANDS[-4:]}
    cells: dict[str, list[str]] = {name: [] for name in cases}
    for scale in SIZES.values():
        with tempfile.TemporaryDirectory() as home, Server() as server:
            prepare(Path(home), scale)
            caps = dict.fromkeys(["AUTORESEARCH_MAX_COST", "AUTORESEARCH_DAILY_COST"], "1000")
            for name, arguments in cases.items():
                server.requests = []
                seconds, megabytes = used_by(arguments, home, server.env | caps | {"PATH": home})
                cells[name].append(f"{seconds:.2f} | {megabytes:.0f} | {len(server.requests) or ''}")
    print("| | " + " | ".join(f"{size}: CPU s | MB | Calls" for size in SIZES) + " |\n|---" + "|--:" * 6 + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
