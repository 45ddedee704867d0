"""Real use of skills: what is captured, who is enrolled, and when a run is due. Light enough for the capture hook."""
