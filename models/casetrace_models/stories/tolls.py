"""Reads how many died, are missing or were hurt, and finds which of many tolls is the latest."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from casetrace_models.stories.cues import SUMMARY_CUES as CUES
from casetrace_models.stories.cues import is_chinese
from casetrace_models.text.word_lists import table

# Where so many reports give a toll, a figure needs a second report to be believed, unless it is
# said to have changed or is at most so many times another.
_MANY_TOLLS, _GREATEST_STEP = 8, 1.5
_DIGITS = dict(zip("一二两三四五六七八九", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000}
_CLAUSE_END = re.compile(r",(?!\d{3})|;")


class Figure(NamedTuple):
    """The gravest count of a toll. A later toll's is seldom less."""

    gravity: int  # its place in a `Toll`
    number: int


class Toll(NamedTuple):
    injured: int | None
    missing: int | None
    dead: int | None

    @property
    def figure(self) -> Figure:
        gravity = 2 if self.dead else 1 if self.missing else 0
        return Figure(gravity, self[gravity] or 0)

    def is_overtaken_by(self, latest: "Toll") -> bool:
        """Those who were missing may be among the dead now."""
        if any(None not in pair and pair[0] != pair[1] for pair in zip(self, latest, strict=True)):
            return True
        return self.figure != latest.figure and self.missing not in (None, latest.missing)


class Told(NamedTuple):
    """A toll, as one report told it."""

    toll: Toll
    folded: str
    key: int
    time: float  # equal where the order is not known


def read_toll(folded: str) -> Toll | None:
    chinese = is_chinese(folded)
    if not CUES.pattern("toll", chinese).search(folded):
        return None
    line = folded.replace(" ", "") if chinese else folded
    if (partial := CUES.pattern("partial", chinese)).search(line):
        line = ",".join(each for each in _CLAUSE_END.split(line) if not partial.search(each))
    # In "13 were reported dead, which was corrected to 12 dead", the second figure counts.
    change = CUES.pattern("corrects", chinese).search(line)
    change = change or CUES.pattern("rises", chinese).search(line)
    start = line.rfind(",", 0, change.start()) + 1 if change else 0
    counts = []
    for kind in Toll._fields:
        mark, pattern = _count_patterns(kind, chinese)
        found = mark.search(line) and (pattern.search(line, start) or pattern.search(line))
        counts.append(_number(found[found.lastindex or 0]) if found else None)
    return Toll(*counts) if any(counts) else None


