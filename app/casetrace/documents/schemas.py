import re
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from casetrace.core.counts import read_count
from casetrace.core.errors import coded
from casetrace.core.schemas import Failure, Input, KnownFields, Output, ShortText, Unchecked
from casetrace.documents.tables import AssignmentState, PinnedBy

_MAX_ID_BYTES = 2000  # PostgreSQL cannot index much more
_FIRST_INEXACT_FLOAT = 2**53


def _number_as_text(value: object) -> object:
    if type(value) is float and value.is_integer():
        if abs(value) >= _FIRST_INEXACT_FLOAT:
            text = f"The number {value} has lost its last digits. Send it as a string"
            raise ValueError(coded("number_lost_digits", text))
        value = int(value)  # a table with gaps in a column writes 7 as 7.0
    return str(value) if type(value) in (int, float) else value


TextOrNumber = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]
ShortTextOrNumber = Annotated[
    ShortText, BeforeValidator(_number_as_text, json_schema_input_type=ShortText | float)
]
DocumentIds = Annotated[
    list[ShortTextOrNumber],
    Field(min_length=1, max_length=10_000),
    AfterValidator(lambda ids: list(dict.fromkeys(ids))),
]


class Element(Input):
    text: str = Field(min_length=1, max_length=200)
    type: str = Field(min_length=1, max_length=64, examples=["person", "place", "organization"])


def _require_count(value: object) -> int | None:
    count = read_count(value)
    if count is None and value is not None:
        raise ValueError('Give a whole number from 0, a text such as "1.2万", or null')
    return count


_Count = Annotated[
    int | None,
    BeforeValidator(
        _require_count, json_schema_input_type=Annotated[int, Field(ge=0)] | str | None
    ),
]


class EngagementWrite(Input):
    reposts: _Count = None
    comments: _Count = None
    likes: _Count = None
    views: _Count = None


class Engagement(Output):
    """A count is null where it is not known."""

    reposts: int | None = None
    comments: int | None = None
    likes: int | None = None
    views: int | None = None


class DocumentRead(Output):
    id: str
    title: str | None
    text: str | None
    url: str | None
    source: str | None
    author: str | None
    published_at: datetime | None
    repost_of: str | None
    comment_of: str | None
    engagement: Annotated[Engagement, BeforeValidator(lambda counts: counts or {})]
    label: str | None
    elements: list[Element]
    metadata: dict[str, Any] = Field(validation_alias=AliasChoices("user_metadata", "metadata"))
    received_at: datetime
    case_id: str | None = None
    assignment: AssignmentState = Field(
        default="none",
        description="`pinned` by a correction, `assigned` by a run or on arrival, `none` without a "
        "case, or `pending` until a worker has looked at it.",
    )
    pinned_by: PinnedBy | None = Field(
        default=None,
        exclude_if=lambda pin: pin is None,
        description="Only if it is pinned: by a `move` or a new case that names it, by a known "
        "case's `keywords`, or with its whole `group`, by a merge or a split.",
    )


class DocumentWrite(Input):
    """One report, post or comment. It needs a title or a text."""

    answered_by = DocumentRead

    id: TextOrNumber | None = Field(default=None, description="Made from the content if left out.")
    title: str | None = None
    text: str | None = None
    url: str | None = None
    source: str | None = None
    author: str | None = None
    published_at: TextOrNumber | None = Field(
        default=None,
        description="ISO 8601, Unix time, or a date as people write it, such as 2025年5月2日 14:30."
        " With no zone, it is read in the corpus's.",
    )
    repost_of: TextOrNumber | None = Field(default=None, description="The id of the original.")
    comment_of: TextOrNumber | None = Field(
        default=None, description="The id of the document that it comments on, and follows."
    )
    engagement: EngagementWrite | None = None
    label: TextOrNumber | None = Field(
        default=None, description="The true case. Used only for scoring."
    )
    elements: Annotated[list[Element], Field(fail_fast=True)] | None = Field(
        default=None, max_length=1000
    )
    metadata: dict[str, Any] | None = None

    @field_validator("id")
    @classmethod
    def _check_id(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not 0 < len(value.encode()) <= _MAX_ID_BYTES:
            text = f"Give 1 to {_MAX_ID_BYTES:,} bytes of UTF-8, or no id"
            raise ValueError(coded("id_length", text, limit=_MAX_ID_BYTES))
        if re.search(r"[\x00-\x1f]", value):
            text = "Holds a line break or another control character. Remove it"
            raise ValueError(coded("control_character", text))
        return value

    @field_validator("comment_of")
    @classmethod
    def _check_parent(cls, value: str | None) -> str | None:
        return cls._check_id(value or None)

    @model_validator(mode="after")
    def _require_content(self) -> Self:
        if not (self.title or "").strip() and not (self.text or "").strip():
            raise ValueError(coded("no_content", "A document needs a title or a text"))
        return self


class DocumentBatch(KnownFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "documents": [
                        {
                            "id": "a1",
                            "title": "榆泊警方通报养老诈骗案",
                            "text": "王某文涉嫌集资诈骗，已被榆泊警方刑事拘留。",
                            "published_at": "2025-03-02 14:30",
                        },
                        {"id": "a2", "text": "榆泊养老诈骗案开庭，王某文被控集资诈骗。"},
                    ]
                }
            ]
        },
    )

    # Checked one by one later, so that a bad one can be skipped.
    documents: list[Unchecked[DocumentWrite]]


class DocumentReceipt(Output):
    id: str | None = Field(description="Null for a skipped document that gave no usable id.")
    case_id: str | None = None
    error: Failure | None = Field(default=None, exclude_if=lambda error: error is None)
    warning: str | None = Field(
        default=None,
        exclude_if=lambda warning: warning is None,
        description="Says why the document was stored without its date.",
    )


class BatchReceipt(Output):
    """The four counts add up to the number of items, which are in the order of the request."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    items: list[DocumentReceipt] = Field(default_factory=list)
