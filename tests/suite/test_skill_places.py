import shutil
from pathlib import Path

import pytest

from autoresearch import AutoresearchError
from autoresearch.config.skill_places import all_skills, find_skill, in_plugin_cache
from suite.trees import install_plugin, plugin_with, tree
from support.model import SKILL, make_skill
from unattended.helpers import command


@pytest.fixture
def project(tmp_path, monkeypatch):
    places = [
        "skills/a",
        "skills/group/b",
        ".agents/skills/c",
        "apps/web/.claude/skills/deploy",
        "api/.agents/skills/deploy",
    ]
    places += ["apps/web/.claude/skills/only", "node_modules/x/.claude/skills/no", "skills/a/examples/no"]
    monkeypatch.chdir(tree(tmp_path, {f"{place}/SKILL.md": SKILL for place in places}))
    tree(Path.home(), {".claude/skills/mine/SKILL.md": SKILL, ".agents/skills/shared/SKILL.md": SKILL})
    (Path.home() / ".claude/skills/link").symlink_to(tmp_path / ".agents/skills/c")
    return tmp_path


def test_every_kind_of_skill_is_found_once_and_by_its_name(project):
    install_plugin("1.0")
    folder = install_plugin("2.0")
    found = all_skills()
    nested = ["api:deploy", "apps/web:deploy", "apps/web:only"]
    assert [each.name for each in found] == ["a", "b", "link", "mine", "shared", *nested, "kit:demo"]
    assert [find_skill(each.name) for each in found] == [each.folder for each in found]
    assert [each.folder for each in found if each.plugin and in_plugin_cache(each.folder)] == [folder]
    assert (find_skill("demo"), find_skill("only").name) == (folder, "only")
    with pytest.raises(AutoresearchError, match="ambiguous"):
        find_skill("deploy")


def test_a_plugin_that_is_off_or_for_another_project_is_not_listed(project):
    install_plugin("1.0", projectPath="/elsewhere")
    assert not any(each.plugin for each in all_skills())
    install_plugin("1.0")
    tree(project, {".claude/settings.json": {"enabledPlugins": {"kit@shop": False}}})
    assert not any(each.plugin for each in all_skills())


def test_a_given_folder_is_searched_alone_and_a_saved_one_first(project, monkeypatch):
    plugin_with(project / "kit", {})
    assert [each.name for each in all_skills(project / "kit")] == ["kit:demo"]
    assert [each.name for each in all_skills(project / "skills")] == ["a", "b"]
    monkeypatch.setenv("AUTORESEARCH_SKILLS_DIR", str(project / "kit/skills"))
    assert [each.name for each in all_skills(project / "kit/skills")][:2] == ["demo", "a"]


@pytest.mark.parametrize("name", ["..:a", "../x:a", "/tmp:a", "kit:../demo", ":a"])
def test_a_prefix_leads_nowhere_else(project, name):
    with pytest.raises(AutoresearchError, match="No skill"):
        find_skill(name)


def test_a_name_that_is_also_a_folder_here_is_ambiguous(tmp_path, monkeypatch):
    installed, here = make_skill(Path.home() / ".claude/skills"), make_skill(tmp_path)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AutoresearchError, match=f"ambiguous.*{installed}.*{here}"):
        command("run", "demo")
    assert (find_skill("./demo"), find_skill("demo", installed.parent)) == (here, installed)
    shutil.rmtree(installed)
    installed.symlink_to(here)
    assert find_skill("demo").resolve() == here
