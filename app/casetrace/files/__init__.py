"""Reads the rows of the files that crawlers and spreadsheets leave, and writes exports."""

from casetrace.files.reader import Reader, ReadOptions
from casetrace.files.rows import Skip

__all__ = ["ReadOptions", "Reader", "Skip"]
