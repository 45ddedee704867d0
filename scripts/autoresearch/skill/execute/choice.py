"""Which executor runs a skill, and what the user should know of that before anything is spent."""

import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.arguments import garbled_prices
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line
from autoresearch.models.backends.claude_code import ClaudeCodeBackend
from autoresearch.models.caller import Caller
from autoresearch.skill.execute.agent_executor import AgentExecutor
from autoresearch.skill.execute.confinement import Confinement, View
from autoresearch.skill.execute.needs import Need, lacks_tool, outside_needs, suite_needs, tool_needs, withheld_needs
from autoresearch.skill.execute.sandbox import try_out
from autoresearch.skill.execute.toolbox import tool_names
from autoresearch.skill_executor import ChatExecutor, Executor, appends_files, named_texts
from autoresearch.skill_loader import Version
from autoresearch.suite.notes import MOST_NAMED
from autoresearch.suite.suite import Suite


def executor_for(original: Version, suite: Suite, options: SkillOptions, caller: Caller) -> Executor:
    if not _takes_agent(original, suite, options, caller):
        return ChatExecutor(original, options, caller)
    sandbox = _sandbox(original, suite, options)
    if isinstance(sandbox, str):
        tools = tool_names(False, caller.backend(options.model_execute).small)
        for entry in suite.inputs:
            if entry.setup or all(lacks_tool(item, tools) or not item.weight for item in suite.items_of(entry)):
                raise AutoresearchError(f"The input '{entry.id}' needs commands. {_no_sandbox('en', sandbox)}")
    return AgentExecutor(original, suite, options, caller, None if isinstance(sandbox, str) else sandbox)


def notes_on(version: Version, suite: Suite, options: SkillOptions, lang: str, caller: Caller) -> list[str]:
    notes = list(_on_executor(version, suite, options, lang, caller))
    if needs := _outside(version, options, lang):
        notes.append(say(lang, "agent_unmeasurable", needs=needs))
    if prices := garbled_prices(version.skill.body):
        notes.append(say(lang, "agent_prices", prices=", ".join(list(dict.fromkeys(prices))[:5])))
    return notes


def unmeasurable(version: Version, options: SkillOptions) -> str | None:
    """Why a run would not show what this skill does, if so."""
    lang = options.lang or "en"
    if needs := _outside(version, options, lang):
        return needs
    no_tests = Suite(items=[], inputs=[])
    need = next((need for need in tool_needs(version, no_tests) if need.kind in ("script", "command")), None)
    if need and options.executor != "chat" and isinstance(problem := _sandbox(version, no_tests, options), str):
        return f"{_in_words(lang, need)}. {_no_sandbox(lang, problem).rstrip('.')}"
    return None


def _takes_agent(version: Version, suite: Suite, options: SkillOptions, caller: Caller) -> bool:
    must = next(suite_needs(suite), None)
    if options.executor == "chat" and must:
        raise AutoresearchError(f"--executor chat cannot be used: {_in_words('en', must)}. Leave that option out.")
    if options.executor == "chat" or (options.executor == "auto" and not any(tool_needs(version, suite))):
        return False
    model = options.model_execute
    backend = caller.backend(model)
    has_tools = backend.has_tools or isinstance(backend, ClaudeCodeBackend)
    if not has_tools and (must or options.executor == "agent"):
        why = f", and {_in_words('en', must)}" if must else ", so it cannot be an agent"
        raise AutoresearchError(f"{model} cannot call tools{why}. Choose another --model-execute.")
    return has_tools


def _on_executor(version: Version, suite: Suite, options: SkillOptions, lang: str, caller: Caller) -> Iterator[str]:
    need = next(tool_needs(version, suite), None)
    why = _in_words(lang, need) if need else "--executor agent"
    if _takes_agent(version, suite, options, caller):
        sandbox = _sandbox(version, suite, options)
        yield say(lang, "agent_chosen", why=why, turns=options.max_turns)
        if isinstance(sandbox, str):
            yield say(lang, "agent_files_only") + " " + _no_sandbox(lang, sandbox)
        elif options.allow_network:
            yield say(lang, "agent_network_on")
        tools = tool_names(not isinstance(sandbox, str), caller.backend(options.model_execute).small)
        if left_out := dict.fromkeys(item.id for item in suite.all_items if lacks_tool(item, tools)):
            yield say(lang, "agent_checks_left_out", items=", ".join(left_out), tools=", ".join(tools))
        return
    if need:
        yield say(lang, "agent_chat_by_choice" if options.executor == "chat" else "agent_chat_no_tools", why=why)
    else:
        yield say(lang, "agent_chat")
    if appends_files(caller.backend(options.model_execute)) and (too_many := named_texts(version)[1]):
        yield say(lang, "agent_files_not_sent", names=", ".join(too_many[:10]), count=len(too_many))


def _sandbox(version: Version, suite: Suite, options: SkillOptions) -> Confinement | str:
    """The skill's real folder has its tests and the runs' records, so it is hidden like them."""
    folder = version.skill.folder
    tests = chain(suite.sources, filter(None, (options.checklist, options.test_inputs_file)))
    view = View(tuple(options.mount), (folder, *sorted(set(tests))), options.allow_network)
    view.check()
    return _tried_out(view, os.environ.get("PATH"))


@lru_cache
def _tried_out(view: View, search_path: str | None) -> Confinement | str:
    return try_out(view)


def _no_sandbox(lang: str, problem: str) -> str:
    remedy = "macos" if sys.platform == "darwin" else "missing" if "not installed" in problem else "refused"
    return say(lang, "agent_no_sandbox", problem=problem) + " " + say(lang, f"agent_sandbox_{remedy}")


def _outside(version: Version, options: SkillOptions, lang: str) -> str:
    needs = {need.kind: need for need in outside_needs(version, options.allow_network)}
    needs_tools = any(tool_needs(version, Suite(items=[], inputs=[])))
    acts = options.executor == "agent" or (options.executor == "auto" and needs_tools)
    if acts and (files := withheld_needs(version)):
        needs["withheld"] = Need("withheld", one_line(", ".join(files[:MOST_NAMED])))
    return "; ".join(_in_words(lang, need) for need in needs.values())


def _in_words(lang: str, need: Need) -> str:
    return say(lang, f"agent_need_{need.kind}", sign=need.sign)
