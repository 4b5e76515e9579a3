"""Benchmarks of `fit` and `sweep`."""
