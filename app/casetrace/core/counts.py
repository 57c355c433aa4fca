"""Reads how often something was reposted, commented on, liked or viewed."""

import re
import unicodedata
from decimal import Decimal

COUNTS = ("reposts", "comments", "likes", "views")

_UNITS = {"千": 10**3, "k": 10**3, "万": 10**4, "萬": 10**4, "w": 10**4, "m": 10**6}
_UNITS |= {"亿": 10**8, "億": 10**8, "b": 10**9}
# As a page shows it: 1.2万, 10万+, 1,234, 3.4K likes, 转发 12, 赞[5].
_COUNT = re.compile(
    r"(?:(?:转发|轉發|评论|評論|点?赞|點?讚|阅读|閱讀|浏览|播放)[数量]?[ :\[(]*)?"
    r"(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d+)?(?:e\+\d\d?)?)"
    rf" ?(?P<unit>[{''.join(_UNITS)}])?\+?[\])]? ?"
    r"(?:[次条个人]?(?:转发|评论|点?赞|赞同|阅读|浏览|播放|观看)?|(?:repost|comment|like|view)s?)"
)
_LONGEST = 40
_LARGEST = 2**53


def read_count(value: object) -> int | None:
    """None for anything but a whole number from 0, or its spelling on a page."""
    if type(value) is str:
        if value.isdecimal() and len(value) < 16:
            return int(value)
        text = unicodedata.normalize("NFKC", value[:_LONGEST]).strip().lower()
        if not (found := _COUNT.fullmatch(text)):
            return None
        number = Decimal(found["number"].replace(",", ""))
        # Without a unit, 1.200 is 1,200 to half the world.
        if not found["unit"] and re.search(r"\.\d{3}$", found["number"]):
            return None
        value = float(number * _UNITS.get(found["unit"], 1))
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST:
        return int(value) if value == int(value) else None
    return None
