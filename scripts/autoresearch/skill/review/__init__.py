"""A run's result: its saved proposal, the placing of its edits, and the writing of a skill's files."""
