from datetime import datetime
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import ConfigDict, Field, StringConstraints, field_validator

from casetrace.schemas import Input, Name, Output
from casetrace.times import DEFAULT_TIMEZONE

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]

_timezones = cache(available_timezones)


class CorpusRead(Output):
    name: str
    description: str | None
    timezone: str
    stop_words: list[str]
    user_words: list[str]
    document_count: int
    active_run_id: str | None
    created_at: datetime


class CorpusUpdate(Input):
    """Fields that are left out stay as they are. Stored times and finished runs do not change."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"stop_words": ["本报讯"]}]})
    answered_by = CorpusRead

    description: str | None = Field(default=None, max_length=10_000)
    timezone: str = Field(
        default=DEFAULT_TIMEZONE, description="For times that are given with no zone."
    )
    stop_words: list[Word] = Field(default=[], max_length=100_000, description="Words to ignore.")
    user_words: list[Word] = Field(
        default=[],
        max_length=100_000,
        description="Words to keep whole and treat as case elements.",
    )

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        # Some systems list `localtime`, which is another zone on each host.
        if name == "localtime" or name not in _timezones():
            raise ValueError("Unknown time zone. Use an IANA name, such as Asia/Shanghai or UTC")
        return name


class CorpusCreate(CorpusUpdate):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "news", "description": "Court and police news"}]}
    )

    name: Name
