"""Settings and options. Only `options` needs pydantic."""
