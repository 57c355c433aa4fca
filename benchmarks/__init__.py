"""Measures the methods on labelled sets. See docs/benchmarks.md."""
