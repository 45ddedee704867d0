"""Other providers, through pydantic-ai. Imported only with the `providers` extra."""
