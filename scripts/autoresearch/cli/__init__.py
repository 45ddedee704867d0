"""Options and terminal output. No logic lives here."""
