"""Fill a request into a skill's text, as Claude Code 2.1 does."""

import re
from collections.abc import Sequence

POSITION = r"(?<!\b[A-Z])(?<!\b[A-Z]{2})\$(?P<digit>\d)(?!\w|\.\d|,\d{3}(?!\d))"
"""$1, but not $1.50, $1,500, $15, $1K or US$1."""
QUOTED = r"""\"((?:\\.|[^"\\])*)"|'([^']*)'|\\( )"""
WORD = re.compile(rf"(?:{QUOTED}|[^ \t\r\n])+", re.DOTALL)
AMOUNT = re.compile(r"(?<!\\)(?<!\b[A-Z])(?<!\b[A-Z]{2})\$(\d)((?:[.,]\d+)*)(?!\w)", re.ASCII)
CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]+`", re.DOTALL | re.MULTILINE)
MONEY = re.compile(
    r"(?i)\b(cost|pric|fee|budget|charg|pay|paid|spend|cheap|dollar|refund|discount|worth)"
    r"|\$\d ?(/|each|per|a month|off)"
    r"|(under|over|only|just|than) \$\d|가격|비용|요금|예산|달러|할인|결제"
)


def _placeholders(names: Sequence[str]) -> re.Pattern[str]:
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(
        r"(?=[$\\])(?:(?P<kept>(?<!\\)(?:\\\\)+\\\$)|"
        rf"(?P<escape>(?<!\\)\\\$(?=\d|ARGUMENTS|{name}))|\$\{{CLAUDE_(?P<variable>SKILL_DIR|PROJECT_DIR|SESSION_ID)\}}"
        rf"|\$(?P<name>{name})(?![\[\w])|\$ARGUMENTS\[(?P<index>\d{{1,9}})\]|\$ARGUMENTS|{POSITION})",
        re.ASCII,
    )


def names_in(declared: object) -> list[str]:
    """The names under the frontmatter's `arguments`, which is a list or one line."""
    names = declared.split() if isinstance(declared, str) else declared if isinstance(declared, list) else []
    return [name for name in names if isinstance(name, str) and name.strip() and not name.isdigit()]


def first_argument(body: str, names: Sequence[str]) -> int | None:
    """Where the text first depends on the request."""
    if "$" not in body:
        return None
    constant = ("kept", "escape", "variable")
    return next((each.start() for each in _placeholders(names).finditer(body) if each.lastgroup not in constant), None)


def fill_in(body: str, request: str, names: Sequence[str] = (), skill_dir: str = ".", project_dir: str = ".") -> str:
    """A position that the request does not have stays as it is written. A name that it does not have becomes empty."""
    if "$" not in body:
        return body
    variables = {"SKILL_DIR": skill_dir, "PROJECT_DIR": project_dir, "SESSION_ID": "session"}
    words = [re.sub(QUOTED, r"\1\2\3", word[0], flags=re.DOTALL) for word in WORD.finditer(request)]

    def value(found: re.Match[str]) -> str:
        match found.lastgroup:
            case "kept":
                return found[0]
            case "escape":
                return "$"
            case "variable":
                return variables[found["variable"]]
            case "name":
                return "".join(words[names.index(found["name"]) :][:1])
            case "index" | "digit" as kind:
                return words[int(found[kind])] if int(found[kind]) < len(words) else found[0]
        return request

    return _placeholders(names).sub(value, body)


def garbled_prices(text: str) -> list[str]:
    """Amounts of money that can be taken for an argument. `$0 to $1` and a `$1` in code are taken to be meant so."""
    used = {int(found[1]) for found in AMOUNT.finditer(text) if not found[2]}
    prices = []
    for line in CODE.sub("", text).splitlines():
        for found in AMOUNT.finditer(line):
            stands_alone = int(found[1]) > 1 and int(found[1]) - 1 not in used
            if found[2] or stands_alone or MONEY.search(line[max(0, found.start() - 40) : found.end() + 20]):
                prices.append(found[0])
    return prices
