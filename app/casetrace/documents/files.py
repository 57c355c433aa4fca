"""Reads documents from a JSON Lines file."""

import gzip
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from casetrace.documents.intake import NewDocument, admit
from casetrace.documents.schemas import DocumentWrite
from casetrace.errors import Invalid
from casetrace.settings import Settings

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


@dataclass
class DocumentFile:
    documents: list[NewDocument] = field(default_factory=list)
    ignored_fields: set[str] = field(default_factory=set)


def read_documents(path: Path, timezone: str, settings: Settings) -> DocumentFile:
    """Every line's document, in order. Raises `Invalid` at the first line that is not one."""
    found = DocumentFile()
    for number, line in _filled_lines(path):
        try:
            record = _parse(line)
            unknown = record.keys() - DocumentWrite.model_fields.keys()
            found.ignored_fields |= unknown
            known = {name: value for name, value in record.items() if name not in unknown}
            found.documents.append(admit(known, timezone, settings))
        except Invalid as error:
            raise Invalid(error.code, f"{path}, line {number}: {error.detail}") from None
    if not found.documents:
        raise Invalid("no_documents", f"{path} holds no documents.")
    return found


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8-sig") as lines:
            yield from ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    except UnicodeDecodeError:
        raise Invalid("invalid_file", f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise Invalid("invalid_file", f"Cannot read {path}: {error}") from None


def _parse(line: str) -> dict[str, Any]:
    advice = 'Each line must be one JSON object, such as {"text": "…"}.'
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise Invalid("invalid_file", f"{error.msg}, column {error.pos + 1}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise Invalid("invalid_file", f"{error}.") from None
    if not isinstance(record, dict):
        raise Invalid("invalid_file", advice)
    return record
