"""The parts of a long text that bear on a failure."""

import re
from collections import Counter
from itertools import groupby

from autoresearch.core.text import clip
from autoresearch.skill_executor import Output

PIECE = re.compile(r"(?:[^\n]{1,600}\n*|\n+)")
STEP_CHARACTERS = 1500


def excerpt(text: str, about: str, length: int) -> str:
    """A text that fits, whole. Of a longer one: its start, its end, and lines that share rare words with `about`."""
    if len(text) <= length:
        return text
    pieces = PIECE.findall(text)
    shared = [_words(piece) & _words(about) for piece in pieces]
    counts = Counter(word for words in shared for word in words)
    bearing = [sum(1 / counts[word] for word in words) for words in shared]

    def worth(number: int) -> float:
        nearby = max(bearing[max(0, number - 1) : number + 2])
        return bearing[number] + nearby / 2 + 1 / (1 + min(number, len(pieces) - 1 - number))

    chosen = set()
    for number in sorted(range(len(pieces)), key=worth, reverse=True):
        if (length := length - len(pieces[number])) < 0:
            break
        chosen.add(number)
    runs = groupby(range(len(pieces)), chosen.__contains__)
    return "".join("".join(pieces[n] for n in numbers) if shown else "\n[…]\n" for shown, numbers in runs)


def told(output: Output) -> str:
    """What happened in a run, as one text. A step that went wrong is marked FAILED."""
    steps = [
        f"[{'FAILED ' * step.failed}{step.tool or step.kind}] {clip(str(step.arguments or ''), STEP_CHARACTERS)}\n"
        + clip(step.text, STEP_CHARACTERS)
        for step in output.transcript
    ]
    files = output.changed_files()
    ending = [f"[refused: {output.refusal}]"] * bool(output.refusal) + ["[cut off]"] * output.cut_off
    return "\n".join([*steps, *files, *["[answer]"] * bool(steps or files), output.answer, *ending])


def _words(text: str) -> set[str]:
    """Cut short in place of stemming: to five letters, or two syllables of Korean."""
    return {word[: 5 if word.isascii() else 2] for word in re.findall(r"\w+", text.casefold())}
