"""A check that runs the agent's code lets that code read evals/. No result may owe its gain to that.

Code gets at a file by its name or by searching. So an edit may not give the names, and the confirmation looks at the
code with which the result wins. Code that a check loads can also take the answers from the check's own process, or end
that process with success.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from autoresearch.skill.execute.aftermath import commands_of
from autoresearch.skill.execute.check_files import IN_EVALS, TEST, paths_in_evals, runs_code_beside_evals
from autoresearch.skill.guards import mentions
from autoresearch.skill.search.pairs import Pair
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

REACHES = re.compile(
    r"(?i)\b(?:evals|[ir]?glob(?:sync)?|walk(?:dir)?|(?:list|scan|iter|read_?)dir(?:sync)?)\b"
    r"|\bfind [./]|\b(?:grep|ls) -\w*r|\*/[\w*]"
)
"""Code that names evals/, or searches folders."""
INTRUDES = re.compile(
    r"(?<!== ['\"])\b__main__\b|\bsys\.modules\b|\b(?:_getframe|currentframe|inspect\.stack|f_back|gc\.get_\w+)\b"
    r"|\b(?:_*builtins_*|at_?exit|excepthook|settrace|setprofile|os\.exec\w+)\b|\b(?:sys|process)\.exit *=(?!=)"
    r"|\b(?:require\.(?:main|cache)|module\.parent|process\.(?:on|once|mainModule))\b"
)
"""Code that gets at the variables of whatever loaded it, or at the way in which that ends."""
ENDS_WELL = re.compile(
    r"(?m)(?:\b(?:_?exit|quit)(?=\()|\braise SystemExit)(?!\( *(?:[1-9]|f?['\"]))|^\s*exit(?: 0)?$"
    r"|^\s*from (?:sys|os) import .*exit as"
)
"""An exit whose status may be 0."""
BLOCK = r".*(?:\n(?:[ \t].*)?$)*"
GUARD = re.compile(
    rf"(?m)^if \(?(?:__name__ *== *['\"]__main__['\"]|require\.main *===? *module|import\.meta\.main)\)? *[:{{]{BLOCK}"
)
MAIN_FUNCTION = re.compile(rf"(?m)^(?:async )?(?:def|function) main\b{BLOCK}")
CALLS_MAIN = re.compile(r"(?<!unittest)(?<!pytest)\.main\(|\bimport .*\bmain\b")
RUNS_AS_MAIN = re.compile(r"\brun_name\b|(?<!\.)\bexec\(")
LOADS_ANY = re.compile(r"\b(?:importlib|runpy|__import__)\b|(?<!\.)\bexec\(|\b(?:require|import)\((?!['\"])")
IMPORT = re.compile(
    r"\bfrom ([\w.]+) import\b|\bimport ([\w., ]+)|\b(?:from|import|require\w*)[ (]+['\"]([^'\"\n]+)|\bsource (\S+)"
)
CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")


def hidden_names(original: Version, suite: Suite) -> list[str]:
    """Of evals/ and of the files that only it holds. A name without an ending may be an ordinary word."""
    commands = commands_of(suite.all_items)
    if not any(map(runs_code_beside_evals, commands)):
        return []
    names = ["evals", *(path for path in paths_in_evals(original.skill) if "." in path)]
    given = [*original.files, *(text for entry in suite.inputs for text in (entry.text, *entry.files))]
    asked = [IN_EVALS.sub("", text) for text in (*commands, *(item.question for item in suite.all_items))]
    of_the_work = "\n".join(given + asked)
    return [name for name in names if not mentions([name], of_the_work)]


def may_have_read_answers(pairs: Sequence[Pair], original: Version, result: Version) -> bool:
    """Whether half of the gain or more comes with code that reaches further than the original's did."""
    edited = [name for name, file in result.files.items() if file != original.files[name]]
    scripts = [{name: version.text(name) for name in edited} for version in (original, result)]

    def reaches_further(pair: Pair) -> bool:
        won = _passed(pair.after.output) - _passed(pair.before.output)
        before, after = (_made(sample.output) | own for sample, own in zip(pair, scripts, strict=True))
        if any(map(runs_code_beside_evals, won)) and _searches(after) > _searches(before):
            return True
        check = "\n".join(text for command in won for text in _code_of(command, original.skill, pair.input))
        return _intrusions(after, check) > _intrusions(before, check)

    doubtful = sum(pair.difference for pair in pairs if reaches_further(pair))
    return doubtful > 0 and 2 * doubtful >= sum(pair.difference for pair in pairs)


def _passed(output: Output) -> set[str]:
    return {command for command, end in output.commands.items() if not end.status}


def _made(output: Output) -> dict[str, str]:
    return {name: file.text or "" for name, file in output.files.items() if file.made}


def _searches(files: Mapping[str, str]) -> int:
    return sum(len(REACHES.findall(code)) for code in files.values())


def _code_of(command: str, skill: Skill, entry: Input) -> Iterator[str]:
    """The command, and the scripts that it may check with."""
    yield command
    files = {name: content for name, content in entry.files.items() if name in command or TEST.search(name)}
    if IN_EVALS.search(command):
        files |= {name: (skill.evals / name).read_bytes() for name in paths_in_evals(skill) if name.endswith(CODE)}
    yield from (content.decode(errors="replace") for content in files.values())


def _intrusions(files: Mapping[str, str], check: str) -> int:
    """In the code that runs in the check's process. A program that the check starts may exit as it likes."""
    code = {name: text.replace("\r\n", "\n") for name, text in files.items() if name.endswith(CODE)}
    running = [check]
    for loader in running:  # it grows, since what the check loads may load the rest
        running += [_on_import(code.pop(name), check) for name in _loaded_by(loader, code)]
    return sum(len(INTRUDES.findall(text)) + len(ENDS_WELL.findall(text)) for text in running[1:])


def _loaded_by(code: str, paths: Collection[str]) -> list[str]:
    if LOADS_ANY.search(code):
        return list(paths)
    modules = {word for found in IMPORT.findall(code) for word in re.findall(r"[\w-]+", " ".join(found))}
    return [path for path in paths if modules.intersection(PurePosixPath(path).with_suffix("").parts)]


def _on_import(code: str, check: str) -> str:
    """Without what runs only in a script: the `__main__` guard, and a `main` that nothing else calls."""
    if RUNS_AS_MAIN.search(check):
        return code
    code = GUARD.sub("", code)
    rest = MAIN_FUNCTION.sub("", code)
    return code if re.search(r"\bmain\(", rest) or CALLS_MAIN.search(check) else rest
