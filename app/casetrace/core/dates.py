"""Reads a date as people write it, and says why where it cannot be sure. It never guesses.

dateutil reads the months' names. The rest is by hand: of the tests' 27 spellings of one moment,
dateutil refused 11, and dateparser refused 4, misread 3 and took a hundred times as long.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from typing import Any

from dateutil import parser

from casetrace.core.zones import named_zone, split_zone_name


class Doubt(StrEnum):
    NO_YEAR = "has no year"
    NO_DAY = "has no day"
    RELATIVE = "is relative to a time that is not known"
    AMBIGUOUS = "does not show which number is the day and which the month"
    UNKNOWN_ZONE = "has a zone whose name stands for several"
    UNREADABLE = "is not a usable time"


class Order(StrEnum):
    """Of the numbers in a date such as 03/04/2025."""

    DAY_FIRST = "day/month/year"
    MONTH_FIRST = "month/day/year"
    YEAR_FIRST = "year/month/day"


class _English(parser.parserinfo):
    # With every short form, such as Febr.
    MONTHS: list[Any] = [  # noqa: RUF012
        tuple(names[-1][:length] for length in range(3, 10)) for names in parser.parserinfo.MONTHS
    ]

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil's own reads two digits by today's date, so a file could change its meaning."""
        if century_specified or year >= 100:
            return year
        return _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100


_ENGLISH = _English()
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_SHORT_YEAR = 1969  # as POSIX reads two digits

# Python alone takes more: it reads a Unix time such as 1701011200000 as a day in 1701.
_ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ])|\d{8}T")
_YEAR_LEADS = re.compile(r"\d{4}|$")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)?Z?)?")
_USUAL = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?: (\d\d?):(\d\d)(?::(\d\d))?)?")
_UNIX_SECONDS = re.compile(r"[1-9]\d{8}(\.\d+)?|1\d{9}(\.\d+)?")
_UNIX_MILLISECONDS = re.compile(r"([3-9]\d{11}|1\d{12})(\.0+)?")
_EXCEL_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # 1954 to 2091
_LABEL = (
    r"(?:(?:文章|信息|稿件)?[来來]源|SOURCE|作者|记者|(?:责任)?编辑"
    r"|(?:浏览|阅读|点击)(?:次?数|量)?)"
)
_NOISE = re.compile(
    r"^(发布|发表|更新)?于|(发布|发表|更新)?(?<!北京)(时间|日期) ?:"
    r"|^(PUBLISHED|POSTED|UPDATED)( ON)?:?"
    r"|[\[\]【】·]|(?<=\d{4} )UTC$"
    # What a page has on the same line: before the date up to a space, and after it to the end.
    rf"|^{_LABEL} ?: ?\S+|[|·/]? ?({_LABEL}[ :]|来自|\bBY\b).*"
    r"|\(?(星期|周)[一二三四五六日天]\)?"
    r"|\b(MON|TUES?|WED(NES)?|THU(RS?)?|FRI|SAT(UR)?|SUN)(DAY)?\b\.?|\bAT\b|\bOF\b|,"
    r"|(?<=\d)(ST|ND|RD|TH)\b"
)
_CLOCK = re.compile(
    r"(?:(?<=\d)T|(?P<period>凌晨|早[上晨]?|清晨|上午|中午|下午|傍晚|晚[上间]?|深夜|夜[里间]?)\s*)?(?<!\d)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:\.(?P<fraction>\d+))?)?"
    r"|[时時点點](?:(?P<minute_zh>\d\d?)分?(?:(?P<second_zh>\d\d?)秒)?|(?P<half_hour>半))?[许許]?|(?=\s*[AP]\.?M\b))"
    r"(?:\s*(?P<half>[AP])\.?M\b\.?)?"
    r"(?:\s*(?P<utc>Z|UTC|GMT))?"
    r"(?:\s*(?P<sign>[+-])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>[0-5]\d))?(?:\s*\(.*\))?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4}|\d\d(?= ?年)) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?) ?[日号號.]?")
_THREE_NUMBERS = re.compile(r"(?<!\d)(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY = r"(0?[1-9]|[12]\d|3[01])"
# With M for a month's name. In any other, dateutil would fill a gap or swap the day and the year.
_NAMED_MONTH = re.compile(rf"({_DAY} M|M {_DAY}) (\d\d|[1-9]\d{{3}})|[1-9]\d{{3}} M {_DAY}")
_PART = re.compile(r"\d+|[^\d./ -]+")
_DOUBTFUL = {
    Doubt.RELATIVE: re.compile(
        r".*(前|\bAGO)|刚刚|剛剛|刚才|[今昨前][天日]|(JUST )?NOW|TODAY|YESTERDAY|(上|LAST ).+"
    ),
    Doubt.NO_YEAR: re.compile(r"\d\d? ?[-/.月] ?\d\d? ?[日号號.]?|M \d\d?|\d\d? M"),
    Doubt.NO_DAY: re.compile(r"\d{4}(年|[-/.年]\d\d?月?)?|M \d{4}"),
}
_LONGEST = 100


def read_date(text: str, order: Order | None = None, local: tzinfo = UTC) -> datetime | Doubt:
    """The result has no zone unless the text names one.

    `order` settles a date such as 03/04/2025, and `local` a zone's name such as CST.
    """
    text = _plain(text)
    try:
        found = _read_whole(text) or _read_with_zone_name(text, order, local)
    except (ValueError, OverflowError):
        return Doubt.UNREADABLE
    # In the first and the last year, a change of zone can overflow.
    if isinstance(found, datetime) and not MINYEAR < found.year < MAXYEAR:
        return Doubt.UNREADABLE
    return found


def possible_orders(text: str) -> set[Order]:
    """The orders in which a date such as 03/04/2025 exists. Empty for any other kind of text."""
    if _YEAR_LEADS.match(text):  # as in most files
        return set()
    text = _plain(text)
    if _ISO.match(text) or not _THREE_NUMBERS.search(text):
        return set()
    return set(_days_by_order(_split_clock(split_zone_name(_NOISE.sub(" ", text))[0])[0]))


def is_time_of_day(text: str) -> bool:
    return bool(_CLOCK.fullmatch(_plain(text)))


def with_clock(written: str, clock: str, order: Order | None) -> str | None:
    """None unless it is a day alone, which a spreadsheet may write as its midnight."""
    day = read_date(written, order)
    is_bare = isinstance(day, datetime) and day.timetz() == time()
    return f"{day:%Y-%m-%d} {clock}" if is_bare and is_time_of_day(clock) else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text.strip()[:_LONGEST]).upper()


