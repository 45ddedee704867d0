"""Whether a check may have run the agent's code where no witness could see it. No text can vouch for such code."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from autoresearch.skill.execute.check_files import COMPARISON, RUNNER, runs_code_beside_evals
from autoresearch.skill.execute.testimony import CHECK_STARTS, RAN, WATCHING

CODE = re.compile(
    r"(?i)\.(?:py|[cm]?[jt]sx?|sh|bash|zsh|rb|pl|pm|php|lua|r|jl|awk|go|rs|c|cc|cpp|h|hpp|java|kt|scala|cs|swift|hs|exs?"
    r"|wasm|node|so|jar)$|(?:^|/)(?:GNU)?makefile$"
)
QUOTED = re.compile(r"'[^']*'|\"[^\"`$]*\"")
STEP_ENDS = re.compile(r"&&|\|\||[;|\n]|\$\(|`")
PYTHON_STEP = re.compile(r"\s*(?:\w+=\S* +)*(?:python[\d.]*(?! +-\w*[IES])|pytest)(?!\S)[^(]*")
TEXT_STEP = re.compile(r"[\s!]*(?:(?:\[|cat|cmp|diff|echo|grep|head|jq|printf|sort|tail|test|tr|true|wc)(?!\S)[^(]*)?")
INLINE = re.compile(r"(?<!\S)(?:-\w*[cep]|--eval) +[_\"]|^\s*(?:source|\.) |^\s*\./[\w/-]*(?:check|test|verify)")
"""Code in the command itself, a file that its shell loads, or a check without an ending."""
STARTS_PYTHON = re.compile(r"python|sys\.executable|\buv run\b")


def may_have_run_unwatched(command: str, check: str, findings: Collection[str], work: Mapping[str, str | None]) -> bool:
    """`check` is the text of the command and of its scripts. `work` has the agent's files, and their text if any."""
    if not _has_blind_spot(command, check, findings, work):
        return False
    saw_python = any(finding.startswith(RAN) for finding in findings)
    for name, text in work.items():
        path = PurePosixPath(name)
        if path.suffix == ".py" or RAN + path.name in findings:
            doubtful = not saw_python and _may_run_python(path, check)
        else:
            doubtful = CODE.search(name) or (text or "").startswith("#!") or (not path.suffix and f"./{name}" in check)
        if doubtful:
            return True
    return False


def _has_blind_spot(command: str, check: str, findings: Collection[str], work: Collection[str]) -> bool:
    """Whether a program without a witness ran beside evals/, or ran code of the check's own."""
    beside_evals = runs_code_beside_evals(command)
    steps = STEP_ENDS.split(QUOTED.sub("_", command))
    steps = [step for step in steps if not (COMPARISON.fullmatch(step) or TEXT_STEP.fullmatch(step))]
    steps = [step for step in steps if beside_evals or _runs_own_code(step, work)]
    if WATCHING in findings and all(map(PYTHON_STEP.fullmatch, steps)):
        return CHECK_STARTS in findings and (beside_evals or bool(RUNNER.search(check)))
    return bool(steps)


def _runs_own_code(step: str, work: Collection[str]) -> bool:
    """A step that only builds, lints or starts the agent's program has no check in its process."""
    others = (word for word in step.split() if word.removeprefix("./") not in work)
    return bool(RUNNER.search(step) or INLINE.search(step)) or any(map(CODE.search, others))


def _may_run_python(path: PurePosixPath, check: str) -> bool:
    is_named = path.stem in re.findall(r"[\w-]+", check)
    return bool(RUNNER.search(check) or (is_named and (STARTS_PYTHON.search(check) or f"./{path}" in check)))
