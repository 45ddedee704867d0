import os
import signal
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from yaml import safe_load

from autoresearch.capture import capture_input
from autoresearch.capturing import inputs_file, records
from autoresearch.core import processes
from autoresearch.core.redaction import redact
from autoresearch.core.text import plain
from autoresearch.skill_loader import load_skill, use_skill
from autoresearch.unattended.install import saving
from support.model import make_skill
from unattended.helpers import command, texts

LAYOUTS = [
    "",
    "# Only a comment",
    "inputs:\n",
    "inputs: []  # none yet\nnote: mine\n",
    "inputs:\n- id: no\n  text: mine  # why\n\n# About the note\nnote: x",
    "\ufeff# 설명\r\ninputs:\r\n    - id: 1\r\n      text: 내 입력\n",
    "---\ninputs:\n  - id: a\n    text: |\n      # not a comment\n      - nor an input\n\n  # - id: off\n...\n",
    "inputs:\n  - &a {id: a,\n      text: mine}\n  - bare text\n",
    'inputs:\n  - id: captured-20200101-000000-000-00000000\n    text: "a person changed this"\n',
    "- text: a list alone\n",
]


@pytest.fixture
def empty(tmp_path):
    return make_skill(tmp_path / "skills", inputs=0)


@seed(3)
@settings(max_examples=200, deadline=None, database=None)
@given(st.sampled_from(LAYOUTS), st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=6))
def test_a_file_gains_the_newest_inputs_and_keeps_every_line_of_a_person(source, added):
    result, expected = source, []
    for text in added:
        result, _ = inputs_file.add(result, text, keep=3)
        if plain(text).strip() not in [plain(each).strip() for each in expected]:
            expected = [*expected, text][-3:]
    loaded = safe_load(result)
    entries = loaded["inputs"] if isinstance(loaded, dict) else loaded
    own = len(inputs_file.entries(source))
    assert [entry["text"] for entry in entries[own:]] == expected
    lines = iter(result.removeprefix("\ufeff").splitlines())
    assert all(line in lines for line in source.removeprefix("\ufeff").replace("[]", "").splitlines())
    assert result.startswith("\ufeff") == source.startswith("\ufeff")


def test_twenty_captured_inputs_are_kept_beside_those_of_a_person(skill, capfd):
    own = texts(skill)
    for text in [*(f"input {n}" for n in range(25)), "input 24 ", own[0], "  "]:
        capture_input("demo", text)
    assert texts(skill) == own + [f"input {n}" for n in range(5, 25)]
    assert capfd.readouterr() == ("", "")
    assert not records.problems()


def test_a_captured_input_that_a_person_added_to_is_theirs():
    source = inputs_file.add("", "first", keep=1)[0] + "    note: a good case\n"
    assert inputs_file.add(source, "second", keep=1)[0].startswith(source)


def test_korean_names_and_decomposed_text(tmp_path):
    folder = make_skill(tmp_path / "내 스킬", unicodedata.normalize("NFD", "광고 카피"), inputs=0)
    for form in ("NFD", "NFC"):
        capture_input("광고 카피", unicodedata.normalize(form, "보험 광고"), folder.parent)
    assert texts(folder) == ["보험 광고"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"inputs:\n  - id: a\n text: [", "line 3: not valid YAML"),
        ("inputs:\n  - 보험\n".encode("cp949"), "not UTF-8"),
        (b"input:\n  - a\n", "no list under `inputs:`"),
        (b"inputs: [a, b]\n", "[brackets]"),
        (b"inputs:\n- a\n---\nother: 1\n", "several YAML documents"),
        (b"inputs: " + b"[" * 500 + b"]" * 500, "nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_added_to_is_untouched_and_status_says_why(empty, content, cause, capsys):
    path = empty / "evals/test-inputs.yaml"
    path.write_bytes(content)
    capture_input("demo", "new")
    assert path.read_bytes() == content
    command("status")
    assert cause in capsys.readouterr().out
    path.unlink()
    capture_input("demo", "new")
    assert not records.problems()


@pytest.mark.parametrize("text", [None, b"bytes", "x" * 20_001], ids=["none", "bytes", "long"])
def test_an_unusable_input_is_a_problem_and_no_exception(skill, text):
    before = texts(skill)
    capture_input("demo", text)
    assert texts(skill) == before
    assert len(records.problems()) == 1


def test_nothing_is_written_outside_the_skill(tmp_path, empty):
    outside = make_skill(tmp_path, "outside")
    before = texts(outside)
    for name in ("../outside", str(outside), "outside", "..", "", None, "a\0b"):
        capture_input(name, "new", empty.parent)
    (empty / "evals/test-inputs.yaml").unlink()
    (empty / "evals/test-inputs.yaml").symlink_to(outside / "evals/test-inputs.yaml")
    capture_input("demo", "new")
    assert texts(outside) == before
    assert any("leads outside" in problem for problem in records.problems())


def test_use_is_captured_but_loading_and_trials_are_not(empty, monkeypatch):
    assert use_skill("demo", "used") == load_skill("demo")
    monkeypatch.setenv(processes.TRIAL, "1")
    use_skill("demo", "on trial")
    assert texts(empty) == ["used"]


def test_fifty_processes_at_once_lose_nothing(empty):
    script = (
        "import os\nfrom autoresearch.capture import capture_input\ngate, opener = os.pipe()\n"
        "for n in range(50):\n"
        "    if not os.fork():\n"
        "        os.close(opener); os.read(gate, 1); capture_input('demo', f'input {n}'); os._exit(0)\n"
        "os.close(opener)\nfor n in range(50): os.wait()"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"AUTORESEARCH_CAPTURE_LIMIT": "100"}, check=True)
    assert sorted(texts(empty)) == sorted(f"input {n}" for n in range(50))
    assert records.of(empty)["uses"] == 50


