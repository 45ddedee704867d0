"""Proposals from a model that is shown the files and answers with edits."""

from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.propose import mutator_small
from autoresearch.metric.propose.assignment import Assignment, Proposal, subject
from autoresearch.metric.propose.file_edits import FILE_LIMIT, FileEdit, Unusable, edited_texts, readable
from autoresearch.metric.workspace.committer import Committer
from autoresearch.metric.workspace.scope import named_in
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of

MAX_TOKENS = 16_000
SHOWN_BYTES = FILE_LIMIT
MOST_NAMES = 1500
ASKS = 2


class Idea(ReplyModel):
    hypothesis: str
    description: str
    edits: list[FileEdit]


class Reading(ReplyModel):
    paths: list[str]


class ModelProposer:
    def __init__(self, caller: Caller, model: str, committer: Committer) -> None:
        self._caller = caller
        self._model = model
        self._committer = committer
        self._workspace = committer.workspace
        self._lang = committer.workspace.experiment.lang
        self._tracked: set[str] = set()
        self._allowed: list[str] = []
        self._measuring: list[str] = []

    async def propose(self, assignment: Assignment) -> Proposal:
        workspace = self._workspace
        workspace.show(assignment.commit)
        allowed = self._allowed_files(assignment.plan.options.command or "")
        if self._caller.backend(self._model).small:
            found = await mutator_small.propose(self._caller, self._model, assignment, workspace, allowed)
            if not found:
                return Proposal(say(self._lang, "metric_no_idea"), problem="no_change")
            description, texts = found
            return self._commit(description, "", texts)
        shown = self._texts(await self._choose(assignment, allowed))
        measuring = [path for path in self._measuring if path not in shown]
        system = render("metric/propose/mutator.j2", files=shown, fixed=self._texts(measuring, SHOWN_BYTES // 10))
        prompt, refusal = assignment.text(), Proposal("")
        for _ in range(ASKS):
            request = Request("mutate", self._model, (system,), prompt, MAX_TOKENS, schema_of(Idea), cached=1)
            idea = await self._caller.ask(assignment.name, request, lambda reply: parse_json(reply, Idea))
            try:
                return self._commit(
                    assignment.repairs or idea.description, idea.hypothesis, edited_texts(self._committer, idea.edits)
                )
            except Unusable as error:
                refusal = Proposal(
                    subject(idea.description, self._lang), problem=error.reason, detail=error.explain(self._lang)
                )
                prompt += f"\n\nYour last answer ({refusal.description}) could not be applied: {error.explain('en')}"
                prompt += " Answer again."
        return refusal

    def _allowed_files(self, command: str) -> list[str]:
        """Matching every file is slow in a large repository, so the answers are kept."""
        if (tracked := self._workspace.tracked) != self._tracked:
            inside = filter(self._workspace.scope.allows, sorted(tracked))
            self._tracked, self._allowed = tracked, [path for path in inside if not self._committer.is_off_limits(path)]
            self._measuring = sorted(named_in(command, self._workspace.scope.prefix, tracked))
        return self._allowed

    async def _choose(self, assignment: Assignment, allowed: list[str]) -> list[str]:
        """All the files if they fit in a prompt. Otherwise the model picks from their names."""
        start = len(assignment.history.entries) * MOST_NAMES % len(allowed) if len(allowed) > MOST_NAMES else 0
        recent = [path for entry in assignment.history.kept[-5:] for path in entry.files if path in allowed]
        names = dict.fromkeys([*recent, *(allowed[start:] + allowed[:start])[:MOST_NAMES]])
        sizes = self._workspace.sizes(names)
        if len(allowed) <= MOST_NAMES and sum(sizes.values()) <= SHOWN_BYTES:
            return allowed
        system = render("metric/propose/reader.j2", sizes=sizes, room=SHOWN_BYTES)
        request = Request("read", self._model, (system,), assignment.text(), MAX_TOKENS // 4, schema_of(Reading))
        wanted = await self._caller.ask(assignment.name, request, lambda reply: parse_json(reply, Reading))
        return [path for path in wanted.paths if path in allowed]

    def _texts(self, paths: list[str], room: int = SHOWN_BYTES) -> dict[str, str]:
        texts = {}
        for path in paths:
            text = readable(self._workspace, path)
            if text is not None and len(text) <= room:
                texts[path] = text.replace("\r\n", "\n")
                room -= len(text)
        return texts

    def _commit(self, description: str, hypothesis: str, texts: dict[str, str | None]) -> Proposal:
        change = self._committer.write(texts, subject(description, self._lang))
        return Proposal(subject(description, self._lang), one_line(hypothesis), change)
