"""Purges: deleting documents in bulk, on request or by age."""
