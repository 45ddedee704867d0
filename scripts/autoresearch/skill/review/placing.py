"""Work out what applying some or all of a proposal's edits would write, on the files as they are now."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autoresearch.core import patches
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.patches import Patch, Refused
from autoresearch.core.review_events import HARMFUL
from autoresearch.core.text import plain
from autoresearch.skill import description
from autoresearch.skill.review.changes import Change, Changes, live_text
from autoresearch.skill.review.proposals import PROPOSAL, Proposal
from autoresearch.skill_loader import MAIN, Skill

Standing = Literal["none", "applied", "rejected", "no_longer_fits", "harmful", "unconfirmed", "confirmed"]


@dataclass(frozen=True)
class Placement:
    changes: Changes
    """Of the files that would be written."""
    placed: list[int]
    """The rounds asked for whose edits the files would have, those that they have already included."""
    present: list[int]
    """All the rounds whose edits the files would have."""
    misfits: list[int]
    """The rounds asked for whose passage has changed."""
    as_tested: bool
    """The files would read as the proposal does."""


def placement(proposal: Proposal, only: list[int] | None = None) -> Placement:
    """Of these edits, or of all that have not been rejected."""
    wanted = set(only) if only is not None else proposal.edits.keys() - set(proposal.rejected)
    changes, present, as_tested = {}, set(), True
    for name, proposed in proposal.texts.items():
        text = live = live_text(proposal.skill, name)
        if live is not None:
            text, edits = _with_edits(proposal, name, live, wanted)
            changes |= {name: Change(live, text)} if text != live else {}
            present |= edits
        as_tested &= text == proposed.after
    return Placement(changes, sorted(wanted & present), sorted(present), sorted(wanted - present), as_tested)


def standing(run_folder: Path) -> Standing:
    """Where a run's proposal stands now. Only one that is `confirmed` or `unconfirmed` is worth offering."""
    proposal = Proposal(Skill(run_folder.parents[2], "", ""), run_folder)
    if not proposal.log.get("proposal") or not (run_folder / PROPOSAL).exists():
        return "none"
    if proposal.log.get("dismissed"):
        return "rejected"
    if proposal.writes:
        return "applied"
    try:
        found = placement(proposal)
    except AutoresearchError:
        return "no_longer_fits"
    if not found.changes:
        return "no_longer_fits" if found.misfits else "applied"
    outcome = (proposal.log["confirmation"] or {}).get("outcome")
    if outcome in HARMFUL:
        return "harmful"
    return "confirmed" if outcome == "confirmed" and not (found.misfits or proposal.rejected) else "unconfirmed"


def _edits_of(proposal: Proposal, name: str) -> dict[int, Json]:
    parts = (MAIN, description.FILE) if name == MAIN else (name,)
    return {number: edit for number, edit in proposal.edits.items() if edit["file"] in parts}


def _with_edits(proposal: Proposal, name: str, live: str, wanted: set[int]) -> tuple[str, set[int]]:
    """A file's text with those of the wanted edits that fit, and the rounds whose edits it then has."""
    edits, (before, after) = _edits_of(proposal, name), proposal.texts[name]
    before = before or ""
    # The simple search makes each edit on the result of the last. The pooled one makes them all on the original.
    in_turn = proposal.log["options"].get("strategy") != "pooled"

    def build(text: str, numbers: Iterable[int]) -> tuple[str, set[int]]:
        chosen = [edits[number] for number in sorted(edits.keys() & set(numbers))]
        if text == before and len(chosen) == len(edits):
            return after, set(edits)
        placed = set()
        for edit in (edit for edit in chosen if edit["file"] == description.FILE):
            with suppress(Refused):
                text = _with_description_edit(text, before, edit)
                placed.add(edit["round_num"])
        others = [edit for edit in chosen if edit["file"] == name]
        for batch in [[edit] for edit in others] if in_turn else [others]:
            text, fitting = _with_text_edits(name, text, before, batch)
            placed |= fitting
        return text, placed

    # A file that has only edits of this proposal is built anew, so that the order of applying does not matter.
    for present in ([], edits, proposal.applied):
        if live == (build(before, present)[0] if present else before):
            return build(before, {*present, *wanted})
    there = {number for number, edit in edits.items() if _is_in(edit, live, before)}
    if in_turn and there & set(proposal.applied):  # a later edit may have rewritten an earlier one
        there |= edits.keys() & set(proposal.applied)
    text, placed = build(live, wanted - there)
    return text, there | placed


def _with_description_edit(text: str, tested: str, edit: Json) -> str:
    """`text` is a whole file, and `tested` is that file as the run found it. Raises `Refused`."""
    if not _same_words(edit["old_text"], *(_part_of(description.FILE, each) for each in (text, tested))):
        raise Refused("no_match")
    skill = Skill.of(Path(), text)
    return description.edited(skill.head, edit["old_text"], edit["new_text"]) + skill.body


def _with_text_edits(name: str, text: str, tested: str, edits: list[Json]) -> tuple[str, set[int]]:
    """The file with those of the edits that fit, and their rounds."""
    now, then = _part_of(name, text), _part_of(name, tested)
    found: dict[int, Patch] = {}
    for edit in edits:
        old = edit["old_text"] if edit["old_text"].strip() else ""
        with suppress(Refused):
            patch = patches.locate(name, now, old, edit["new_text"])
            if _same_words(old, now, then) and not any(patch.overlaps(other) for other in found.values()):
                found[edit["round_num"]] = patch
    head = text.removesuffix(now)
    result = head + patches.apply(now, found.values())
    if name == MAIN and Skill.of(Path(), result).head != head:
        return text, set()
    return result, set(found)


def _part_of(file: str, text: str) -> str:
    """What a round with this `file` edits."""
    skill = Skill.of(Path(), text)
    return skill.body if file == MAIN else description.read(skill.head) if file == description.FILE else text


def _same_words(passage: str, now: str, then: str) -> bool:
    """False if a word that the passage starts or ends in has changed: "at most 10" is also found in "at most 100"."""
    whole = re.compile(
        r"(?<!\w)\w*" * passage[:1].isalnum() + re.escape(plain(passage)) + r"\w*" * passage[-1:].isalnum()
    )
    was, is_now = (whole.search(plain(text)) for text in (then, now))
    return not (was and is_now) or was[0] == is_now[0]


def _is_in(edit: Json, live: str, tested: str) -> bool:
    """Whether a file that has been edited by hand has this edit already."""
    old, new = (plain(edit[field]).strip() for field in ("old_text", "new_text"))
    now, then = (plain(_part_of(edit["file"], text)) for text in (live, tested))
    if new in old:  # it only takes text out
        return old in then and old not in now and new in now
    added = new.removeprefix(old).strip() if new.startswith(old) else new.removesuffix(old).strip()
    return now.count(added) > then.count(added) and (old in new or old not in now)
