"""Running the benchmark and the checks, and comparing two versions."""