def _read_whole(text: str) -> datetime | None:
    """The forms that programs write, which are most of a large file."""
    if _ISO.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if found := _USUAL.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second = map(int, found.groups("0"))
        return datetime(year, month, day, hour, minute, second, 0, UTC if "Z" in text else None)
    if _UNIX_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    if _UNIX_MILLISECONDS.fullmatch(text):
        return datetime.fromtimestamp(float(text) / 1000, UTC)
    if _EXCEL_SERIAL.fullmatch(text):
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
    return None


def _read_with_zone_name(text: str, order: Order | None, local: tzinfo) -> datetime | Doubt:
    text, name = split_zone_name(_NOISE.sub(" ", text))
    moment = _read_parts(text, order)
    if isinstance(moment, Doubt) or moment.tzinfo or not name:
        return moment
    zone = named_zone(name, local, moment)
    return moment.replace(tzinfo=zone) if zone else Doubt.UNKNOWN_ZONE


def _read_parts(text: str, order: Order | None) -> datetime | Doubt:
    written_day, clock = _split_clock(text)
    if clock and not written_day:
        return Doubt.NO_DAY
    day = _read_day(written_day, order)
    if isinstance(day, Doubt):
        return day
    return datetime.combine(day, _read_clock(clock) if clock else time())


def _split_clock(text: str) -> tuple[str, re.Match[str] | None]:
    if clock := _CLOCK.search(text):
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    return " ".join(text.split()), clock


def _read_day(text: str, order: Order | None) -> date | Doubt:
    if found := _YEAR_FIRST.fullmatch(text):
        return _date(*found.groups())
    if days := _days_by_order(text):
        if order in days:
            return days[order]
        first, *others = set(days.values())
        return Doubt.AMBIGUOUS if others else first
    parts = _PART.findall(text)
    if any(map(_ENGLISH.month, parts)):
        text = " ".join("M" if _ENGLISH.month(part) else part for part in parts)
        if _NAMED_MONTH.fullmatch(text):
            return parser.parse(" ".join(parts), _ENGLISH).date()
    doubts = (doubt for doubt, form in _DOUBTFUL.items() if form.fullmatch(text))
    return next(doubts, Doubt.UNREADABLE)


def _days_by_order(text: str) -> dict[Order, date]:
    if not (found := _THREE_NUMBERS.fullmatch(text)):
        return {}
    first, second, third = found.groups()
    readings = {Order.DAY_FIRST: (third, second, first), Order.MONTH_FIRST: (third, first, second)}
    if len(first) == len(third) == 2:
        readings[Order.YEAR_FIRST] = (first, second, third)
    days = {}
    for order, parts in readings.items():
        with suppress(ValueError):
            days[order] = _date(*parts)
    return days


def _date(year: str, month: str, day: str) -> date:
    return date(_ENGLISH.convertyear(int(year), len(year) > 2), int(month), int(day))


def _read_clock(clock: re.Match[str]) -> time:
    hour, period = int(clock["hour"]), clock["period"] or ""
    period = {"早": "早上", "清": "早上", "晚": "晚上", "夜": "晚上", "深": "晚上"}.get(
        period[:1], period
    )
    is_after_noon = clock["half"] == "P" or period in ("下午", "傍晚", "晚上")
    if period == "晚上" and (hour < 5 or hour == 12):
        raise ValueError("Midnight or the small hours, of either day")
    if period in ("早上", "上午") and hour == 12:
        raise ValueError("Noon to people, but midnight to programs")
    if hour == 12 and (clock["half"] == "A" or period == "凌晨"):
        hour = 0
    elif (hour < 12 and is_after_noon) or (hour < 3 and period == "中午"):
        hour += 12
    zone = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["zone_hours"]), minutes=int(clock["zone_minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    minute = int(clock["minute"] or clock["minute_zh"] or (30 if clock["half_hour"] else 0))
    second = int(clock["second"] or clock["second_zh"] or 0)
    return time(hour, minute, second, int((clock["fraction"] or "").ljust(6, "0")[:6]), zone)
