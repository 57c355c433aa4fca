"""A case's documents by hour or by day."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from casetrace.cases.stories import read_chronicle
from casetrace.cases.tables import Case, Membership
from casetrace.core.pagination import PageRequest, make_cursor
from casetrace.core.times import Window
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.filters import members_of
from casetrace.dashboard.ordering import AnyRow, to_number, to_time
from casetrace.dashboard.schemas import Interval, IntervalRead, Timeline


@dataclass(frozen=True)
class Calendar:
    """The hours or days of a zone, in UTC. When the clocks change, a day has 23 or 25 hours."""

    interval: Interval
    zone: ZoneInfo

    def start_of(self, moment: datetime) -> datetime:
        local = moment.astimezone(self.zone)
        if self.interval == "day":
            return self._midnight(local.date())
        past = timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
        return moment - past

    def end_of(self, moment: datetime) -> datetime:
        if self.interval == "hour":
            return self.start_of(moment) + timedelta(hours=1)
        day = moment.astimezone(self.zone).date() + timedelta(days=1)
        # Where clocks go back across midnight, the next day can have begun already.
        while (end := self._midnight(day)) <= moment:
            day += timedelta(days=1)
        return end

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone).astimezone(UTC)


@dataclass
class _Bucket:
    start: datetime
    end: datetime
    copies: Counter[str] = field(default_factory=Counter)
    members: list[AnyRow] = field(default_factory=list)

    def add(self, member: AnyRow) -> None:
        self.copies[member.copy_key] += 1
        self.members.append(member)

    def leading_key(self, merits: Mapping[int, float]) -> int | None:
        """An hour may have none of the reports that the chronicle kept of its day."""

        def standing(member: AnyRow) -> tuple[float, bool, int, float]:
            merit, copies = merits.get(member.document_key, -math.inf), self.copies[member.copy_key]
            return merit, not member.silent, copies, member.confidence or 0

        leader = max(self.members, key=standing, default=None)
        return None if leader is None else int(leader.document_key)


def read_timeline(
    session: Session,
    case: Case,
    page: PageRequest,
    *,
    interval: Interval,
    window: Window,
    skip_empty: bool,
) -> Timeline:
    """From the first report to the last. Only one page of it is ever built."""
    zone = ZoneInfo(case.corpus.timezone)
    (number,) = page.position_in(interval, 1) or (None,)
    start = None if number is None else to_time(number)
    dated = (
        select(
            *(Membership.document_key, Membership.published_at, Membership.copy_key),
            *(Membership.silent, Membership.confidence),
        )
        .where(members_of(case.key, window))
        .where(Membership.published_at >= start if start else Membership.published_at.is_not(None))
        .order_by(Membership.published_at, Membership.document_key)
    )
    with session.execute(dated.execution_options(yield_per=1000)) as members:
        every = _buckets(members, Calendar(interval, zone), start, skip_empty)
        buckets = list(islice(every, page.limit + 1))
    more = buckets.pop() if len(buckets) > page.limit else None

    merits = {entry.key: entry.merit for entry in read_chronicle(session, case).entries}
    leaders = [bucket.leading_key(merits) for bucket in buckets]
    briefs = briefs_by_key(session, [key for key in leaders if key is not None])
    undated = select(func.count()).where(members_of(case.key), Membership.published_at.is_(None))
    return Timeline(
        items=[
            IntervalRead(
                start=bucket.start.astimezone(zone),
                end=bucket.end.astimezone(zone),
                count=bucket.copies.total(),
                distinct_count=len(bucket.copies),
                leading_report=None if leader is None else briefs[leader],
            )
            for bucket, leader in zip(buckets, leaders, strict=True)
        ],
        next_cursor=None if more is None else make_cursor(interval, to_number(more.start)),
        interval=interval,
        timezone=zone.key,
        undated=session.execute(undated).scalar_one(),
    )


def _buckets(
    members: Iterable[AnyRow], calendar: Calendar, start: datetime | None, skip_empty: bool
) -> Iterator[_Bucket]:
    bucket = None
    for member in members:
        if bucket is None:
            start = start or calendar.start_of(member.published_at)
            bucket = _Bucket(start, calendar.end_of(start))
        while member.published_at >= bucket.end:
            if bucket.copies or not skip_empty:
                yield bucket
            start = bucket.end
            if skip_empty:
                start = max(start, calendar.start_of(member.published_at))
            bucket = _Bucket(start, calendar.end_of(start))
        bucket.add(member)
    if bucket is not None:
        yield bucket
