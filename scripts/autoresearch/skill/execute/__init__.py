"""Ways to run a skill, and the choice among them."""
