"""Reads the times that users give."""

from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from zoneinfo import ZoneInfo

from casetrace.errors import Invalid

DEFAULT_TIMEZONE = "Asia/Shanghai"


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
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        moment = None
    # In the first and the last year, a change of zone can overflow.
    if moment is None or moment.year in (MINYEAR, MAXYEAR):
        raise Invalid(
            "invalid_request",
            f"{field}: {text[:50]!r} is not a usable time. "
            "Write it like 2025-05-02, 2025-05-02 14:30 or 2025-05-02T06:30:00Z.",
        )
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)).astimezone(UTC)


def parse_window(since: str | None, until: str | None, timezone: str) -> Window:
    window = Window(parse_time("since", since, timezone), parse_time("until", until, timezone))
    if window.since and window.until and window.since > window.until:
        raise Invalid("invalid_request", "since is later than until. Swap them.")
    return window
