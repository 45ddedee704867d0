"""Scoring and improving a skill."""
