"""A model's edits to files: which files it may see, and what they become."""

import os
import posixpath
from collections.abc import Iterable

from autoresearch.core.patches import Refused, apply, locate
from autoresearch.core.phrases import say
from autoresearch.metric.workspace.committer import Committer
from autoresearch.metric.workspace.worktree import Workspace
from autoresearch.models.replies import ReplyModel

FILE_LIMIT = 200_000


class FileEdit(ReplyModel):
    path: str
    old_text: str
    new_text: str


class Unusable(Exception):
    """Edits that cannot be made."""

    def __init__(self, key: str, path: str, reason: str = "bad_edit", quoted: str = "") -> None:
        super().__init__(key)
        self.reason = reason
        self._values = {"path": path, "quoted": quoted}

    def explain(self, lang: str) -> str:
        return say(lang, self.args[0], **self._values)


def readable(workspace: Workspace, path: str) -> str | None:
    """The text of an ordinary UTF-8 file of moderate size."""
    file = workspace.root / path
    if file.resolve() != file or not file.is_file() or file.stat().st_size > FILE_LIMIT:
        return None
    try:
        text = file.read_bytes().decode()
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def edited_texts(committer: Committer, edits: Iterable[FileEdit]) -> dict[str, str | None]:
    """Each file's new text, or None for one that is deleted. Nothing is written."""
    workspace, tracked = committer.workspace, committer.workspace.tracked
    texts: dict[str, str | None] = {}
    for edit in edits:
        path = posixpath.normpath(edit.path)
        file = workspace.root / path
        if "\0" in path or path.startswith(("/", "../")) or not workspace.scope.allows(path) or file.resolve() != file:
            reason = "protected" if workspace.scope.protects(path) else "out_of_scope"
            raise Unusable("metric_edit_not_allowed", path, reason)
        if committer.is_off_limits(path):
            raise Unusable("metric_edit_off_limits", path, "out_of_scope")
        if path not in texts and os.path.lexists(file):
            texts[path] = readable(workspace, path) if path in tracked else None
            if texts[path] is None:
                raise Unusable("metric_edit_not_text", path)
        elif any(os.path.lexists(folder) and not folder.is_dir() for folder in file.parents):
            raise Unusable("metric_edit_under_file", path)
        texts[path] = _apply(texts.get(path), edit)
    return {path: text for path, text in texts.items() if text is not None or path in tracked}


def _apply(text: str | None, edit: FileEdit) -> str | None:
    if not edit.old_text:
        if text and edit.new_text:
            raise Unusable("metric_edit_exists", edit.path)
        return edit.new_text or None
    try:
        return apply(text or "", [locate(edit.path, text or "", edit.old_text, edit.new_text)])
    except Refused:
        raise Unusable("metric_edit_not_once", edit.path, quoted=edit.old_text[:200]) from None
