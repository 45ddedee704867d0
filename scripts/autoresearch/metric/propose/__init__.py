"""Asking a model or a coding agent for the next change."""
