"""The pooled and the simple search over a checklist."""
