"""Checks one incoming document and gives it its id, whether it came in a request or a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, Protocol

from pydantic import ValidationError

from casetrace.core.dates import Doubt, Order
from casetrace.core.errors import Invalid, LimitExceeded, check_text_length
from casetrace.core.schemas import canonical_json, describe_errors, digest, json_levels
from casetrace.core.settings import Settings
from casetrace.core.times import read_time, unusable_time
from casetrace.documents.schemas import DocumentWrite

RAW_DATE_KEY = "published_at_raw"
CONTENT_ID_LENGTH = 32
REFERENCES = ("repost_of", "comment_of")

# Stored ids depend on this set, so it can never change.
IDENTIFYING_FIELDS = ("title", "text", "url", "source", "author", "published_at")
_TEXT_FIELDS = ("title", "text", "url", "source", "author", "repost_of", "label", "published_at")
_MOST_BYTES_PER_CHARACTER = 6  # in JSON, as \u0001 takes


class Origin(Protocol):
    """The row of a file that a document was read from, where no user vouches for its id."""

    @property
    def id_column(self) -> str | None:
        """The one that was guessed to hold the id. None if the id was made from the content."""

    @property
    def has_lasting_id(self) -> bool:
        """It is a platform's or an export's, and so hardly a number that another file has too."""

    def content_ids(self) -> list[str]:
        """That which its content gives now, and then those that it gave in earlier releases."""

    def former_column_ids(self) -> list[str]:
        """The values that an earlier release may have taken for its id."""


@dataclass(kw_only=True, slots=True)  # not frozen, which takes four times as long to make
class NewDocument:
    """Fit to store. All fields but `date_doubt` and `origin` are columns of `Document`."""

    id: str
    title: str | None
    text: str | None
    url: str | None
    source: str | None
    author: str | None
    published_at: datetime | None
    repost_of: str | None
    comment_of: str | None
    engagement: dict[str, int] | None
    label: str | None
    elements: list[Any]
    user_metadata: dict[str, Any]
    date_doubt: Doubt | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False)

    @property
    def warning(self) -> str | None:
        if not self.date_doubt:
            return None
        return (
            f"published_at: {self.user_metadata[RAW_DATE_KEY][:50]!r} {self.date_doubt}. "
            f"The document has no date; the value is kept in metadata.{RAW_DATE_KEY}."
        )


def admit(
    given: object,
    timezone: str | tzinfo,
    settings: Settings,
    *,
    date_order: Order | None = None,
    keep_unreadable_date: bool = False,
    counts: dict[str, int] | None = None,
    origin: Origin | None = None,
) -> NewDocument:
    """Raises `Invalid`, naming the field at fault. A date in doubt moves to the metadata.

    `counts` are for its engagement, and need no checking.
    """
    try:
        document = DocumentWrite.model_validate(given)
    except ValidationError as error:
        raise Invalid("invalid_request", describe_errors(error.errors())) from None
    _check_texts(document, settings)
    written = document.published_at or ""
    moment = read_time(written, timezone, date_order) if written else None
    if moment is Doubt.UNREADABLE and not keep_unreadable_date:
        raise unusable_time("published_at", written, moment)
    metadata, doubt = document.metadata or {}, None
    if isinstance(moment, Doubt):
        metadata, doubt, moment = metadata | {RAW_DATE_KEY: written}, moment, None
    _check_metadata(metadata, settings)
    if document.engagement:
        counts = (counts or {}) | document.engagement.model_dump(exclude_none=True)
    return NewDocument(
        id=document.id or content_id(vars(document)),
        title=document.title,
        text=document.text,
        url=document.url,
        source=document.source,
        author=document.author,
        published_at=moment,
        repost_of=document.repost_of,
        comment_of=document.comment_of,
        engagement=counts or None,
        label=document.label,
        elements=[element.model_dump() for element in document.elements or []],
        user_metadata=metadata,
        date_doubt=doubt,
        origin=origin,
    )


def content_id(given: Mapping[str, Any]) -> str:
    content = {name: given.get(name) for name in IDENTIFYING_FIELDS}
    if parent := given.get("comment_of"):  # the same words under two posts are two comments
        content["comment_of"] = parent
    return digest(content)[:CONTENT_ID_LENGTH]


def check_count(count: int, settings: Settings) -> None:
    if count > settings.max_request_documents:
        what = f"The request has {count:,} documents"
        raise LimitExceeded(what, settings.max_request_documents, "max_request_documents")


def usable_id(given: object) -> str | None:
    """The id of a document that was refused, unless the id is at fault too."""
    if not isinstance(given, dict):
        return None
    try:
        return DocumentWrite(id=given.get("id"), text="-").id
    except ValidationError:
        return None


def _check_texts(document: DocumentWrite, settings: Settings) -> None:
    for name in _TEXT_FIELDS:
        if text := getattr(document, name):
            check_text_length(name, text, settings.max_text_characters)


def _check_metadata(metadata: dict[str, Any], settings: Settings) -> None:
    # Spares a file's columns, which are short texts, the slow count below.
    if all(type(value) is str for value in metadata.values()):
        characters = sum(map(len, metadata)) + sum(map(len, metadata.values())) + len(metadata)
        if characters * _MOST_BYTES_PER_CHARACTER < settings.max_metadata_bytes:
            return
    levels = json_levels(metadata)
    depth = sum(any(isinstance(item, dict | list) for item in level) for level in levels)
    if depth > settings.max_metadata_depth:
        what = f"metadata: Has {depth} levels"
        raise LimitExceeded(what, settings.max_metadata_depth, "max_metadata_depth")
    size = len(canonical_json(metadata))
    if size > settings.max_metadata_bytes:
        what = f"metadata: Has {size:,} bytes"
        raise LimitExceeded(what, settings.max_metadata_bytes, "max_metadata_bytes")
