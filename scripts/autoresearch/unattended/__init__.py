"""Runs that nobody watches: background runs, automatic and timed starts, their limit, and notification."""