@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_write_that_is_cut_short_leaves_the_file_as_it_was(skill, action):
    before = texts(skill)
    script = (
        "import resource, signal\nfrom autoresearch.capture import capture_input\n"
        f"signal.signal(signal.SIGXFSZ, signal.{action})\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))\ncapture_input('demo', 'lost')"
    )
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGXFSZ if action == "SIG_DFL" else 0, b"")
    assert texts(skill) == before
    capture_input("demo", "next")
    assert texts(skill) == [*before, "next"]
    assert {path.name for path in (skill / "evals").iterdir()} == {".gitignore", "checklist.yaml", "test-inputs.yaml"}


@pytest.mark.parametrize(
    ("text", "dummy"),
    [
        ("키는 sk-ant-" + "api03-AbCd1234efGh5678를", "키는 xx-xxx-xxx00-XxXx0000xxXx0000를"),
        ("ghp_" + "a1B2c3D4e5F6g7H8i9", "ghp_x0X0x0X0x0X0x0X0x0"),
        ("AKIA" + "ABCDEFGH12345678", "AKIAXXXXXXXX00000000"),
        ("bot123456789:" + "Ab-d" * 8, "bot000000000:" + "Xx-x" * 8),
        ("Bearer abcdefghijklmnop.qr", "Bearer xxxxxxxxxxxxxxxx.xx"),
        ("postgres://me:hunter2@db/x", "postgres://me:xxxxxx0@db/x"),
        ('{"password": "open sesame"}', '{"password": "xxxx xxxxxx"}'),
        ("password: hunter2", "password: xxxxxx0"),
        ("DB_PASSWORD = letmein, pw:abc", "DB_PASSWORD = xxxxxxx, pw:xxx"),
        ("my password is hunter2, 비번은 ab12예요", "my password is xxxxxx0, 비번은 xx00예요"),
        ("<password>abc</password>", "<password>xxx</password>"),
        ("curl -u admin:abc -su 'me:p4' --user=a:b", "curl -u admin:xxx -su 'me:x0' --user=a:x"),
        ("tool --password 'a b' --token=abc", "tool --password 'x x' --token=xxx"),
        ("mysql -u root -pabc db; sshpass -p abc ssh", "mysql -u root -pxxx db; sshpass -p xxx ssh"),
        ("docker login -u me -p abc", "docker login -u me -p xxx"),
        ("Authorization: Basic YTpi\nCookie: id=abc", "Authorization: Basic XXxx\nCookie: id=xxx"),
        ("/a?access_token=abcdef&b=c", "/a?access_token=xxxxxx&b=c"),
        ("국민 123456-01-123456, account number 12345678", "국민 000000-00-000000, account number 00000000"),
        ("비밀번호: qwer1234!", "비밀번호: xxxx0000!"),
        ("-----BEGIN PRIVATE KEY-----\nMIb3\n-----END", "-----BEGIN PRIVATE KEY-----\nXXx0\n-----END"),
        ("메일은kim.j+1@mail.example.kr로", "메일은xxx.x+0@xxxx.xxxxxxx.kr로"),
        ("010-1234-5678로, 01012345678, 02)123-4567", "010-0000-0000로, 01000000000, 02)000-0000"),
        ("+82 10-1234-5678 or (415) 555-2671", "+80 00-0000-0000 or (000) 000-0000"),
        ("4111 1111 1111 1111, 4111111111111111", "0000 0000 0000 0000, 0000000000000000"),
        ("주민번호 900101-1234567입니다 9001012234567", "주민번호 000000-0000000입니다 0000000000000"),
    ],
)
def test_secrets_become_dummies_of_the_same_shape(text, dummy):
    assert redact(text) == dummy


@pytest.mark.parametrize(
    "text",
    [
        "30대 보험설계사, 월 1,500,000원, 2027-01-02 15:30, 키는 175cm, 주문 20270102153000",
        "The key is consistency. Use task-management-for-everyone v1.2.3 at 192.168.0.1, @handle, +15%",
        "I forgot my password and the password is wrong. sort -u a, mkdir -p b. My account since 2024-01-02",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b in getUserAccountSettingsByOrganizationName",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_saved_secret_is_hidden_also_while_a_variable_overrides_it(empty, monkeypatch):
    saving.save({"anthropic_api_key": "plainlysaved"})
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-shell")
    capture_input(empty.name, "use plainlysaved here", empty.parent)
    assert texts(empty) == ["use xxxxxxxxxxxx here"]


def test_our_own_secrets_are_hidden_whatever_their_shape(empty, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "plainwords")
    capture_input("demo", "use plainwords, and call 010-1234-5678")
    assert texts(empty) == ["use xxxxxxxxxx, and call 010-0000-0000"]
