from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from casetrace.cases.tables import CaseStatus, Cause, CorrectionType
from casetrace.core.schemas import Input, Output, ShortText
from casetrace.documents.schemas import DocumentIds
from casetrace.runs.schemas import ElementCount
from casetrace_models import Conflict

CaseName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class CaseRead(Output):
    id: str
    status: CaseStatus
    name: str = Field(
        description="The name that a user gave it, or else a member's headline.",
        examples=["骗取三千余名老人投资款，王某文被判无期"],
    )
    size: int = Field(description="Its reports: all of its documents but the comments.")
    comment_count: int
    distinct_size: int = Field(description="Copies, near copies and reposts count once.")
    keywords: list[str] = Field(examples=[["养老", "集资"]])
    elements: list[ElementCount]
    region: list[str] = Field(
        description="Where it happened, from the top down. Empty if its reports do not agree.",
        examples=[["辽宁", "盘锦"]],
    )
    created_at: datetime
    first_published_at: datetime | None
    last_published_at: datetime | None


class GrowingCase(CaseRead):
    growth: int = Field(description="Its documents in the last `window`, less the window before.")


class CaseUpdate(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "榆泊养老诈骗案"}]})
    answered_by = GrowingCase

    name: CaseName | None = Field(description="Null goes back to the automatic name.")


class CaseCreate(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"document_ids": ["a1", "a2"], "name": "榆泊养老诈骗案"}]}
    )

    document_ids: DocumentIds
    name: CaseName | None = None
    from_case_id: ShortText | None = Field(
        default=None, description="Refuse the request unless this case holds all the documents."
    )


class CaseMerge(Input):
    case_ids: list[ShortText] = Field(min_length=1, max_length=1000)


class Move(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"document_ids": ["a1"], "case_id": None}]}
    )

    document_ids: DocumentIds
    case_id: ShortText | None = Field(description="Null means no case.")


class CorrectionRead(Output):
    id: str
    type: CorrectionType
    created_at: datetime
    key: str | None = Field(description="The name of the API key that made it, if one was used.")
    case_id: str | None = Field(description="The case that was named, joined, made or moved to.")
    name: str | None
    case_ids: list[str] = Field(description="In a merge, the cases that joined.")
    document_ids: list[str] = Field(description="In a move or a new case, those that still exist.")


class Assigned(Output):
    case_id: str | None = Field(default=None, description="Null for no known case.")
    confidence: float = Field(
        default=0.0, description="The probability that it is of that case; 0 without a case."
    )
    similar_case_id: str | None = Field(
        default=None, description="Only where `case_id` is null: the case that it resembles most."
    )
    conflicts: list[Conflict] = Field(
        default_factory=list,
        description="Where it differs from its case, or else from the similar case.",
    )


class AssignedBatch(Output):
    items: list[Assigned] = Field(description="In the order of the request.")


class ChangeRead(Output):
    """The fields after `case_id` come only with the types that they name."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    seq: int = Field(description="Counts from 1, with no gaps.")
    type: str = Field(
        description="`case.created`, `case.renamed`, `case.merged`, `case.emptied`, "
        "`document.assigned`, `document.removed` or `run.activated`. Ignore any other."
    )
    at: datetime
    cause: Cause
    case_id: str | None = Field(description="Null only in `run.activated`.")
    document_id: str | None = Field(default=None, description="`document.*`")
    previous_case_id: str | None = Field(default=None, description="`document.assigned`")
    deleted: bool = Field(default=False, description="`document.removed`: it no longer exists.")
    reopened: bool = Field(default=False, description="`case.created`: the id is not new.")
    headline: str | None = Field(
        default=None, description="`case.created`: its headline now, or its heir's. Null if empty."
    )
    split_from: str | None = Field(
        default=None, description="`case.created`: the case that most of its documents came out of."
    )
    new_incident: bool = Field(
        default=False,
        description="`case.created`: most of its reports came since the previous activation, "
        "and no earlier case announced them.",
    )
    name: str | None = Field(default=None, description="`case.renamed`: null if it is automatic.")
    merged_into: str | None = Field(default=None, description="`case.merged`")
    run_id: str | None = Field(default=None, description="`run.activated`")
    previous_run_id: str | None = Field(default=None, description="`run.activated`")


class ChangePage(Output):
    items: list[ChangeRead]
    next_cursor: str = Field(description="Never null: poll with it.")
    has_more: bool
