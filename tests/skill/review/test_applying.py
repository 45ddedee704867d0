import json
import signal
import subprocess
import sys
import unicodedata

import pytest

from autoresearch import AutoresearchError
from autoresearch.cli.main import main
from autoresearch.core.journal import find_run
from autoresearch.core.review_events import HARMFUL
from autoresearch.skill import applying
from autoresearch.skill.review import changes
from autoresearch.skill.review.placing import standing
from autoresearch.skill_loader import load_skill
from support.proposal import propose

TEXT = "---\nname: demo\nversion: 1.0.0\ndescription: Writes notes\n---\n# Notes\n\nUse at most 10 words.\nBe kind.\n"
EDITS = [("at most 10", "at most 20"), ("Be kind.", "Be kind. Sign it."), ("", "End with a date.")]
WHOLE = TEXT.replace(*EDITS[0]).replace(*EDITS[1]) + "\nEnd with a date.\n"
FILES = [("Be kind.", "Be warm."), ("plain", "bold", "references/style.md"), ("one", "two", "references/한글.md")]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "demo/references").mkdir(parents=True)
    (tmp_path / "demo/SKILL.md").write_text(TEXT)
    (tmp_path / "demo/references/style.md").write_bytes(b"Keep it plain.\r\n")
    (tmp_path / "demo/references/한글.md").write_text("Give one.\n")
    return tmp_path / "demo"


