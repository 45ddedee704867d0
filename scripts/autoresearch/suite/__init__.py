"""Checklists, inputs, code checks, and readers of other tools' files."""

CHECKLIST, INPUTS, CASES = "checklist.yaml", "test-inputs.yaml", "evals.json"
PRIVATE_INPUTS = "captured-inputs.yaml"
"""Takes the captured inputs wherever a repository may already track test-inputs.yaml."""
HARDER = "harder-inputs*.yaml"
"""The files that `init --harder` writes."""
MAX_FILE_BYTES = 20_000_000

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value in a file."""
Lines = dict[Place, int]
