"""Corpora: named collections of documents."""
