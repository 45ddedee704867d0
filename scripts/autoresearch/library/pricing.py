"""What measuring a skill is likely to cost, before any call."""

from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.library import allocation
from autoresearch.library.subject import DRAFTED_INPUTS, Subject
from autoresearch.models.backend import Usage
from autoresearch.models.caller import Caller
from autoresearch.skill.drafter import NO_TESTS, USUAL
from autoresearch.skill.execute.choice import executor_for
from autoresearch.suite import CHECKLIST, INPUTS

OUTPUT_TOKENS, INPUT_TOKENS, VERDICT_TOKENS, PROMPT_TOKENS = 1000, 60, 30, 500
DRAFT_TOKENS = {CHECKLIST: 60 * USUAL.items, INPUTS: INPUT_TOKENS * DRAFTED_INPUTS}
AGENT_TURNS, TURN_TOKENS = 5, 1500
"""An agent's usual turns, and what each adds to its prompt."""


def output_tokens(options: LibraryOptions) -> int:
    return min(OUTPUT_TOKENS, options.max_output_tokens)


def likely_cost(subject: Subject, options: LibraryOptions, caller: Caller) -> float:
    if subject.settled:
        return 0.0
    runs, judges = caller.price(options.model_execute), caller.price(options.model_judge)
    body, output = len(subject.skill.body.encode()) // 4, output_tokens(options)
    suite = NO_TESTS if subject.unwritten else subject.suite
    inputs = suite.inputs[: allocation.FIRST_INPUTS]
    text = max((len(entry.text.encode()) // 4 for entry in inputs), default=INPUT_TOKENS)
    judged = max((sum(not item.check for item in suite.items_of(entry)) for entry in inputs), default=USUAL.items)
    turns = AGENT_TURNS if executor_for(subject.version, suite, options, caller).acts else 1

    each = runs.of(Usage(text, output, cache_write=(turns - 1) * TURN_TOKENS, cache_read=turns * body // 2))
    each += judges.of(Usage(PROMPT_TOKENS + text + output, VERDICT_TOKENS * judged)) if judged else 0
    outputs = min(allocation.LIKELY_OUTPUTS, 2 * (len(suite.inputs) or DRAFTED_INPUTS))
    drafts = sum(runs.of(Usage(PROMPT_TOKENS + body, DRAFT_TOKENS[name])) for name in subject.unwritten)
    return outputs * each + runs.of(Usage(cache_write=body)) + drafts
