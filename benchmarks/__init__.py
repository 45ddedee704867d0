"""Benchmarks. docs/benchmarks.md has their figures."""