@pytest.fixture
def command(folder, capsys):
    def call(name, *arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main([name, str(folder), *arguments])
        said = capsys.readouterr()
        assert ended.value.code == status, said
        return said.out + said.err

    return call


def text(folder):
    return (folder / "SKILL.md").read_text()


def by_hand(folder, old, new):
    (folder / "SKILL.md").write_text(text(folder).replace(old, new))


def everything(folder, evals=True):
    paths = (path for path in folder.rglob("*") if path.is_file() and (evals or "evals" not in path.parts))
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_some_edits_then_the_rest_then_back_step_by_step(folder, command):
    propose(folder, EDITS)
    assert "subset was not itself confirmed" in command("apply", "--only", "3, 1")
    some = text(folder)
    assert some == WHOLE.replace(" Sign it.", "")
    assert "not itself confirmed" not in command("apply") and text(folder) == WHOLE
    command("undo")
    assert text(folder) == some
    command("undo")
    assert text(folder) == TEXT == (folder / "evals/backup-original.md").read_text()
    assert "nothing to undo" in command("undo", status=2)


def test_applying_one_edit_after_another_names_all_that_the_skill_has(folder, command):
    run = propose(folder, EDITS)
    command("apply", "--only", "1")
    assert f"edits of run {run.name}: 1,3." in command("apply", "--only", "3")


def test_edits_are_placed_around_a_hand_edit_and_undo_keeps_it(folder, command):
    run = propose(folder, EDITS)
    by_hand(folder, "1.0.0", "1.0.1")
    assert standing(run) == "confirmed"
    assert "Your own changes" in command("apply")
    assert text(folder) == WHOLE.replace("1.0.0", "1.0.1") and standing(run) == "applied"
    assert "already has" in command("apply", status=2)
    command("undo")
    assert text(folder) == TEXT.replace("1.0.0", "1.0.1")


@pytest.mark.parametrize("mine", ["at most 100", "under ten", "at most 10 or at most 10"])
def test_an_edit_whose_passage_changed_is_named_and_left_out(folder, command, mine):
    run = propose(folder, EDITS)
    by_hand(folder, "at most 10", mine)
    assert standing(run) == "unconfirmed"
    assert "1 (Edit 1)" in command("apply") and text(folder) == WHOLE.replace("at most 20", mine)


def test_an_edit_that_was_copied_in_by_hand_is_not_added_twice(folder, command):
    propose(folder, EDITS)
    by_hand(folder, *EDITS[1])
    command("apply")
    assert text(folder) == WHOLE


def test_an_edit_on_the_result_of_another_needs_that_one(folder, command):
    propose(folder, [("", "Add a title."), ("a title", "a short title"), EDITS[0]], strategy="simple")
    assert "Edit 2 of run" in command("apply", "--only", "2", status=2)
    command("apply", "--only", "1,2")
    assert text(folder) == TEXT + "\nAdd a short title.\n"


def test_applying_twice_around_a_hand_edit_adds_nothing(folder, command):
    propose(folder, [("", "Add a title."), ("a title", "a short title")], strategy="simple")
    command("apply")
    by_hand(folder, "# Notes", "# Mine")
    assert "already has" in command("apply", status=2) and text(folder).count("title") == 1


def test_after_going_back_by_hand_a_subset_is_called_one(folder, command):
    propose(folder, EDITS)
    command("apply")
    (folder / "SKILL.md").write_text(TEXT)
    assert "subset" in command("apply", "--only", "1") and text(folder) == TEXT.replace(*EDITS[0])


def test_a_run_writes_no_other_file_if_skill_md_has_changed(folder):
    run = propose(folder, FILES[1:])
    by_hand(folder, "# Notes", "# Mine")
    before = everything(folder)
    assert not applying.write_result(run, load_skill(str(folder))) and everything(folder) == before


def test_line_ends_and_decomposed_letters_stay(folder, command):
    saved = unicodedata.normalize("NFD", "\ufeff" + TEXT + "친절하게 답하세요.\n").replace("\n", "\r\n")
    (folder / "SKILL.md").write_bytes(saved.encode())
    propose(folder, [("답하세요.\n", "답하세요.\n짧게.\n"), EDITS[0]])
    command("apply", "--only", "1")
    assert (folder / "SKILL.md").read_bytes() == (saved + "짧게.\r\n").encode()


def test_only_the_description_changes(folder, command):
    propose(folder, [("notes", "notes: short ones", "description"), ("", "Use it for memos.", "description")])
    by_hand(folder, "Be kind.", "Be brief.")
    command("apply", "--only", "1")
    assert text(folder) == TEXT.replace("Writes notes", '"Writes notes: short ones"').replace("kind", "brief")
    command("apply")
    assert load_skill(str(folder)).description == "Writes notes: short ones Use it for memos."


@pytest.mark.parametrize("arguments", [(), ("--only", "9"), ("--only", ""), ("--only", "1;2"), ("--run", "other")])
def test_a_refused_apply_writes_nothing(folder, command, arguments):
    run = propose(folder, EDITS[:2])
    (folder / "SKILL.md").write_text("Something else.\n")
    before = everything(folder)
    command("apply", *arguments, status=2)
    assert everything(folder) == before and standing(run) == "no_longer_fits"


def test_rejected_edits_are_not_applied_and_are_remembered(folder, command):
    run = propose(folder, EDITS)
    assert "Still waiting: 1,3" in command("reject", "--only", "2")
    command("apply")
    assert text(folder) == WHOLE.replace(" Sign it.", "")
    assert "undo" in command("reject", "--only", "1", status=2)
    command("undo")
    command("reject")
    assert standing(run) == "rejected" and "--only 1,2,3" in command("apply", status=2) and text(folder) == TEXT
    command("apply", "--only", "1")
    assert [(edit.old_text, edit.new_text) for edit in applying.rejected_edits(load_skill(str(folder)))] == EDITS[1:]


def test_going_back_past_a_hand_edit_between_two_runs_needs_force(folder, command):
    first = propose(folder, EDITS[:1])
    command("apply")
    by_hand(folder, "# Notes", "# My notes")
    propose(folder, EDITS[1:])
    command("apply")
    mine = text(folder)
    for way in (["--original"], ["--run", first.name]):
        assert "--force" in command("undo", *way, status=2) and text(folder) == mine
    command("undo", "--original", "--force")
    assert text(folder) == TEXT and mine in [copy.read_text() for copy in folder.glob("evals/runs/replaced-*.md")]


def test_several_files_are_backed_up_applied_and_undone_together(folder, command):
    korean = folder / "references/한글.md"
    korean.rename(korean.with_name(unicodedata.normalize("NFD", korean.name)))
    original = everything(folder, evals=False)
    propose(folder, FILES)
    assert "+++ references/style.md (after)" in command("apply")
    assert sorted(everything(folder / "references").values()) == [b"Give two.\n", b"Keep it bold.\r\n"]
    assert (folder / "evals/backup-original/references/style.md").read_bytes() == b"Keep it plain.\r\n"
    propose(folder, [("bold", "loud", "references/style.md")])
    command("apply")
    command("undo", "--original")
    assert everything(folder, evals=False) == original


def test_a_run_writes_no_file_if_one_has_changed(folder):
    run, skill = propose(folder, FILES), load_skill(str(folder))
    (folder / "references/한글.md").write_text("Mine.\n")
    before = everything(folder)
    assert not applying.write_result(run, skill) and everything(folder) == before
    (folder / "references/한글.md").write_text("Give one.\n")
    assert applying.write_result(run, skill) and applying.write_result(run, skill) and "Be warm." in text(folder)


def test_a_full_disk_midway_leaves_every_file_as_it_was(folder, command, monkeypatch):
    propose(folder, FILES)
    original, write = everything(folder, evals=False), changes.write_text

    def write_unless_last(path, *rest):
        if path == folder / "references/한글.md":
            raise OSError("No space left on device")
        write(path, *rest)

    monkeypatch.setattr(changes, "write_text", write_unless_last)
    command("apply", status=1)
    assert everything(folder, evals=False) == original and standing(find_run(folder / "evals")) == "confirmed"


KILLED = """
import os, sys
from autoresearch.cli.main import main
sys.addaudithook(lambda name, args: name == "os.rename" and str(args[1]) == sys.argv[1] and os.kill(os.getpid(), 9))
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("killed", "then"), [("apply", "apply"), ("apply", "undo"), ("undo", "undo")])
def test_after_a_kill_midway_the_next_command_leaves_the_files_whole(folder, command, killed, then):
    def contents():
        return [(folder / name).read_bytes() for name in ("SKILL.md", "references/style.md", "references/한글.md")]

    propose(folder, FILES)
    ends = {"undo": contents()}
    command("apply")
    ends["apply"] = contents()
    if killed == "apply":
        command("undo")
    arguments = [sys.executable, "-c", KILLED, folder / "references/style.md", killed, folder]
    assert subprocess.run(arguments, check=False).returncode == -signal.SIGKILL and contents() not in ends.values()
    with pytest.raises(AutoresearchError, match="killed"):
        applying.check_whole(load_skill(str(folder)))
    command(then)
    assert contents() == ends[then] and not list(folder.rglob("*.tmp"))


@pytest.mark.parametrize("name", ["../outside.md", "{outside}", "link.md", "up/outside.md", "evals/a.md", ".git/a", ""])
def test_no_name_in_a_runs_folder_leads_a_write_outside(folder, command, name):
    outside = folder.parent / "outside.md"
    outside.write_text("Theirs.\n")
    (folder / "link.md").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    files = {name.format(outside=outside): ["Theirs.\n", "Changed.\n"]}
    (propose(folder, EDITS) / "proposal-files.json").write_text(json.dumps(files))
    assert "not one of the files" in command("apply", status=2)
    (folder / "evals/runs/writing.json").write_text(json.dumps({"changes": {key: files[key][::-1] for key in files}}))
    assert "not one of the files" in command("undo", status=2)
    assert (outside.read_text(), text(folder)) == ("Theirs.\n", TEXT)


@pytest.mark.parametrize("linked", ["journal", "run", "backups"])
def test_no_link_in_evals_leads_a_write_outside(folder, command, linked):
    run, outside = propose(folder, FILES), folder.parent / "outside"
    (folder / "evals/backup-original").mkdir()
    path = {"journal": run / "journal.jsonl", "run": run, "backups": folder / "evals/backup-original"}[linked]
    outside.mkdir()
    path.symlink_to(path.rename(outside / "moved"))
    before = everything(outside)
    assert "leads outside" in command("apply", status=2)
    assert everything(outside) == before and text(folder) == TEXT


def test_nothing_is_written_in_a_plugins_cache(folder, command, monkeypatch):
    propose(folder, EDITS)
    cached = folder.parent / "claude/plugins/cache/shop/notes/1.0/skills/demo"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder.parent / "claude"))
    cached.parent.mkdir(parents=True)
    folder.symlink_to(folder.rename(cached))
    before = everything(cached)
    assert all("plugin's cache" in command(name, status=2) for name in ("apply", "reject"))
    assert everything(cached) == before


@pytest.mark.parametrize("outcome", HARMFUL)
@pytest.mark.parametrize("only", [(), ("--only", "1,2,3")])
def test_a_harmful_proposal_takes_force(folder, command, outcome, only):
    propose(folder, EDITS, outcome=outcome)
    assert "--force" in command("apply", *only, status=2) and text(folder) == TEXT
    assert "advised against" in command("apply", *only, "--force") and text(folder) == WHOLE


def test_an_unconfirmed_proposal_takes_no_force(folder, command):
    propose(folder, EDITS, outcome="not_confirmed")
    assert "did not confirm" in command("apply") and text(folder) == WHOLE
