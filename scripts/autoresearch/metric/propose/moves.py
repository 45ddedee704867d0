"""Which kind of change to ask for next, how the search is going, and when to end it. Pure functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from autoresearch.config.options.metric_run import Scale
from autoresearch.metric.pi.history import Iteration

TREND_EVERY = 5
PLATEAU = 5
STALL = 10
HAND_BACK = 15


@dataclass(frozen=True)
class Move:
    name: str
    reason: str


@dataclass(frozen=True)
class Trend:
    advice: str
    reason: str


def without_keep(rounds: Sequence[Iteration]) -> int:
    """Rounds since the last keep. A blocked one says nothing about the search."""
    since = takewhile(lambda entry: entry.result != "keep", reversed(rounds))
    return sum(entry.result != "blocked" for entry in since)


def choose(rounds: Sequence[Iteration], scale: Scale, attended: bool) -> Move:
    """`rounds` are the iterations after the baseline."""
    dry, check = without_keep(rounds), trend(rounds)
    bigger = "switch" if scale == "params" else "escalate"
    if dry >= PLATEAU:
        return Move(bigger, f"{dry} rounds without a keep")
    if check and check.advice == "change" and not attended:
        return Move(bigger, check.reason)
    tried = [entry for entry in rounds if entry.result != "blocked"]
    if not tried:
        return Move("switch", "nothing has been tried yet")
    last = tried[-1]
    if last.result == "keep":
        if last.reason == "simpler":
            return Move("simplify", "the last change removed code at no loss")
        return Move("follow", "the last change was a gain")
    if last.reason == "worse":
        if last.move in ("follow", "reverse"):
            return Move("switch", "this lever has now been tried both ways")
        return Move("reverse", "the last change was a loss")
    if [entry.reason for entry in tried[-2:]] == ["no_gain"] * 2 and last.move != "simplify" and scale != "params":
        return Move("simplify", "two changes running made no difference")
    return Move("switch", "the last change made no difference" if last.reason == "no_gain" else "the last one failed")


def trend(rounds: Sequence[Iteration]) -> Trend | None:
    """Advice after every fifth round."""
    if not rounds or len(rounds) % TREND_EVERY:
        return None
    dry = without_keep(rounds)
    if dry >= PLATEAU:
        return Trend("stop" if dry >= STALL else "change", f"{dry} rounds without a keep")
    recent = [entry.gain or 0 for entry in rounds[-TREND_EVERY:] if entry.result == "keep"]
    leap = max((entry.gain or 0 for entry in rounds[:-TREND_EVERY] if entry.result == "keep"), default=0)
    if sum(recent) < leap / 10:
        return Trend("change", f"the last {TREND_EVERY} rounds gained less than a tenth of the biggest leap")
    return Trend("continue", f"{len(recent)} of the last {TREND_EVERY} rounds were kept")


def stop_reason(rounds: Sequence[Iteration], first: int, limit: int, scale: Scale, attended: bool) -> str | None:
    """A stall counts from iteration `first`, where this run began, so that a stalled experiment can be taken up."""
    dry = without_keep(rounds[first - 1 :])
    if attended and dry >= STALL:
        return "stalled"
    if dry >= (STALL if scale == "params" else HAND_BACK):
        return "handed_back"
    return "max_iterations" if limit and sum(entry.result != "blocked" for entry in rounds) >= limit else None


def has_less_code(diff: str) -> bool:
    """Fewer lines and fewer characters. Blank lines and comments are not code, so dropping them wins nothing."""
    sides: dict[str, list[str]] = {"+": [], "-": []}
    for line in diff.split("\n"):
        text = line[1:].strip()
        if line[:1] in sides and text and not line.startswith(("+++ ", "--- ")) and not _is_comment(text):
            sides[line[0]].append(text)
    return len(sides["+"]) < len(sides["-"]) and len("".join(sides["+"])) < len("".join(sides["-"]))


def _is_comment(text: str) -> bool:
    return text.startswith(("#", "//", "/*", "* ", "*/", "-- ", '"""', "<!--"))
