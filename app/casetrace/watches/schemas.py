import datetime as dt
import re
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from casetrace.briefings.schemas import Briefing
from casetrace.core.errors import coded
from casetrace.core.schemas import Input, Output, ShortText
from casetrace.documents.queries import Term, Terms
from casetrace.watches.tables import AlertType, DeliveryStatus, Trigger
from casetrace_models import Stage, fold


def _time_of_day(text: str) -> str:
    if not (parts := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", fold(text).strip())):
        advice = "Give a time of day in the corpus's zone, such as 08:30"
        raise ValueError(coded("invalid_time_of_day", advice))
    return f"{parts[1]:0>2}:{parts[2]}"


def _without_repeats(triggers: list[Trigger]) -> list[Trigger]:
    if not triggers:
        advice = "Give at least one of report, new_case, spike, stage and briefing"
        raise ValueError(coded("no_trigger", advice))
    return list(dict.fromkeys(triggers))


WatchName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Triggers = Annotated[list[Trigger], Field(max_length=20), AfterValidator(_without_repeats)]


class WatchRead(Output):
    id: str
    name: str
    any: list[str]
    all: list[str]
    none: list[str]
    region: str | None
    case_ids: list[str]
    on: list[Trigger]
    channel: str | None
    cooldown_seconds: int
    at: str
    created_at: dt.datetime
    next_briefing_at: dt.datetime | None


class _WatchFields(Input):
    answered_by = WatchRead

    any: Terms = Field(default=[], description="Words or names, of which one must occur.")
    all: Terms = Field(default=[], description="Each of these must occur.")
    none: Terms = Field(default=[], description="None of these may occur.")
    region: Term | None = Field(default=None, description="Where it happened, or a place above.")
    case_ids: list[ShortText] = Field(
        default=[], max_length=1000, fail_fast=True, description="Only these cases and their heirs."
    )
    channel: ShortText | None = Field(
        default=None, description="A name from `GET /v1/channels`. With none, poll the alerts."
    )
    cooldown_seconds: int = Field(
        default=0,
        ge=0,
        le=30 * 86_400,
        description="The least time between two alerts of one type. What comes meanwhile waits.",
    )
    at: Annotated[str, Field(max_length=20), AfterValidator(_time_of_day)] = Field(
        default="08:00", description="When the briefing is sent, in the corpus's zone."
    )


class WatchCreate(_WatchFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "养老诈骗", "all": ["养老", "诈骗"], "on": ["new_case", "stage"]}]
        }
    )

    name: WatchName
    on: Triggers


class WatchUpdate(_WatchFields):
    """Give at least one field. Those left out stay as they are."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"cooldown_seconds": 600}]})

    name: WatchName = Field(default_factory=str)
    on: Triggers = Field(default_factory=list)

    @model_validator(mode="after")
    def _require_a_field(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("Give at least one field to change")
        return self


class Delivery(Output):
    status: DeliveryStatus
    channel: str
    attempts: int
    next_attempt_at: dt.datetime | None
    delivered_at: dt.datetime | None
    error: str | None = Field(description="Why the last attempt failed, or why none is made.")


class FindingRead(Output):
    type: AlertType
    case_id: str | None = Field(default=None, description="As it was then. It may redirect now.")
    case_name: str | None = Field(default=None, description="That case's short name now.")
    document_id: str | None = Field(default=None, description="Null once it is deleted.")
    title: str | None = Field(default=None, description="Null once its text is deleted.")
    url: str | None = Field(default=None, description="The document's.")
    stage: Stage | None = Field(default=None, description="`stage`: the milestone's.")
    count: int | None = Field(
        default=None, description="`spike`: the reports of 24 hours. `digest`: its findings."
    )
    usual_count: float | None = Field(default=None, description="`spike`: those of a usual day.")
    date: dt.date | None = Field(default=None, description="`briefing`: the day that it tells of.")


class AlertBody(FindingRead):
    id: str
    corpus: str
    watch_id: str
    watch_name: str
    at: dt.datetime
    counts: dict[str, int] | None = Field(description="`digest`: its findings, by type.")
    items: list[FindingRead] | None = Field(description="`digest`: up to 20 of them.")


class AlertRead(AlertBody):
    delivery: Delivery | None = Field(description="Null if its watch had no channel.")


class AlertPayload(AlertBody):
    """What a webhook receives."""

    briefing: Briefing | None


class AlertPage(Output):
    items: list[AlertRead]
    next_cursor: str = Field(description="Never null: poll with it.")
    has_more: bool


class ChannelRead(Output):
    name: str
    kind: str = Field(examples=["webhook", "wecom", "dingtalk", "feishu", "slack", "mail"])
