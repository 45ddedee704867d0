"""A scripted model, a loopback Messages API server for it, and a skill that it can improve."""
