"""Pair sets: named collections of labelled pairs of texts, which matchers learn from."""
