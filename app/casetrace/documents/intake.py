"""Checks one incoming document and gives it its id, whether it came in a request or a file."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from casetrace.documents.schemas import DocumentWrite
from casetrace.errors import Invalid, LimitExceeded
from casetrace.schemas import canonical_json, describe_errors, digest, json_levels
from casetrace.settings import Settings
from casetrace.times import parse_time

# Stored ids depend on this set, so it can never change.
_IDENTIFYING_FIELDS = {"title", "text", "url", "source", "author", "published_at"}


@dataclass(frozen=True, kw_only=True)
class NewDocument:
    """A document that is fit to store. The fields are columns of `Document`."""

    id: str
    title: str | None
    text: str | None
    url: str | None
    source: str | None
    author: str | None
    published_at: datetime | None
    repost_of: str | None
    label: str | None
    elements: list[Any]
    user_metadata: dict[str, Any]


def admit(given: object, timezone: str, settings: Settings) -> NewDocument:
    """Raises `Invalid`, naming the field at fault."""
    try:
        document = DocumentWrite.model_validate(given)
    except ValidationError as error:
        raise Invalid("invalid_request", describe_errors(error.errors())) from None
    _check_limits(document, settings)
    return NewDocument(
        id=document.id or digest(document.model_dump(include=_IDENTIFYING_FIELDS))[:32],
        published_at=parse_time("published_at", document.published_at or None, timezone),
        elements=[element.model_dump() for element in document.elements or []],
        user_metadata=document.metadata or {},
        **document.model_dump(exclude={"id", "published_at", "elements", "metadata"}),
    )


def usable_id(given: object) -> str | None:
    """The id of a document that was refused, unless the id is at fault too."""
    if not isinstance(given, dict):
        return None
    try:
        return DocumentWrite(id=given.get("id"), text="-").id
    except ValidationError:
        return None


def _check_limits(document: DocumentWrite, settings: Settings) -> None:
    for field, text in (("title", document.title), ("text", document.text)):
        if text and len(text) > settings.max_text_characters:
            what = f"{field}: Has {len(text):,} characters"
            raise LimitExceeded(what, settings.max_text_characters, "max_text_characters")
    if not document.metadata:
        return
    levels = json_levels(document.metadata)
    depth = sum(any(isinstance(item, dict | list) for item in level) for level in levels)
    if depth > settings.max_metadata_depth:
        what = f"metadata: Has {depth} levels"
        raise LimitExceeded(what, settings.max_metadata_depth, "max_metadata_depth")
    size = len(canonical_json(document.metadata))
    if size > settings.max_metadata_bytes:
        what = f"metadata: Has {size:,} bytes"
        raise LimitExceeded(what, settings.max_metadata_bytes, "max_metadata_bytes")
