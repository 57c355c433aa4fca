"""Time zones as people and crawlers name them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# Hours east of Greenwich. Where a name has several, only the reader's own zone can settle it.
_HOURS: dict[str, tuple[float, ...]] = {
    name: hours
    for hours, names in {
        (-10,): "HST", (-9,): "AKST", (-8,): "PST|AKDT|PACIFIC STANDARD TIME",
        (-7,): "MST|PDT|MOUNTAIN STANDARD TIME|PACIFIC DAYLIGHT TIME",
        (-6,): "MDT|CENTRAL STANDARD TIME|MOUNTAIN DAYLIGHT TIME",
        (-5,): "EST|CDT|EASTERN STANDARD TIME|CENTRAL DAYLIGHT TIME",
        (-4,): "EDT|EASTERN DAYLIGHT TIME", (0,): "UT|WET", (1,): "CET|BST|WEST", (2,): "CEST|EET",
        (3,): "EEST|MSK", (5.5,): "INDIA STANDARD TIME", (7,): "ICT|WIB",
        (8,): "HKT|SGT|AWST|CHINA STANDARD TIME"
        "|中国标准时间|中國標準時間|北京时间|北京時間|台北標準時間",
        (9,): "JST|KST", (10,): "AEST", (11,): "AEDT", (12,): "NZST", (13,): "NZDT",
        (8, -6, -5): "CST", (5.5, 1, 2): "IST", (-4, 3): "AST",
    }.items()
    for name in names.split("|")
}  # fmt: skip
_WITH_SUMMER_TIME = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}
_NAME = re.compile(rf"\(?(?<![A-Z])({'|'.join([*_HOURS, *_WITH_SUMMER_TIME])})(?![A-Z])\)?")
_AMBIGUOUS = re.compile(rf"({'|'.join(name for name in _HOURS if len(_HOURS[name]) > 1)})\b")
# pandas writes +0800 as 800.0.
_OFFSET = re.compile(r"(?:UTC|GMT|Z)? ?(?:([+-]?)(\d\d??):?(00|30|45)?(?:\.0)?)?")


def split_zone_name(text: str) -> tuple[str, str | None]:
    """A text in capitals without the name of its zone, and that name."""
    if not (found := _NAME.search(text)):
        return text, None
    return f"{text[: found.start()]} {text[found.end() :]}".strip(), found[1]


def is_ambiguous(text: str) -> bool:
    """Whether it has a name such as CST, which is China's time as well as Chicago's."""
    return bool(_AMBIGUOUS.search(text.upper()))


def named_zone(name: str, local: tzinfo, moment: datetime) -> tzinfo | None:
    """None if the name stands for several zones, and `local` is none of them at that moment."""
    if name in _WITH_SUMMER_TIME:
        return ZoneInfo(_WITH_SUMMER_TIME[name])
    offsets = [timedelta(hours=hours) for hours in _HOURS[name]]
    offset = offsets[0] if len(offsets) == 1 else local.utcoffset(moment)
    return timezone(offset) if offset is not None and offset in offsets else None


def read_zone(text: str, local: tzinfo) -> tzinfo | None:
    """A zone that stands alone: an offset, a name such as EDT, or one such as Asia/Tokyo."""
    spelled = text.strip().upper()
    rest, name = split_zone_name(spelled)
    if name and not rest:
        return named_zone(name, local, datetime(2025, 1, 1))
    with suppress(ValueError, KeyError, OSError):
        if not (found := _OFFSET.fullmatch(spelled)):
            return ZoneInfo(text.strip()) if "/" in text else None
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    return None
