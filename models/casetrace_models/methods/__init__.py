"""The estimators: short files that compose the layers below."""
