"""The folder of a finished run that proposes given edits, made without running anything."""

import time

from autoresearch.core.events import Finished, SearchEnded, Started
from autoresearch.core.files import new_run_id
from autoresearch.core.journal import FORMAT_VERSION, Journal
from autoresearch.core.skill_events import Confirmation, SkillPlanned, SkillResult, SkillRound
from autoresearch.mutator import Edit
from autoresearch.skill import applying, description
from autoresearch.skill.edits import edited, place
from autoresearch.skill_loader import Version, load_skill


def propose(folder, edits, strategy="pooled", outcome="confirmed"):
    """Each edit is its old text, its new text and perhaps its file."""
    time.sleep(0.002)  # ids tell time to the millisecond
    run = folder / "evals/runs" / new_run_id()
    run.mkdir(parents=True)
    journal = Journal(run, lambda: 0)
    about = {"kind": "skill", "run_id": run.name, "name": folder.name, "lang": "en", "options": {"strategy": strategy}}
    journal.start(Started(format_version=FORMAT_VERSION, **about), SkillPlanned(size_limit=9999, earlier_attempts=0))
    before = after = Version.of(load_skill(str(folder)))
    for number, (old, new, *file) in enumerate(edits, 1):
        edit = {"target_item": "a", "mutation_type": "b", "old_text": old, "new_text": new}
        edit["file"] = file[0] if file else "SKILL.md"
        if file == [description.FILE]:
            after = Version(after.skill._replace(head=description.edited(after.skill.head, old, new)), after.files)
        else:
            after = edited(after, [place(after, Edit(description="", **edit))])
        scores = dict.fromkeys(("score_before", "score_after", "mean_score", "input_tokens", "output_tokens"), 0)
        rest = {"estimated": False, "effect": None, "items": [], "inputs": [], "decision": "kept", "reason": "no_lower"}
        journal.emit(SkillRound(round_num=number, mutation_description=f"Edit {number}", **edit, **scores, **rest))
    journal.emit(SearchEnded(stop_reason="rounds"))
    journal.emit(Confirmation(confirmation={"outcome": outcome, "pairs": 0}))
    path, diff = applying.save_proposal(run, before, after), applying.version_diff(before, after)
    result = {"outcome": "proposed", "applied": False, "proposal": str(path), "diff": diff, "summary": {}}
    journal.emit(SkillResult(next_command=f"autoresearch apply {folder}", **result))
    journal.emit(Finished(cost={}))
    return run
