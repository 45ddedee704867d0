"""What every kind of run stands on: events, the journal, locks, safe writes, errors."""
