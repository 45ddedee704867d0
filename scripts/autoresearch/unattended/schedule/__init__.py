"""Automatic and timed starts, and their daily limit."""