@cache
def _count_patterns(kind: str, chinese: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick sign of such a count; and the count, whose last group to match is the number."""
    words = table("summary")[kind]
    if chinese:
        harm, digits = words["zh"], "".join([*_DIGITS, *_UNITS])
        number = rf"(?<![\d.第数几{digits}])(\d{{1,6}}|[{digits}]{{1,5}})[余多]?"
        return re.compile(f"{harm}|{words['zh_short']}"), re.compile(
            rf"{number}(?:[人名位][^\d,。;、:人名]{{0,5}}?[人员]?"
            rf"(?:[抢救治]{{2}}无效)?[已全部均确认不幸当场]{{0,6}}(?:{harm})(?!.{{0,2}}(?:家[属长]|亲属))"
            rf"|人?(?:{words['zh_short']}))"
            rf"|(?:{harm})(?:总?人数|人员|者)[^,。;\d]{{0,6}}?(?:[由从][^,。;\d]{{0,4}}\d+[人名]?)?"
            rf"[^,。;\d]{{0,4}}?[至到为达有:]{number}(?![\d年月日时岁%{digits}])"
            rf"|(?:{harm})(?:[增升]至|达)?{number}人(?![受失死遇重轻])"
        )
    number = (
        rf"(?<![\d.,:])\b(\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,6}}|{'|'.join(_spelled())})\b"
        r"(?![-%]|[.,:]\d| (?:years?|days?|hours?|per|more|million)\b)"
    )
    about = "(?:(?:at least|more than|over|about|nearly|some) )?"
    return re.compile(f"{words['en']}|{words['en_verb']}|{words['en_total']}"), re.compile(
        rf"\b(?:{words['en_total']})\b(?:[^.\d]{{0,60}}from \d+)?[^.\d]{{0,60}}?"
        rf"\b(?:to|at|reache[sd]|hits?|tops|passes|past|now|is|was) {about}{number}"
        rf"|\b(?:{words['en_verb']}) {about}{number}(?! (?:injured|hurt|wounded|missing))"
        rf"|{number}(?: (?!(?:and|in|as|after|of)\b)[a-z]+){{0,4}}? (?:{words['en']})\b"
        rf"(?! {about}\d+ people)"
    )


@cache
def _spelled() -> dict[str, int]:
    small = dict(zip(table("summary")["numbers_en"].split(), range(1, 20), strict=True))
    tens = dict(zip(table("summary")["tens_en"].split(), range(20, 100, 10), strict=True))
    both = {f"{ten}-{one}": tens[ten] + small[one] for ten in tens for one in list(small)[:9]}
    return both | tens | small


def _number(written: str) -> int:
    if written[0].isdigit():
        return int(written.replace(",", ""))
    if written.isascii():
        return _spelled()[written]
    total = digit = 0
    for character in written:
        if character in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[character], 0
        else:
            digit = _DIGITS[character]
    return total + digit


def latest_toll(told: Sequence[Told]) -> Toll | None:
    """The highest, unless it was corrected.

    The last report is no guide: it may be misdated, or repeat an old figure. A lower figure counts
    if it is called a correction, or if it is new and the higher one has not been given since.
    """
    if not (believed := _believed(told)):
        return None
    last_told = {each.toll.figure: each.time for each in believed}
    tellings = Counter(each.toll.figure for each in believed)
    latest = believed[0].toll.figure
    seen: set[Figure] = set()
    for each in believed:
        figure = each.toll.figure
        is_new, is_later = figure not in seen, each.time > last_told[latest]
        seen.add(figure)
        if figure >= latest:
            replaces = is_new or (is_later and CUES.has("rises", each.folded))
        elif figure.gravity < latest.gravity:
            replaces = False
        elif CUES.has("corrects", each.folded):
            replaces = is_new or is_later
        else:
            is_near = figure.number * _GREATEST_STEP >= latest.number
            is_agreed = len(believed) < _MANY_TOLLS or tellings[figure] > tellings[latest]
            is_stated = CUES.has("states_toll", each.folded) and not CUES.has("so_far", each.folded)
            replaces = is_new and is_later and is_near and is_agreed and is_stated
        if replaces and figure > latest:  # it may now rise to a figure that was given too soon
            seen = {lower for lower in seen if lower <= figure}
        latest = figure if replaces else latest
    # The hurt are as many as the last report that counts them says.
    tolls = [each.toll for each in reversed(believed) if each.toll.figure == latest]
    return tolls[0]._replace(injured=next((toll.injured for toll in tolls if toll.injured), None))


def _believed(told: Sequence[Told]) -> list[Told]:
    """In order of time. Among many, a figure that only one report gives is often another case's."""
    ordered = sorted(
        told,
        key=lambda e: (e.time, CUES.has("corrects", e.folded), e.toll.figure, e.toll.injured or 0),
    )
    backing = Counter(figure for figure, _ in {(each.toll.figure, each.key) for each in told})
    backed = max((figure for figure, count in backing.items() if count > 1), default=None)
    if not backed or backing.total() < _MANY_TOLLS:
        return ordered
    return [
        each
        for each in ordered
        if backing[each.toll.figure] > 1
        or backed < each.toll.figure <= (backed.gravity, backed.number * _GREATEST_STEP)
        or CUES.has("rises", each.folded)
        or CUES.has("corrects", each.folded)
    ]
