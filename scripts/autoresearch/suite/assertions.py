"""Assertions with a `type` and a `value`, as promptfoo and some evals.json files have them, as items."""

import re
from collections.abc import Callable
from typing import Any

import regex
from pydantic import ValidationError

from autoresearch.core.phrases import say
from autoresearch.core.text import language_of
from autoresearch.suite.checks import Check
from autoresearch.suite.notes import LeftOut

Values = dict[str, Any]
JUDGED = {
    "llm-rubric": None,
    "g-eval": None,
    "model-graded-closedqa": None,
    "factuality": "suite_agrees",
    "model-graded-factuality": "suite_agrees",
}
"""Types that a model judges, and the phrase, if any, that makes a statement of the value."""
PATTERNS: dict[str, Callable[[list[str]], str]] = {
    "contains": "|".join,
    "contains-any": "|".join,
    "contains-all": lambda parts: r"(?s)\A" + "".join(f"(?=.*{part})" for part in parts),
    "equals": lambda parts: rf"\A{parts[0]}\Z",
    "starts-with": lambda parts: rf"\A{parts[0]}",
}
"""For types that our rules have only without regard to case, or not in the negative: a pattern of escaped texts."""
RULES = {
    "icontains": "contains",
    "icontains-all": "contains",
    "icontains-any": "contains_any",
    "not-icontains": "not_contains",
    "not-icontains-any": "not_contains",
}
SINGLE_TEXT_RULES = {"equals": "equals", "starts-with": "starts_with"}


def as_item(kind: str, value: Any) -> Values:
    """An item's `question`, and its `check` if code can decide. Raises `LeftOut` if nothing here matches."""
    kind = kind.lower().replace("_", "-")
    texts = value if isinstance(value, list) else [value]
    has_texts = bool(texts) and all(isinstance(text, str) and text.strip() for text in texts)
    if kind in JUDGED and has_texts:
        text, phrase = "\n".join(texts), JUDGED[kind]
        return {"question": say(language_of(text), phrase, text=text) if phrase else text}
    if kind in ("is-json", "not-is-json") and not value:  # a value would be a JSON schema
        return checked(kind, {"is_json": kind == "is-json"})
    if kind == "word-count" and value:
        limits = value if isinstance(value, dict) else {"min": value, "max": value}
        rules = {f"{end}_words": limits[end] for end in ("min", "max") if end in limits}
        return checked(", ".join(f"{rule}: {limit}" for rule, limit in rules.items()), rules)
    if not has_texts:
        raise LeftOut("no_match")
    if isinstance(value, str) and kind.endswith(("-any", "-all")):
        texts = [part.strip() for part in value.split(",") if part.strip()]
    return checked(f"{kind}: {', '.join(texts)}", _rules(kind, texts))


def _rules(kind: str, texts: list[str]) -> Values:
    positive, rule = kind.removeprefix("not-"), "not_regex" if kind.startswith("not-") else "regex"
    if kind in RULES:
        return {RULES[kind]: texts}
    if len(texts) > 1 and not kind.endswith(("-any", "-all")):
        positive = {"contains": "contains-all", "not-contains": "contains-any"}.get(kind, "")
    elif kind in SINGLE_TEXT_RULES:
        return {SINGLE_TEXT_RULES[kind]: texts[0]}
    if positive == "regex":
        return {rule: python_pattern(texts[0])}
    if positive.removeprefix("i") in PATTERNS:
        pattern = PATTERNS[positive.removeprefix("i")]([regex.escape(text, literal_spaces=True) for text in texts])
        return {rule: "(?i)" * positive.startswith("i") + pattern}
    raise LeftOut("no_match")


def checked(question: str, rules: Values) -> Values:
    """An item with this check. Another tool's rule that is not valid here spoils only itself."""
    try:
        return {"question": question, "check": Check.model_validate(rules)}
    except ValidationError as error:
        problem = error.errors()[0]
        raise LeftOut("bad_rule", error=str(problem.get("ctx", {}).get("error", problem["msg"]))) from None


def python_pattern(pattern: str, flags: str = "") -> str:
    r"""A JavaScript pattern. There \b and \w are ASCII, so \bAPI\b is found in "API를"."""
    escapes = set(re.findall(r"\\(.)", pattern))
    flags = "".join(flag for flag in "ims" if flag in flags)
    flags += "a" if escapes & set("bBwWdD") and not escapes & set("pP") else ""

    def translated(found: re.Match[str]) -> str:
        if found["code"]:
            return f"\\U{int(found['code'], 16):08x}"
        return f"(?P={found['group']})" if found["group"] else r"[\s\S]" if found[0] == "[^]" else found[0]

    differences = r"\\u\{(?P<code>[0-9a-fA-F]{1,6})\}|\\k<(?P<group>\w+)>|\[\^\]|\\."
    return f"(?{flags})" * bool(flags) + re.sub(differences, translated, pattern)
