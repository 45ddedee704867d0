"""The tests of a promptfoo config. None of its code is run, and its templates only have their variables filled in."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.suite import assertions, criteria, yaml_file
from autoresearch.suite.assertions import Values
from autoresearch.suite.attachments import Fixtures
from autoresearch.suite.cases import TEXT_KEYS, Case, mapping
from autoresearch.suite.formats import json_file
from autoresearch.suite.notes import LeftOut, Note, note

FILE = "file://"
VARIABLE = re.compile(r"\{\{-?\s*([\w-]+)\s*-?\}\}")
REQUEST_VARIABLES = (*TEXT_KEYS, "request", "user_input", "user_message", "user_prompt", "user_request")
SKILL_VARIABLES = ("skill", "skill_name", "skill_path")
CODE = re.compile(r"\.(?:[cm]?[jt]s|py|rb|sh)(?::\w+)?$")
RUN_SETTINGS = ("providers", "targets", "outputPath", "evaluateOptions", "commandLineOptions", "sharing", "env")
"""Our own options take their place."""
MAX_COMBINATIONS = 100


def is_config(values: Any) -> bool:
    return (
        isinstance(values, dict)
        and "tests" in values
        and "inputs" not in values
        and (
            bool({"prompts", "providers", "defaultTest"} & values.keys())
            or any({"vars", "assert"} & mapping(test).keys() for test in criteria.listed(values["tests"]))
        )
    )


class Config:
    def __init__(self, path: Path, values: Values, fixtures: Fixtures) -> None:
        self._folder, self._values, self._fixtures = path.parent, values, fixtures
        self.remarks = criteria.unread(values, ("tests", "prompts", "defaultTest", *RUN_SETTINGS), "passed_over")
        self._default = next((test for test, _ in self._tests(values.get("defaultTest"))), {})
        self._template = self._read_template()

    def cases(self) -> Iterator[Case]:
        number = 0
        for test, file in self._tests(self._values.get("tests")):
            given = mapping(self._default.get("vars")) | mapping(test.get("vars"))
            choices = [value if isinstance(value, list) and value else [value] for value in given.values()]
            for chosen in itertools.islice(itertools.product(*choices), MAX_COMBINATIONS):
                number += 1
                yield self._case(number, test, dict(zip(given, chosen, strict=True)), file)

    def _tests(self, given: Any, file: str = "") -> Iterator[tuple[Values, str]]:
        """Each test, with the file that the config takes it from."""
        for entry in criteria.listed(given):
            if isinstance(entry, dict) and "path" not in entry:
                yield entry, file
                continue
            name = str(mapping(entry).get("path", entry)).removeprefix(FILE)
            try:
                if file or not name.endswith((".yaml", ".yml", ".json", ".jsonl")):
                    raise LeftOut("tests_file_nested" if file else "tests_file_format")
                for each in self._matching(name):
                    yield from self._tests(self._load(each), each)
            except LeftOut as left_out:
                self.remarks.append(note("not_scored", name=name, why=left_out.why))

    def _matching(self, name: str) -> list[str]:
        with suppress(ValueError, NotImplementedError):
            if found := sorted(self._folder.glob(name)):
                return [str(path.relative_to(self._folder)) for path in found]
        return [name]

    def _load(self, name: str) -> Any:
        path = self._fixtures.find(name, self._folder)
        text = self._fixtures.text(path)
        if path.suffix == ".jsonl":
            return list(json_file.read_lines(path, len(text)).values())
        return json_file.read(path) if path.suffix == ".json" else yaml_file.parse(path, text, {})

    def _read_template(self) -> str | None:
        """The user's turn of the first prompt. None if that is code, the skill itself, or more than variables."""
        given = self._values.get("prompts")
        prompts = list(given) if isinstance(given, list | dict) else [given]
        self.remarks += [note("first_prompt")] * (len(prompts) > 1)
        first = prompts[0] if prompts else None
        with suppress(LeftOut):
            text = self._text(first.get("raw") or first.get("id") if isinstance(first, dict) else first or "")
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                turns = [turn["content"] for turn in json.loads(text) if turn["role"] == "user"]
                text = turns[0] if len(turns) == 1 and isinstance(turns[0], str) else ""
            if VARIABLE.search(text) and not re.search(r"\{[{%]", VARIABLE.sub("", text)):
                return text
        self.remarks += [note("passed_over", keys="'prompts'")] * bool(first)
        return None

    def _text(self, value: Any) -> str:
        """A value, or the file that it names. The skill's own text is given to the model anyway."""
        if not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        if not value.startswith(FILE):
            return value
        if CODE.search(value):
            raise LeftOut("no_match")
        if value.endswith("SKILL.md"):
            return ""
        return self._fixtures.text(self._fixtures.find(value.removeprefix(FILE), self._folder))

    def _filled(self, template: str, variables: Values) -> str:
        return VARIABLE.sub(lambda found: self._text(variables.get(found[1], "")), template)

    def _case(self, number: int, test: Values, variables: Values, file: str) -> Case:
        name = f"test-{number}"
        case = Case(number, {"id": name})
        case.remarks += criteria.unread(test, ("vars", "assert", "options", "threshold", "provider"), "passed_over")
        shared = [] if mapping(test.get("options")).get("disableDefaultAsserts") else self._default.get("assert")
        written = list(_flat(criteria.listed(shared) + criteria.listed(test.get("assert"))))
        for each in written:
            if each.get("type") in ("skill-used", "not-skill-used"):
                case.expects_skill(str(each.get("value")), chosen=each["type"] == "skill-used")
        named = mapping(test.get("metadata")) | variables
        case.owners += [str(value) for key, value in named.items() if _names_skill(key, value)] + [file]
        transformed = any("transform" in mapping(each.get("options")) for each in (self._default, test))
        items = [item for each in written if (item := self._item(each, variables, transformed, case.remarks))]
        case.values["items"] = criteria.numbered(items, name)
        try:
            case.values["text"] = self._request(variables)
        except LeftOut as left_out:
            case.left_out = left_out.why
        return case

    def _request(self, variables: Values) -> str:
        """The prompt filled in; or else the variable that is named as a request is, or the only one."""
        others = [name for name, value in variables.items() if not _names_skill(name, value)]
        names = [name for name in REQUEST_VARIABLES if name in others] or (others if len(others) == 1 else [])
        template = self._template or "".join(f"{{{{{name}}}}}" for name in names[:1])
        if not (text := self._filled(template, variables)).strip():
            raise LeftOut("no_request")
        return text

    def _item(self, written: Values, variables: Values, transformed: bool, remarks: list[Note]) -> Values | None:
        kind, value = str(written.get("type") or next(iter(written), "")), written.get("value")
        try:
            if kind.endswith("skill-used"):
                raise LeftOut("always_loaded")
            if transformed or "transform" in written:
                raise LeftOut("transformed")
            if isinstance(value, str):
                value = self._value(value, variables)
            elif isinstance(value, list):
                value = [self._value(each, variables) if isinstance(each, str) else each for each in value]
            item = assertions.as_item(kind, value)
        except LeftOut as left_out:
            remarks.append(note("not_scored", name=f"'{kind}'", why=left_out.why))
            return None
        theme = written.get("metric") or (kind if "check" in item else None)
        return item | {"weight": written.get("weight", 1), "theme": theme}

    def _value(self, value: str, variables: Values) -> str:
        text = self._text(value).strip() if value.startswith(FILE) else value
        if re.search(r"\{[{%]", VARIABLE.sub("", text)) or not set(VARIABLE.findall(text)) <= variables.keys():
            raise LeftOut("no_match")
        return self._filled(text, variables)


def _names_skill(variable: str, value: Any) -> bool:
    return variable in SKILL_VARIABLES or str(value).endswith("SKILL.md")


def _flat(written: list[Any]) -> Iterator[Values]:
    """The members of a set that must all pass are assertions like any other."""
    for each in map(mapping, written):
        if each.get("type") == "assert-set" and "threshold" not in each:
            yield from _flat(criteria.listed(each.get("assert")))
        else:
            yield each
