"""The quick look at the workspace finds exactly what a full listing does."""

import mmap
import os
import shutil
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoresearch.metric.workspace import alarms as alarming
from autoresearch.metric.workspace.alarms import Alarms
from autoresearch.metric.workspace.expected import Expected
from autoresearch.metric.workspace.inventory import differences, scan, wait_for_tick

FILES = ["top", "a/x/file", "b/x/file", "a/file", "b/file"]
PATHS = st.sampled_from([*FILES, "a", "b", "a/x", "b/x", "new", "a/x/new"])


def rewrite_unseen(path, other):
    """By way of a hard link elsewhere, with the size and the time of modification as they were."""
    before, link = path.stat(), Path(str(path).partition("/workspace/")[0]) / "link"
    link.hardlink_to(path)
    link.write_bytes(b"?" * before.st_size)
    os.utime(link, ns=(before.st_atime_ns, before.st_mtime_ns))
    link.unlink()


def rewrite_in_memory(path, other):
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:1] = b"?"


def swap(path, other):
    if path.exists() and other.exists() and not path.is_relative_to(other) and not other.is_relative_to(path):
        aside = path.rename(path.with_name("aside"))
        other.rename(path)
        aside.rename(other)


ACTIONS = st.sampled_from(
    [
        lambda path, other: path.write_text("changed"),
        lambda path, other: path.unlink(),
        lambda path, other: shutil.rmtree(path),
        lambda path, other: path.mkdir(),
        lambda path, other: path.symlink_to(other),
        lambda path, other: path.rename(other),
        lambda path, other: path.chmod(0o700),
        lambda path, other: os.truncate(path, 1),
        lambda path, other: os.utime(path, (1, 1)),
        rewrite_in_memory,
        rewrite_unseen,
        swap,
    ]
)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(ACTIONS, PATHS, PATHS, st.booleans()), max_size=6), st.booleans())
def test_it_agrees_with_a_full_listing_after_any_changes(steps, has_alarms):
    with tempfile.TemporaryDirectory() as top, closing(Alarms(root := Path(top) / "workspace")) as alarms:
        if has_alarms:
            alarms.open()
        for name in FILES:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("first")
        expected = Expected(root, scan(root), alarms)
        assert not expected.strays(set())
        for act, path, other, accepted in steps:
            wait_for_tick(Path(top) / "clock")
            with suppress(OSError):
                act(root / path, root / other)
            if act is rewrite_unseen:
                alarms.forget()
            strays = expected.strays(set())
            assert strays == differences(now := scan(root), expected.whole())
            for stray in strays & now.keys() if accepted else ():
                expected.accept(stray)


def test_a_name_that_is_no_longer_skipped_is_found(tmp_path):
    (tmp_path / "notes").touch()
    expected = Expected(tmp_path, {}, Alarms(tmp_path))
    assert (expected.strays({"notes"}), expected.strays(set())) == (set(), {"notes"})


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
@pytest.mark.parametrize(("quota", "looks"), [(100, 1), (8, 4)])
def test_only_folders_without_a_silent_alarm_are_looked_into(tmp_path, monkeypatch, quota, looks):
    (tmp_path / "quota").write_text(str(quota))
    monkeypatch.setattr(alarming, "QUOTA", tmp_path / "quota")
    for name in "abcd":
        (tmp_path / "top" / name).mkdir(parents=True)
        (tmp_path / "top" / name / "file").touch()
    with closing(Alarms(root := tmp_path / "top")) as alarms:
        alarms.open()
        expected = Expected(root, scan(root), alarms)
        assert not expected.strays(set())
        wait_for_tick(tmp_path / "clock")
        [folder, *_] = alarms.silent() - {""}
        (root / folder / "file").write_text("changed")
        assert 5 - len(alarms.silent()) == looks and expected.strays(set()) == {f"{folder}/file"}
