"""Where an experiment's files are, and how they change."""
