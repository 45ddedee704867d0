import subprocess

import pytest

from autoresearch.capture import capture_input


@pytest.mark.parametrize("lines", ["/test-inputs.yaml\n!*.yaml\n", "/test-inputs.yaml\r\n!test-inputs.yaml"])
def test_a_later_negation_does_not_let_a_captured_input_be_staged(skill, lines):
    path = skill / "evals/.gitignore"
    path.write_bytes(lines.encode())
    for text in ("A private request", "Another private request"):
        capture_input("demo", text, skill.parent)
    subprocess.run(["git", "init", "-q"], cwd=skill, check=True)
    staged = subprocess.run(["git", "add", "-An"], cwd=skill, capture_output=True, check=True).stdout
    assert b"checklist.yaml" in staged and b"test-inputs.yaml" not in staged
    assert path.read_bytes().startswith(lines.encode()) and path.read_text().count("/test-inputs.yaml") == 2
