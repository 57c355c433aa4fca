from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from casetrace.cases.tables import CaseStatus, Cause, CorrectionType
from casetrace.core.errors import coded
from casetrace.core.schemas import Input, Output, ShortText
from casetrace.documents.queries import Terms
from casetrace.documents.schemas import DocumentIds
from casetrace.runs.schemas import ElementCount
from casetrace_models import Conflict, Stage

CaseName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Example = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


def _one_line(tag: str) -> str:
    tidy = " ".join("".join(c for c in tag if c.isprintable() or c.isspace()).split())
    if not tidy:
        raise ValueError(coded("empty_text", "A tag needs a visible character"))
    return tidy


Tag = Annotated[str, Field(max_length=100), AfterValidator(_one_line)]


FromCases = Annotated[
    dict[ShortText, ShortText | None],
    Field(
        max_length=10_000,
        description="For a document's id, the case in which you saw it, or null for none. "
        "The request is refused if it is somewhere else by now.",
    ),
]


class RuleRead(Output):
    keywords: list[str]
    exclude: list[str]


class RuleWithExamples(RuleRead):
    examples: list[str]


class CaseRead(Output):
    id: str
    status: CaseStatus
    name: str = Field(
        description="The name that a user gave it, or else a member's headline.",
        examples=["骗取三千余名老人投资款，王某文被判无期"],
    )
    short_name: str = Field(
        description="The name that a user gave it, or else who or where, and what.",
        examples=["榆泊养老诈骗案"],
    )
    latest_headline: str | None = Field(description="Of its latest development.")
    stage: Stage | None = Field(
        description="The one that a user set, or else its latest milestone that has a name."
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
    started_at: datetime | None = Field(description="When reporting began, stray dates aside.")
    tags: list[str]
    note: str | None
    muted: bool = Field(description="A muted case is in no briefing or alert.")
    rule: RuleRead | None = Field(description="What a known case was made with. Otherwise null.")


class GrowingCase(CaseRead):
    growth: int = Field(description="Its documents in the last `window`, less the window before.")
    window_count: int = Field(description="Its reports in the last `window`.")
    heat: float = Field(description="Grows with those reports, their sources and engagement.")


class CaseUpdate(Input):
    """Give at least one field. Those left out stay as they are."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "榆泊养老诈骗案"}]})
    answered_by = GrowingCase

    name: CaseName | None = Field(default=None, description="Null goes back to the automatic name.")
    stage: Stage | None = Field(default=None, description="Null goes back to the automatic stage.")
    tags: list[Tag] | None = Field(
        default=None, max_length=100, fail_fast=True, description="They replace those that it has."
    )
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)] | None = None
    muted: bool = False

    @model_validator(mode="after")
    def _require_a_field(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("Give at least one of name, stage, tags, note and muted")
        return self


class CaseCreate(Input):
    """Give `document_ids`, or for a known case a `name` and `keywords`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"document_ids": ["a1", "a2"], "name": "榆泊养老诈骗案"},
                {"name": "榆泊养老诈骗案", "keywords": ["榆泊", "养老"]},
            ]
        }
    )

    document_ids: DocumentIds = Field(default_factory=list)
    name: CaseName | None = None
    from_case_id: ShortText | None = Field(
        default=None, description="Refuse the request unless this case holds all the documents."
    )
    from_cases: FromCases = Field(default={})
    pin_rest: bool = Field(
        default=False, description="Also pin the reports that stay in the case `from_case_id`."
    )
    keywords: Terms = Field(default=[], description="A report that has them all belongs.")
    exclude: Terms = Field(default=[], description="A report that has any of them does not.")
    examples: list[Example] = Field(
        default=[], max_length=20, fail_fast=True, description="Texts that tell of it."
    )

    @model_validator(mode="after")
    def _require_one_kind(self) -> Self:
        if self.pin_rest and self.from_case_id is None:
            raise ValueError("pin_rest needs from_case_id")
        if self.document_ids:
            if self.keywords or self.exclude or self.examples:
                raise ValueError("Give document_ids or keywords, exclude and examples, not both")
        elif not self.keywords:
            text = "Give document_ids, or a name and at least one of keywords"
            raise ValueError(coded("missing", text, "keywords"))
        elif self.name is None or self.from_case_id is not None or self.from_cases:
            text = "A case with keywords needs a name, and takes no from_case_id"
            raise ValueError(text if self.name else coded("missing", text, "name"))
        return self


class CaseMerge(Input):
    case_ids: list[ShortText] = Field(min_length=1, max_length=1000)


class Move(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"document_ids": ["a1"], "case_id": None}]}
    )

    document_ids: DocumentIds
    case_id: ShortText | None = Field(description="Null means no case.")
    from_cases: FromCases = Field(default={})


class CorrectionRead(Output):
    id: str
    type: CorrectionType
    created_at: datetime
    key: str | None = Field(description="The name of the API key that made it, if one was used.")
    case_id: str | None = Field(description="The case that was changed, made or moved to.")
    name: str | None
    case_ids: list[str] = Field(description="In a merge or a known case, the cases that joined.")
    document_ids: list[str] = Field(description="In a move or a new case, those that still exist.")
    annotation: dict[str, Any] | None = Field(
        description="In an annotation, what it set of `stage`, `tags`, `note` and `muted`."
    )
    rule: RuleWithExamples | None = Field(description="In a known case, what it was made with.")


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
