"""What measuring a skill is likely to cost. It goes by SKILL.md alone, so that a large library starts at once."""

from collections.abc import Sequence
from math import ceil

from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.library import allocation
from autoresearch.library.subject import DRAFTED_INPUTS, Subject
from autoresearch.models.backend import Usage
from autoresearch.models.caller import Caller
from autoresearch.skill.drafter import NO_TESTS, USUAL
from autoresearch.skill.execute.needs import outside_needs, tool_needs
from autoresearch.skill_loader import Version
from autoresearch.suite import CHECKLIST, INPUTS

OUTPUT_TOKENS, INPUT_TOKENS, PROMPT_TOKENS = 1000, 60, 500
VERDICTS_TOKENS = 250
DRAFT_TOKENS = {CHECKLIST: 60 * USUAL.items, INPUTS: INPUT_TOKENS * DRAFTED_INPUTS}
AGENT_TURNS, TURN_TOKENS = 5, 1500
"""An agent's usual turns, and what each adds to its prompt."""
MOST_READ = 50
"""Telling from its words what a skill needs is slow. Of more skills than this, an even sample stands for all."""


class Pricing:
    def __init__(self, options: LibraryOptions, caller: Caller) -> None:
        self._options = options
        self.output_tokens = min(OUTPUT_TOKENS, options.max_output_tokens)
        runs, judges = caller.price(options.model_execute, "execute"), caller.price(options.model_judge, "judge")
        self._rates = {kind: runs.of(Usage(**{kind: 1})) for kind in vars(Usage())}
        judged = Usage(PROMPT_TOKENS + INPUT_TOKENS + self.output_tokens, VERDICTS_TOKENS)
        self._sample = runs.of(Usage(INPUT_TOKENS, self.output_tokens)) + judges.of(judged)

    def likely_cost(self, subjects: Sequence[Subject]) -> float:
        sample = subjects[:: ceil(len(subjects) / MOST_READ) or 1]
        return sum(self._of(subject) * len(subjects) / len(sample) for subject in sample)

    def _of(self, subject: Subject) -> float:
        text, rates = Version(subject.skill), self._rates
        if any(outside_needs(text, self._options.allow_network)):
            return 0.0
        executor, body = self._options.executor, len(subject.skill.body.encode()) // 4
        turns = AGENT_TURNS if executor == "agent" or (executor == "auto" and any(tool_needs(text, NO_TESTS))) else 1
        # Half of the outputs are made without the skill.
        prompts = (turns - 1) * TURN_TOKENS * rates["cache_write"] + turns * body / 2 * rates["cache_read"]
        drafts = sum(
            (PROMPT_TOKENS + body) * rates["input"] + DRAFT_TOKENS[name] * rates["output"]
            for name in subject.likely_drafts
        )
        stored = subject.earlier.inputs + subject.earlier.pairs if subject.earlier else 0
        return (
            max(0, allocation.LIKELY_OUTPUTS - stored) * (self._sample + prompts) + body * rates["cache_write"] + drafts
        )
