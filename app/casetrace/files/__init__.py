"""Reads documents and pairs from the files that crawlers and spreadsheets leave."""

from casetrace.files.documents import DocumentReader
from casetrace.files.pairs import Pair, PairReader
from casetrace.files.reader import ReadOptions
from casetrace.files.rows import Skip

__all__ = ["DocumentReader", "Pair", "PairReader", "ReadOptions", "Skip"]
