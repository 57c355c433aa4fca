from datetime import datetime
from functools import cache
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from casetrace.core.errors import coded, from_library
from casetrace.core.schemas import Input, Output, ShortText, at_most
from casetrace.core.times import DEFAULT_TIMEZONE
from casetrace_models import Lexicon, ParameterError

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]

_MOST_ALIASES = 10_000
_timezones = cache(available_timezones)


def _check_timezone(name: str) -> str:
    # Some systems list `localtime`, which is another zone on each host.
    if name == "localtime" or name not in _timezones():
        text = "Unknown time zone. Use an IANA name, such as Asia/Shanghai or UTC"
        raise ValueError(coded("unknown_timezone", text, value=name))
    return name


Timezone = Annotated[ShortText, AfterValidator(_check_timezone)]


class CorpusRead(Output):
    name: str
    description: str | None
    timezone: str
    stop_words: list[str]
    user_words: list[str]
    aliases: dict[str, list[str]]
    min_case_size: int
    retention_days: int | None
    auto_run: dict[str, Any] | None = Field(description="As it was given.")
    document_count: int
    active_run_id: str | None
    created_at: datetime


class CorpusSettings(Input):
    """All but `auto_run`, which holds a request for a run and so is added in `workflows`."""

    answered_by = CorpusRead

    description: str | None = Field(default=None, max_length=10_000)
    timezone: Timezone = Field(
        default=DEFAULT_TIMEZONE, description="For times that are given with no zone."
    )
    stop_words: list[Word] = Field(
        default=[], max_length=100_000, fail_fast=True, description="Words to ignore."
    )
    user_words: list[Word] = Field(
        default=[],
        max_length=100_000,
        fail_fast=True,
        description="Words to keep whole and treat as case elements.",
    )
    aliases: dict[Word, Annotated[list[Word], Field(max_length=100, fail_fast=True)]] = Field(
        default={},
        max_length=_MOST_ALIASES,
        description="For a name, the others that mean the same.",
        examples=[{"刘鑫": ["刘暖曦"]}],
    )
    min_case_size: int = Field(
        default=3, ge=1, le=100, description="Distinct reports that open a case between runs."
    )
    retention_days: int | None = Field(
        default=None,
        ge=1,
        le=36_500,
        description="Delete documents this long after they were published, or else received.",
    )

    _count_aliases = field_validator("aliases", mode="before")(
        staticmethod(at_most(_MOST_ALIASES, "names"))
    )

    @field_validator("aliases")
    @classmethod
    def _check_aliases(cls, aliases: dict[str, list[str]]) -> dict[str, list[str]]:
        try:
            Lexicon().with_aliases(aliases)
        except ParameterError as error:
            text = str(error).removeprefix("aliases: ").rstrip(".")
            raise ValueError(from_library(error, text)) from None
        return aliases
