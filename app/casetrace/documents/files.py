"""Reads a whole file of documents at once."""

from dataclasses import dataclass
from pathlib import Path

from casetrace.documents.intake import NewDocument
from casetrace.files import DocumentReader
from casetrace.settings import Settings


@dataclass
class DocumentFile:
    documents: list[NewDocument]


def read_documents(path: Path, timezone: str, settings: Settings) -> DocumentFile:
    outcomes = DocumentReader(path, path.name, timezone, settings)
    return DocumentFile([outcome for outcome in outcomes if isinstance(outcome, NewDocument)])
