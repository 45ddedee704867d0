"""Checklists, inputs, code checks, and readers of other tools' files."""
