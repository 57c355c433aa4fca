"""Matchers: models trained to say whether two texts are about the same thing."""
