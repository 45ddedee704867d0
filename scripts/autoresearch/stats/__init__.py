"""Effects, confirmation and noise, as pure functions."""
