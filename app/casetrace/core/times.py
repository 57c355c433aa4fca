"""Reads the times that users give."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from casetrace.core.dates import Doubt, Order, read_date
from casetrace.core.errors import Invalid, coded

DEFAULT_TIMEZONE = "Asia/Shanghai"

_LOST_PLUS = re.compile(r":\d\d(\.\d+)? \d\d:?\d\d$")


@dataclass(frozen=True)
class Window:
    """From `since` up to, but without, `until`. None leaves that end open."""

    since: datetime | None = None
    until: datetime | None = None


def now() -> datetime:
    return datetime.now(UTC)


def read_time(text: str, timezone: str | tzinfo, order: Order | None = None) -> datetime | Doubt:
    """In UTC. A time that names no zone is read in `timezone`."""
    zone = ZoneInfo(timezone) if isinstance(timezone, str) else timezone
    moment = read_date(text, order, zone)
    if isinstance(moment, Doubt):
        return moment
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def unusable_time(field: str, text: str, doubt: Doubt) -> Invalid:
    advice = "Write it like 2025-05-02, 2025-05-02 14:30 or 2025-05-02T06:30:00Z."
    if _LOST_PLUS.search(text):
        advice = "Its zone has no sign. In a URL, write + as %2B."
    detail = f"{field}: {text[:50]!r} {doubt}. {advice}"
    message = coded("unusable_time", detail, field, value=text, doubt=doubt.name.lower())
    return Invalid("invalid_request", message)


def parse_time(field: str, text: str | None, timezone: str) -> datetime | None:
    """Like `read_time`, but refuses a time that is in doubt."""
    if text is None:
        return None
    moment = read_time(text, timezone)
    if isinstance(moment, Doubt):
        raise unusable_time(field, text, moment)
    return moment


def parse_window(since: str | None, until: str | None, timezone: str) -> Window:
    window = Window(parse_time("since", since, timezone), parse_time("until", until, timezone))
    if window.since and window.until and window.since > window.until:
        message = coded("since_after_until", "since is later than until. Swap them.", "since")
        raise Invalid("invalid_request", message)
    return window
