from pathlib import Path

from autoresearch.config.skill_places import all_skills
from autoresearch.skill.trigger.listing import Entry, Listing, skills_around
from support.choosing import add_skill


def test_the_list_is_as_claude_code_writes_it(tmp_path):
    add_skill(tmp_path, "a", "---\ndescription: Use when: x\nwhen_to_use: Mondays\n---\n")
    add_skill(tmp_path, "b", "", "# First paragraph\n\nSecond.\n")
    add_skill(tmp_path, "c", "---\ndescription: Hidden\ndisable-model-invocation: true\n---\n")
    add_skill(tmp_path, "d", f"---\ndescription: {'x' * 1000}\nwhen_to_use: {'y' * 1000}\n---\n")
    (add_skill(tmp_path, "e", "") / "SKILL.md").write_bytes(b"\xff\xfe")
    listing = Listing.of(all_skills(tmp_path))
    assert listing.text == f"- a: Use when: x - Mondays\n- b: First paragraph\n- d: {'x' * 1000} - {'y' * 532}…"
    assert listing.cut_short == ["d"]
    assert listing.full_size == len(listing.text)


def test_past_its_limit_the_least_used_keep_only_their_names():
    entries = [Entry(name, Path(name), "x" * 10, uses=uses) for name, uses in (("a", 0), ("b", 5), ("c", 1))]
    full = Listing(entries, 8000).full_size
    assert not Listing(entries, full).name_only
    assert Listing(entries, full - 1).text == "- a\n- b: xxxxxxxxxx\n- c: xxxxxxxxxx"
    assert Listing(entries, 1).text == "- a\n- b\n- c"


def test_neighbours_share_rare_words_in_any_language():
    texts = [
        "회의록을 정리합니다",
        "Use for taxes",
        "Use for slides",
        "Use for code",
        "Use for maps",
        "회의 안건을 만듭니다",
    ]
    listing = Listing([Entry(f"s{n}", Path(), text) for n, text in enumerate(texts)], 8000)
    assert listing.neighbours(listing.entries[0])[0].name == "s5"


def test_a_skill_from_elsewhere_replaces_its_installed_copy_and_brings_its_siblings(library, tmp_path):
    own = add_skill(tmp_path / "source", "notes", "---\ndescription: The source\n---\n")
    add_skill(tmp_path / "source", "sibling", "---\ndescription: Beside it\n---\n")
    lines = Listing.of(skills_around([own], library)).text.splitlines()
    assert lines == ["- notes: The source", "- sibling: Beside it", "- slides: Makes decks.", "- taxes: Files returns."]
