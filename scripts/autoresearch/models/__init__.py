"""Back ends, and the retry, ledger and budget that every call passes through."""
