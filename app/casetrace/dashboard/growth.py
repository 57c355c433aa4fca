"""How fast cases grow: their documents in the last window, less those in the one before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from fastapi import Depends, Query
from sqlalchemy import ColumnElement, case, func, literal, select
from sqlalchemy.orm import Session

from casetrace.cases.schemas import CaseRead, GrowingCase
from casetrace.cases.tables import Case, Membership
from casetrace.core.errors import Invalid
from casetrace.core.times import Window, parse_time
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.filters import members_of
from casetrace.dashboard.heat import Attention, CaseKeys, read_attention
from casetrace.documents.service import newest_date

_LONGEST_WINDOW = timedelta(days=2000)  # so a day given in seconds is refused, not misread
_UNIT_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_NUMBER = r"\d{1,9}(?:\.\d{1,9})?"
_PART = re.compile(
    rf"({_NUMBER}) ?(w|weeks?|d|days?|h|hours?|m|min|minutes?|s|seconds?)(?![a-z]) ?"
)
# Before its T, ISO 8601's M is months, which have no fixed length.
_ISO = re.compile(rf"p((?:{_NUMBER}[wd])*)(?:t((?:{_NUMBER}[hms])+))?")


def parse_duration(text: str) -> timedelta:
    """Such as `24h`, `1d12h`, `7 days` or `PT24H`. A bare number is hours."""
    spelled = text.strip().lower()
    if re.fullmatch(_NUMBER, spelled):
        spelled += "h"
    elif iso := _ISO.fullmatch(spelled):
        spelled = "".join(iso.groups(""))
    seconds = sum(float(count) * _UNIT_SECONDS[unit[0]] for count, unit in _PART.findall(spelled))
    if _PART.sub("", spelled) or not 1 <= seconds <= _LONGEST_WINDOW.total_seconds():
        raise Invalid(
            "invalid_request",
            f"window: {text[:50]!r} is not a length of time from 1 second to "
            f"{_LONGEST_WINDOW.days:,} days. Write it like 90m, 24h, 7d or PT24H. "
            "A bare number is hours.",
        )
    return timedelta(seconds=seconds)


@dataclass(frozen=True)
class Growth:
    """The last window holds `end` and not its own start. Without an `end`, nothing grows."""

    window: timedelta
    end: datetime | None

    @classmethod
    def up_to(
        cls, session: Session, corpus: Corpus, window: timedelta, as_of: str | None = None
    ) -> Self:
        """Up to the time that a user gave, or else to the newest report."""
        end = parse_time("as_of", as_of, corpus.timezone)
        return cls(window, end or newest_date(session, corpus.key))

    def of_case(self) -> ColumnElement[int]:
        """For a query of `Case`. Only cases with a recent document cost anything."""
        if self.end is None:
            return literal(0)
        middle = self._one_back(self.end)
        start = self._one_back(middle)
        date = Membership.published_at
        change = select(func.coalesce(func.sum(case((date > middle, 1), else_=-1)), 0)).where(
            members_of(Case.key), date > start, date <= self.end
        )
        return case((Case.last_published_at > start, change.scalar_subquery()), else_=0)

    def read_cases(self, session: Session, keys: Sequence[int]) -> list[GrowingCase]:
        """In the order of `keys`."""
        query = select(Case, self.of_case()).where(Case.key.in_(keys))
        attention = self.attention(session, keys)
        found = {
            each.key: _present(each, growth, attention.get(each.key, Attention()))
            for each, growth in session.execute(query)
        }
        return [found[key] for key in keys]

    def attention(self, session: Session, cases: CaseKeys) -> dict[int, Attention]:
        if self.end is None:
            return {}
        last = Window(
            self._one_back(self.end) + timedelta.resolution, self.end + timedelta.resolution
        )
        return read_attention(session, cases, last)

    def _one_back(self, moment: datetime) -> datetime:
        return moment - min(self.window, moment - datetime.min.replace(tzinfo=UTC))


def _present(stored: Case, growth: int, attention: Attention) -> GrowingCase:
    fields = {name: getattr(stored, name) for name in CaseRead.model_fields}
    return GrowingCase(**fields, growth=growth, window_count=attention.reports, heat=attention.heat)


async def _growth_window(
    window: Annotated[
        str,
        Query(
            max_length=100,
            description="What `growth`, `window_count` and `heat` are counted over, such as `90m`, "
            "`24h`, `7d` or `PT24H`. A bare number is hours.",
        ),
    ] = "24h",
) -> timedelta:
    return parse_duration(window)


GrowthWindow = Annotated[timedelta, Depends(_growth_window)]


AsOf = Annotated[
    str | None,
    Query(description="The time that windows count back from. By default, the newest report's."),
]
