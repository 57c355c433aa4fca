"""Reads documents and pairs from the files that crawlers and spreadsheets leave."""

from casetrace.files.documents import DocumentReader
from casetrace.files.pairs import PairReader
from casetrace.files.reader import Reader, ReadOptions
from casetrace.files.rows import Skip

__all__ = ["DocumentReader", "PairReader", "ReadOptions", "Reader", "Skip"]
