"""Simulated worlds that are fitted to a real model's outputs. Each skill's data lies in a folder of its name."""

from pathlib import Path

DATA = Path(__file__).parent
SKILLS = DATA.parent / "skills"
ORIGINAL, PASTED = "original", "pasted"
"""Versions in verdicts.csv. The others are named by the numbers of their edits, as in `0+3+7`."""
