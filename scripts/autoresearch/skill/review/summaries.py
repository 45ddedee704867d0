"""What the terminal and the page say after a proposal was applied or rejected."""

from autoresearch.core.phrases import say
from autoresearch.core.review_events import HARMFUL
from autoresearch.core.text import one_line
from autoresearch.skill.review import facts
from autoresearch.skill.review.advice import reason_against
from autoresearch.skill.review.placing import Placement
from autoresearch.skill.review.proposals import Proposal, command_for
from autoresearch.skill.review.sentences import lacks_privacy_check


def applied(lang: str, proposal: Proposal, found: Placement) -> list[str]:
    about = {"skill": proposal.skill.name, "run": proposal.folder.name, "edits": facts.listed(found.present)}
    lines = [say(lang, "review_applied" if found.as_tested else "review_applied_some", **about)]
    lines += [say(lang, "review_misfit", edit=_named(proposal, number)) for number in found.misfits]
    if not found.as_tested:
        whole = len(found.present) == len(proposal.edits)
        lines.append(say(lang, "review_text_changed" if whole else "review_subset"))
    test = facts.confirmation(proposal.log)
    if test and test["outcome"] in HARMFUL:
        lines.append(say(lang, "review_against", reason=reason_against(lang, test)))
    elif test and test["outcome"] in ("may_read_answers", "not_read"):
        lines.append(say(lang, f"review_{test['outcome']}"))
    elif not test or test["outcome"] not in ("confirmed", "privacy_unchecked"):
        lines.append(say(lang, "review_unconfirmed"))
    if lacks_privacy_check(proposal.log) or (test and test["outcome"] == "privacy_unchecked"):
        lines.append(say(lang, "privacy_not_checked"))
    if reason := proposal.log.get("unmeasured"):
        lines.append(say(lang, "verdict_unmeasured", reason=reason))
    return [*lines, say(lang, "review_undo_hint", command=command_for("undo", proposal.skill))]


def rejected(lang: str, proposal: Proposal, numbers: list[int]) -> list[str]:
    lines = [say(lang, "review_rejected", edit=_named(proposal, number)) for number in numbers]
    left = sorted(proposal.edits.keys() - {*numbers, *proposal.rejected, *proposal.applied})
    lines.append(say(lang, "review_not_again"))
    return [*lines, f"{say(lang, 'next_waiting', edits=facts.listed(left))} {proposal.command}"] if left else lines


def _named(proposal: Proposal, number: int) -> str:
    return f"{number} ({one_line(proposal.edits[number]['mutation_description'])})"
