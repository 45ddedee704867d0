"""`eval` and `run` on ten skills with scripts, drawn at random from folders of other people's skills.

    PYTHONPATH=tests python -m benchmarks.public_agents FOLDER...

The model is scripted. It tries the commands that SKILL.md gives for the skill's scripts until one works. Many name a
file of the user's, so if none works it tries --help. Then it writes a file, which has the word that the check wants
only once an edit asks for it.
"""

import json
import random
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from support.server import Server, calls, cli, says

SKILLS, MOST_TRIES = 10, 8
PROGRAMS = {".py": "python", ".sh": "bash"}
CHECKLIST = """items:
  - {id: script, question: Does it run a script?, check: {command: test -e ran}}
  - {id: alpha, question: Does the file have alpha?, check: {file: notes.md, contains: alpha}}
"""


def scripts_of(folder: Path) -> list[Path]:
    text = (folder / "SKILL.md").read_text(errors="replace")
    return [path for path in sorted(folder.glob("scripts/*")) if path.suffix in PROGRAMS and path.name in text]


def command_for(folder: Path) -> str:
    """It writes to the file `ran` how a script ran."""
    text, tries = (folder / "SKILL.md").read_text(errors="replace").replace("\\\n", " "), []
    starts = {path: f"{PROGRAMS[path.suffix]} scripts/{path.name}" for path in scripts_of(folder)}
    for script, start in starts.items():
        given = re.findall(rf"(?:python3?|bash) \S*{re.escape(script.name)}([^`\n#]*)", text)
        tries += [(start + rest, "as documented") for rest in dict.fromkeys(given) if "--help" not in rest]
    tries = [*tries[:MOST_TRIES], *((f"{start} --help", "with --help") for start in starts.values())]
    steps = (f"{{ timeout 60 bash -c {shlex.quote(line)} && echo {how} > /workspace/ran; }}" for line, how in tries)
    return f"cp -r /skills/{folder.name} /tmp/copy; cd /tmp/copy; {' || '.join(steps)}; cd /workspace"


def try_on(source: Path, scratch: Path) -> str:
    skill = shutil.copytree(source, scratch / source.name, ignore=shutil.ignore_patterns("evals"))
    (skill / "evals").mkdir()
    (skill / "evals/checklist.yaml").write_text(CHECKLIST)
    (skill / "evals/test-inputs.yaml").write_text("".join(f"- Request number {n}\n" for n in range(6)))
    command, ran = command_for(skill), set()

    def agent(body: dict) -> dict | None:
        if "tools" not in body or not body["max_tokens"]:
            return None
        words = re.findall(r"Say (\w+)\.", "".join(block["text"] for block in body["system"]))
        turn = len(body["messages"]) // 2
        if turn == 1:
            ran.add(body["messages"][-1]["content"][0]["content"].rpartition("\n")[2])
        write = calls("Write", file_path="notes.md", content=" ".join(["Notes:", *words]))
        return [calls("Bash", command=f"{command}; echo; cat ran || echo no"), write, says("Done")][turn]

    with Server() as server:
        server.fault, env = agent, server.env | {"HOME": str(scratch)}
        scored = cli("eval", skill, "--json", env=env)
        run = cli("run", skill, "--json", "--rounds", 1, "--consecutive", 1, env=env)
    if scored.returncode or run.returncode:
        return f"failed: {scored.stderr[-300:]} {run.stderr[-300:]}"
    warned = "yes" if "cannot be measured" in scored.stderr else ""
    score, outcome = json.loads(scored.stdout)["score"], json.loads(run.stdout)["outcome"]
    return f"{', '.join(sorted(ran))} | {warned} | {score:.2f} | {outcome}"


def main() -> None:
    found = {path.parent.name: path.parent for top in sys.argv[1:] for path in sorted(Path(top).rglob("SKILL.md"))}
    with_scripts = [folder for folder in found.values() if folder.name.isascii() and scripts_of(folder)]
    print(f"{len(with_scripts)} skills have scripts.\n")
    print("| Skill | Its script ran | Warned | eval | run |\n|---|---|---|--:|---|")
    for folder in random.Random(0).sample(with_scripts, SKILLS):
        with tempfile.TemporaryDirectory() as scratch:
            print(f"| {folder.name} | {try_on(folder, Path(scratch))} |", flush=True)


if __name__ == "__main__":
    main()
