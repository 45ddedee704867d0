"""Samples, and what is computed from them."""
