import pytest
import yaml

from autoresearch.core.patches import Refused
from autoresearch.skill import description

NEW = "Use for 회의록 and notes"
STYLES = {
    "plain": ("description: Old text  # why\n", f"description: {NEW}  # why\n"),
    "plain, on several lines": ("description: Old\n  text\n", f"description: {NEW}\n"),
    "on the next line": ("description:\n  Old text\n", f"description:\n  {NEW}\n"),
    "double quotes": ('"description" :   "Old \\"a\\"\n  b" # why\n', f'"description" :   "{NEW}" # why\n'),
    "single quotes": ("description: 'It''s old'\n", f"description: '{NEW}'\n"),
    "folded": ("description: >- # why\n    Old\n    text\n\n", f"description: >- # why\n    {NEW}\n\n"),
    "literal": ("description: |\n  Old\n\n  name: text\n", f"description: |\n  {NEW}\n"),
    "empty": ("description:\n", f"description: {NEW}\n"),
    "a list by mistake": ("description: [old, text]\n", f"description: {NEW}\n"),
    "not valid YAML": ("description: Use when: old\n", f"description: {NEW}\n"),
    "beside a field that is not valid": (
        "hint: [a] [b]\ndescription: 'Old'\n",
        f"hint: [a] [b]\ndescription: '{NEW}'\n",
    ),
}


def head(entry, eol="\n"):
    text = f"\ufeff---\n# a comment\nname:   demo\nmetadata:\n  description: inner\n{entry}license: 'MIT'\n---\n"
    return text.replace("\n", eol)


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.parametrize("style", STYLES)
def test_only_the_value_changes(style, eol):
    before, after = STYLES[style]
    assert description.replaced(head(before, eol), NEW) == head(after, eol)


@pytest.mark.parametrize("style", [style for style in STYLES if "beside" not in style])
@pytest.mark.parametrize(
    "text",
    ["When: a # b", 'It\'s "x" \\ y', "a\n---\nname: evil\n\nb", "true", "2024-13-45", "- 😀", "word " * 60 + "."],
)
def test_any_text_reads_back_as_yaml(style, text):
    fields = yaml.safe_load(description.replaced(head(STYLES[style][0]), text)[5:-4])
    assert fields.pop("description").strip() == text
    assert fields == {"name": "demo", "metadata": {"description": "inner"}, "license": "MIT"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "---\ndescription: a, b\n---\n"),
        ("\ufeff", "\ufeff---\ndescription: a, b\n---\n"),
        ("---\n---", "---\ndescription: a, b\n---"),
        ("---\n  name: x\n---\n", "---\n  name: x\n  description: a, b\n---\n"),
        ("---\n{description: old, name: x}\n---\n", '---\n{description: "a, b", name: x}\n---\n'),
    ],
)
def test_other_shapes_of_frontmatter(before, after):
    assert description.replaced(before, "a, b") == after


def test_an_edit_replaces_a_passage_or_appends():
    start = head("description: Writes notes.\n")
    assert description.read(description.edited(start, "notes", "minutes")) == "Writes minutes."
    assert description.read(description.edited(start, "", "Use for meetings.")) == "Writes notes. Use for meetings."


def test_what_cannot_be_written_is_refused():
    assert len(description.read(description.replaced(head(""), "가" * 1024))) == 1024
    with pytest.raises(Refused, match="size_limit"):
        description.replaced(head(""), "가" * 1025)
    with pytest.raises(Refused, match="frontmatter"):
        description.replaced(head("description: &both Old\nsummary: *both\n"), NEW)


@pytest.mark.parametrize("value", ["[TODO: say what it does]", "[notes, minutes]", "{name} helper"])
def test_a_description_in_brackets_is_the_text_that_was_written(value):
    head = description.edited(f"---\ndescription: {value}\nlicense: MIT\n---\n", "", "More.")
    assert head == f'---\ndescription: "{value} More."\nlicense: MIT\n---\n'
