"""Tells what happened, in sentences that are quoted from reports."""
