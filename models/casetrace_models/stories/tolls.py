"""Reads how many died, were hurt or are missing, and finds which of several tolls is the latest."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from casetrace_models.stories.summary_cues import has_cue

_DIGITS = dict(zip("一二两三四五六七八九", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000}
_ENGLISH = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_ENGLISH += " fifteen sixteen seventeen eighteen nineteen twenty"
_SPELLED = {word: number for number, word in enumerate(_ENGLISH.split(), 1)}

_FIGURE = r"(?<![\d.,:])(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,6})(?![\d]|[.,]\d)"
_ZH = r"(?<![\d.第数几一二两三四五六七八九十百千])(\d{1,6}|[一二两三四五六七八九十百千]{1,5}) ?[余多]?"
_EN = rf"({_FIGURE}|\b(?:{'|'.join(_SPELLED)})\b)(?![-%]| (?:years?|days?|hours?|per|more|million))"
_TO = r"[^,。;\d]{0,8}?(?:至|到|为|达|有|:) ?"


def _pattern(zh: str, zh_short: str, en: str, en_verb: str, en_toll: str) -> re.Pattern[str]:
    return re.compile(
        rf"{_ZH}(?:[人名位][^\d,。;、:人名 ]{{0,5}}?[人员]?(?:已|全部|均|确认|不幸|当场)* ?(?:{zh})(?!者)"
        rf"|{zh_short})"
        rf"|(?:{zh})(?:总?人数|人员|者){_TO}{_ZH} ?[人名]?(?![\d年月日时岁%])"
        rf"|(?:{zh})(?:[增升]至|达)?{_ZH}人(?!{zh}|受伤|失|死|遇|[重轻]伤)"
        rf"|{_EN}(?: (?!and|in\b|as\b|after)[a-z]+){{0,4}}? (?:{en})\b"
        rf"|\b(?:{en_verb}) (?:at least |more than |over |about |nearly |some )?{_EN}"
        rf"|\b(?:{en_toll})\b[^.\d]{{0,50}}?(?:from \d+ )?\b(?:to|at|reache[sd]|hits|tops|passes|now|is)"
        rf" (?:at least |more than |over |nearly )?{_EN}"
    )


_KINDS = [
    (re.compile(mark), pattern)
    for mark, pattern in [
        (
            "死|遇难|身亡|丧生|罹难|dead|die|kill|toll|death|fatal",
            _pattern(
                "死亡|遇难|身亡|丧生|罹难",
                "人?死(?![刑缓者])",
                "dead|killed|died|dies?|deaths|fatalities",
                "kill(?:s|ed|ing)?",
                "toll|number of (?:dead|deaths)",
            ),
        ),
        (
            "伤|injur|hurt|wound",
            _pattern(
                "受伤|[重轻]伤|受[重轻]微?伤",
                "人?伤(?![亡者害])",
                "injured|hurt|wounded",
                "injur(?:es|ed|ing)|wound(?:s|ed|ing)",
                "number of injured",
            ),
        ),
        (
            "失联|失踪|被困|missing|trapped",
            _pattern("失联|失踪|被困", "失[联踪]", "missing|trapped", "traps", "number of missing"),
        ),
    ]
]
MENTIONS_A_TOLL = re.compile("|".join(mark.pattern for mark, _ in _KINDS))
_LEAST_BACKING = 2  # reports, for a figure to be believed where many reports give figures
_MANY_TOLLS = 8


class Toll(NamedTuple):
    dead: int | None
    injured: int | None
    missing: int | None

    @property
    def main(self) -> tuple[int, int]:
        """The gravest figure that it gives, after how grave its kind is."""
        if self.dead is not None:
            return 2, self.dead
        return (1, self.missing) if self.missing is not None else (0, self.injured or 0)

    def agrees_with(self, latest: "Toll") -> bool:
        """Those who were missing before there were deaths may be the dead of the latest."""
        pairs = zip(self, latest, strict=True)
        clash = any(None not in pair and pair[0] != pair[1] for pair in pairs)
        return not clash and (self.main == latest.main or self.missing in (None, latest.missing))


class Told(NamedTuple):
    """A toll, as one report told it."""

    toll: Toll
    folded: str
    key: int
    time: float  # any number that grows with time; equal where the order is not known


@lru_cache(maxsize=1 << 16)  # every headline of a case is read for each of its summaries
def read_toll(folded: str) -> Toll | None:
    if not MENTIONS_A_TOLL.search(folded) or has_cue("partial", folded.partition(",其中")[0]):
        return None
    figures: list[int | None] = []
    for mark, pattern in _KINDS:
        found = list(pattern.finditer(folded)) if mark.search(folded) else []
        numbers = [_number(match[match.lastindex or 0]) for match in found]
        figures.append(numbers[0] if numbers else None)
    return Toll(*figures) if any(figures) else None


def _number(written: str) -> int:
    if written[0].isdigit():
        return int(written.replace(",", ""))
    if written in _SPELLED:
        return _SPELLED[written]
    total = digit = 0
    for character in written:
        if character in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[character], 0
        else:
            digit = _DIGITS[character]
    return total + digit


def latest_figure(told: Sequence[Told]) -> tuple[int, int] | None:
    """The `main` figure of the latest toll.

    The last report is no guide: it may be misdated, or repeat an old figure. So the highest figure
    stands, until a lower one is called a correction or later reports agree on it.
    """
    if not told:
        return None
    backing = Counter(main for main, _ in {(each.toll.main, each.key) for each in told})
    is_busy = backing.total() >= _MANY_TOLLS
    believed = [
        each
        for each in sorted(told, key=lambda each: (each.time, each.toll.main))
        if not is_busy
        or backing[each.toll.main] >= _LEAST_BACKING
        or has_cue("rises", each.folded)
        or has_cue("corrects", each.folded)
    ] or list(told)
    first_told: dict[tuple[int, int], float] = {}
    latest = believed[0].toll.main
    for each in believed:
        figure, is_new = each.toll.main, each.toll.main not in first_told
        first_told.setdefault(figure, each.time)
        if is_new and (
            figure > latest or (figure[0] == latest[0] and has_cue("corrects", each.folded))
        ):
            latest = figure
    return latest
