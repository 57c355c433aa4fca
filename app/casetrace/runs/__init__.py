"""Runs: training jobs over a corpus, and their results."""
