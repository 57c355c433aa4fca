"""Writes documents and their groups as files that spreadsheets open and that import again."""

from casetrace.files.exports.formats import MEDIA_TYPES, ExportFormat, stream_export
from casetrace.files.exports.layout import CASES, CLUSTERS, Export, ExportedDocument, Grouping

__all__ = [
    "CASES",
    "CLUSTERS",
    "MEDIA_TYPES",
    "Export",
    "ExportFormat",
    "ExportedDocument",
    "Grouping",
    "stream_export",
]
