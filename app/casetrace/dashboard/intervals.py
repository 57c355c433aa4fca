"""The hours and days of a zone. All times are in UTC, where they add and compare truly."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from casetrace.dashboard.schemas import Interval


@dataclass(frozen=True)
class Calendar:
    """When the clocks change, a day has 23 or 25 hours."""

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
