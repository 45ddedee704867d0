"""The files that pi-autoresearch and the metric loop share: the log, the brief, the scripts and the hooks."""
