"""Whether a skill is chosen when it should be, and the tuning of its description."""
