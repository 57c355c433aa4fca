"""Reads the times that users give."""

import re
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from zoneinfo import ZoneInfo

from casetrace.errors import Invalid

DEFAULT_TIMEZONE = "Asia/Shanghai"

# Python alone takes more: it reads a Unix time such as 1701011200000 as a day in 1701.
_DATE_FIRST = re.compile(r"\d{4}-\d\d-\d\d($|[T ])")
_LOST_PLUS = re.compile(r":\d\d(\.\d+)? \d\d:?\d\d$")


@dataclass(frozen=True)
class Window:
    """From `since` up to, but without, `until`. None leaves that end open."""

    since: datetime | None = None
    until: datetime | None = None


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(field: str, text: str | None, timezone: str) -> datetime | None:
    """An ISO 8601 date or time, in UTC. One that names no zone is read in `timezone`."""
    if text is None:
        return None
    moment = _read_iso(text.strip().upper())
    if moment is None:
        advice = "Write it like 2025-05-02, 2025-05-02 14:30 or 2025-05-02T06:30:00Z."
        if _LOST_PLUS.search(text):
            advice = "Its zone has no sign. In a URL, write + as %2B."
        raise Invalid("invalid_request", f"{field}: {text[:50]!r} is not a usable time. {advice}")
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)).astimezone(UTC)


def parse_window(since: str | None, until: str | None, timezone: str) -> Window:
    window = Window(parse_time("since", since, timezone), parse_time("until", until, timezone))
    if window.since and window.until and window.since > window.until:
        raise Invalid("invalid_request", "since is later than until. Swap them.")
    return window


def _read_iso(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    # In the first and the last year, a change of zone can overflow.
    return moment if _DATE_FIRST.match(text) and MINYEAR < moment.year < MAXYEAR else None
