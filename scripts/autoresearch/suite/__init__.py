"""Checklists, inputs, code checks, and readers of other tools' files."""

CHECKLIST, INPUTS, CASES = "checklist.yaml", "test-inputs.yaml", "evals.json"
MAX_FILE_BYTES = 20_000_000
