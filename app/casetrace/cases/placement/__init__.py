"""Finds the cases of documents that arrive between runs."""
