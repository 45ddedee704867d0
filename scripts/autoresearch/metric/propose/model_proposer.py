"""Proposals from a model that is shown the files and answers with edits."""

from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.propose import mutator_small
from autoresearch.metric.propose.assignment import Assignment, Proposal, subject
from autoresearch.metric.propose.file_edits import FILE_LIMIT, FileEdit, Unusable, edited_texts, readable
from autoresearch.metric.workspace.scope import named_in
from autoresearch.metric.workspace.worktree import Workspace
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
    def __init__(self, caller: Caller, model: str, workspace: Workspace) -> None:
        self._caller = caller
        self._model = model
        self._workspace = workspace
        self._tracked: list[str] = []
        self._allowed: list[str] = []

    async def propose(self, assignment: Assignment) -> Proposal:
        workspace = self._workspace
        tracked, allowed = self._files()
        if self._caller.backend(self._model).small:
            found = await mutator_small.propose(self._caller, self._model, assignment, workspace, allowed)
            if not found:
                return Proposal("no new idea", problem="no_change")
            description, texts = found
            return self._commit(description, "", texts)
        shown = self._texts(await self._choose(assignment, allowed))
        measuring = sorted(
            named_in(assignment.plan.options.command or "", workspace.scope.prefix, tracked) - set(shown)
        )
        system = render("metric/propose/mutator.j2", files=shown, fixed=self._texts(measuring, SHOWN_BYTES // 10))
        prompt, refusal = assignment.text(), Proposal("")
        for _ in range(ASKS):
            request = Request("mutate", self._model, (system,), prompt, MAX_TOKENS, schema_of(Idea), cached=1)
            idea = await self._caller.ask(assignment.name, request, lambda reply: parse_json(reply, Idea))
            try:
                return self._commit(idea.description, idea.hypothesis, edited_texts(workspace, idea.edits, {*tracked}))
            except Unusable as error:
                refusal = Proposal(subject(idea.description), problem=error.reason, detail=str(error))
                prompt += f"\n\nYour last answer ({refusal.description}) could not be applied: {error} Answer again."
        return refusal

    def _files(self) -> tuple[list[str], list[str]]:
        """Matching every file against the scope is slow in a large repository, so the answer is kept."""
        tracked = self._workspace.files()
        if tracked != self._tracked:
            self._tracked, self._allowed = tracked, list(filter(self._workspace.scope.allows, tracked))
        return tracked, self._allowed

    async def _choose(self, assignment: Assignment, allowed: list[str]) -> list[str]:
        """All the files if they fit in a prompt. Otherwise the model picks from their names."""
        start = len(assignment.history.entries) * MOST_NAMES % len(allowed) if len(allowed) > MOST_NAMES else 0
        recent = [path for entry in assignment.history.kept[-5:] for path in entry.files if path in allowed]
        names = dict.fromkeys([*recent, *(allowed[start:] + allowed[:start])[:MOST_NAMES]])
        sizes = {path: file.stat().st_size for path in names if (file := self._workspace.root / path).is_file()}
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
        change = self._workspace.write(texts, subject(description))
        if change is None:
            return Proposal(subject(description), problem="edited_meanwhile")
        return Proposal(subject(description), one_line(hypothesis), change)
