"""Many skills at once: which help, which never fire, and what to try next."""
