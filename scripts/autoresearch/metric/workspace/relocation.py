"""Making whatever names the user's checkout name the workspace instead: commands, variables, links and text files.

A virtual environment's scripts, an editable install and a build folder all hold the checkout's full path.
"""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

LARGEST_TEXT = 1_000_000


def _mention(folder: Path, children: Iterable[str] | None = None) -> re.Pattern[bytes]:
    """With `children`, the folder counts only where one of those follows it."""
    after = "" if children is None else f"(?=/(?:{'|'.join(map(re.escape, children))})(?![\\w.-]))"
    return re.compile(os.fsencode(rf"(?:(?<![\w.-])|(?<=-[IL])){re.escape(str(folder))}(?![\w.-]|[^\0-~]){after}"))


class Relocation:
    def __init__(self, checkout: Path, root: Path, tracked_at_top: list[str]) -> None:
        self._checkout = checkout
        self._root = root
        self.is_partial = root.is_relative_to(checkout) or Path.home().resolve().is_relative_to(checkout)
        """The checkout holds much more than the project, as a repository of dotfiles does."""
        self._in_commands = _mention(checkout, tracked_at_top if self.is_partial else None)
        # In a file, a path as short as /app is as likely to be part of a web address.
        is_short = len(checkout.parts) <= 2 and not self.is_partial
        self._in_files = (
            _mention(checkout, (path.name for path in checkout.iterdir())) if is_short else self._in_commands
        )
        self._of_root = _mention(root)
        # In a command, the shell would turn these into the checkout's path.
        from_home = re.escape(os.path.relpath(checkout, Path.home().resolve()))
        self._by_home = re.compile(rf"(?<![\w.-])(?:~|\$HOME|\$\{{HOME\}})/{from_home}(?![\w.-]|[^\0-~])")

    def command(self, text: str) -> str:
        text = self._by_home.sub(lambda _: str(self._checkout), text)
        return os.fsdecode(self._in_commands.sub(lambda _: os.fsencode(self._root), os.fsencode(text)))

    def content(self, content: bytes) -> bytes:
        if os.fsencode(self._checkout) not in content or b"\0" in content:
            return content
        return self._in_files.sub(lambda _: os.fsencode(self._root), content)

    def content_back(self, content: bytes) -> bytes:
        if os.fsencode(self._root) not in content or b"\0" in content:
            return content
        return self._of_root.sub(lambda _: os.fsencode(self._checkout), content)

    def apply(self, path: str, back: bool = False) -> None:
        """Rewrite a file or a link of the workspace. `back` is for one that is about to be committed."""
        file = self._root / path
        facts = file.lstat()
        if stat.S_ISLNK(facts.st_mode):
            old = str(file.readlink())
            new = os.fsdecode(self.content_back(os.fsencode(old))) if back else self._target(path, old)
            if new != old:
                file.unlink()
                file.symlink_to(new)
        elif stat.S_ISREG(facts.st_mode) and facts.st_size <= LARGEST_TEXT:
            content = file.read_bytes()
            if (changed := self.content_back(content) if back else self.content(content)) != content:
                file.unlink()
                file.write_bytes(changed)
                file.chmod(stat.S_IMODE(facts.st_mode))

    def _target(self, path: str, target: str) -> str:
        """A link leads where it would from the checkout, except that it never leads into the checkout."""
        meant = Path(os.path.normpath(Path(os.path.realpath((self._checkout / path).parent), target)))
        if meant.is_relative_to(self._checkout) and not target.startswith("/"):
            return target
        for place in (meant, Path(os.path.realpath(meant))):
            if place.is_relative_to(self._checkout):
                return (
                    self.command(str(place)) if self.is_partial else str(self._root / place.relative_to(self._checkout))
                )
        return str(meant)
