"""A report's sentences as a summary sees them: what each tells, and what is wrong with it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from casetrace_models.core.documents import Document
from casetrace_models.stories.chronicle import Chronicle, Entry
from casetrace_models.stories.cues import SUMMARY_CUES as CUES
from casetrace_models.stories.cues import is_chinese
from casetrace_models.stories.dates import WrittenDate, dates_in
from casetrace_models.stories.merit import units
from casetrace_models.stories.steps import Claim, Stage, claim_of
from casetrace_models.stories.summary.rules import QUOTING
from casetrace_models.stories.summary.sentences import (
    cut,
    first_clauses,
    is_ended,
    trim,
    trim_title,
    width,
)
from casetrace_models.stories.tolls import Toll, read_toll
from casetrace_models.text.boilerplate import without_boilerplate
from casetrace_models.text.cleaning import HAN, fold, strip_markup

_TRADITIONAL = re.compile("[這個為與後們時說發會國對於來從傷兩審將報員處難災聯蹤車東縣獲維駁訴殺]")
_CLUTTER = re.compile(r"[|丨_#{}\[\]★■●◆\U0001f000-\U0001faff\u2600-\u27bf]")
_NOT_TEXT = re.compile("[@<>\ufffd\x00-\x08\ud800-\udfff]")
_SPACED = re.compile(rf" (?<=[{HAN}] )[{HAN}]")
_RUN_IN = re.compile(r"\s?(?:\d{4}年)?\d\d?月\d")  # a lead that has run into its headline
_HEADING = re.compile(r"\s*(?:【([^【】]{8,80})】|#([^#]{8,40})#)")  # of a post
_RESULTS = {"findings": "finding", "verdict": "penalty", "appeal_verdict": "penalty"}
_BRACKETS = ("()", "《》", "「」", "『』")


@dataclass(eq=False)
class Sentence:
    """What is known of it is worked out when it is first asked for."""

    text: str  # as it stands in its report
    entry: Entry  # that report's
    position: int  # 0 for a title, and from 1 in a text
    damage: float = 0  # the flaws that its cutting left

    def __post_init__(self) -> None:
        self.folded = fold(self.text)

    @cached_property
    def units(self) -> set[str]:
        return units(self.folded)

    @cached_property
    def toll(self) -> Toll | None:
        return read_toll(self.folded)

    @cached_property
    def claim(self) -> Claim:
        return claim_of(self.folded)

    @cached_property
    def step(self) -> Stage | None:
        """A lead that gives the findings or the sentence need not name its report's step again."""
        step = self.entry.step
        if self.position <= QUOTING.lead + 1 and step in _RESULTS:
            return step if CUES.has(_RESULTS[step], self.folded) else self.claim.step
        return self.claim.step

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return [each for each in dates_in(self.folded, is_chinese(self.text)) if each.month]

    @property
    def day(self) -> date | None:
        return day_of(self.dates[0], self.entry.at) if self.dates and self.entry.at else None

    @property
    def has_relative_date(self) -> bool:
        return not self.dates and CUES.has("relative_date", self.folded)

    @cached_property
    def flaws(self) -> float:
        text, folded = self.text, self.folded
        if (
            CUES.has("furniture", folded)
            or ".." in folded
            or not _is_balanced(folded)
            or _NOT_TEXT.search(text)
            or strip_markup(text) != text
            or without_boilerplate(folded) != folded
        ):
            return QUOTING.unfit
        opinions = CUES.count("opinion", folded) + ("?" in folded) + ("!" in folded)
        has_lost_a_break = folded.endswith("。") and _SPACED.search(folded) is not None
        return (
            self.damage
            + QUOTING.opinion * min(opinions, 2)
            + QUOTING.colour * CUES.has("colour", folded)
            + QUOTING.no_result * (CUES.has("no_result", folded) and not self.toll)
            + QUOTING.leaning * (not is_ended(text) and CUES.has("unfinished", folded))
            + QUOTING.leaning * CUES.begins("leaning", folded)
            + QUOTING.relative_date * self.has_relative_date
            + QUOTING.clutter * (len(_CLUTTER.findall(folded)) + has_lost_a_break)
        )

    def shortened(self) -> Iterator["Sentence"]:
        for part in first_clauses(self.text):
            yield replace(self, text=part, damage=QUOTING.shortened)


class Piece(NamedTuple):
    """A sentence as it was cut. Most are passed over before they are trimmed and folded."""

    source: "Source"
    position: int
    rough: str  # near enough to its folded form for words to be found in it


class Source:
    """One of the reports that a summary is quoted from."""

    def __init__(self, entry: Entry, document: Document) -> None:
        self.entry = entry
        title, text = (each[: Chronicle.READ_LENGTH] for each in (document.title, document.text))
        is_cut_off = len(text) == Chronicle.READ_LENGTH
        if not title and (heading := _HEADING.match(text)):
            title, text = heading[1] or heading[2], text[heading.end() :]
            title = title if width(trim(title)) >= QUOTING.shortest else title.strip("# ")
        self._written = [trim_title(title), *cut(text)]
        self._is_cut_off = is_cut_off and text.endswith(self._written[-1])
        self._sentences: dict[int, Sentence | None] = {}
        self._chinese = is_chinese(title + text)
        roughly = fold if _TRADITIONAL.search(title + text) else str.lower
        self.rough = list(map(roughly, self._written))  # by position, as in a `Piece`

    def pieces(self, cue: str) -> list[Piece]:
        """Those with a word of this list."""
        search = CUES.pattern(cue, self._chinese).search
        return [Piece(self, at, line) for at, line in enumerate(self.rough) if search(line)]

    def lead(self, count: int) -> Iterator[Sentence]:
        """Its title, and its text as far as so many whole sentences."""
        for position in range(min(len(self._written), 2 * QUOTING.shortlist)):
            if count and (sentence := self.sentence(position)):
                yield sentence
                count -= position > 0 and sentence.damage < QUOTING.unended

    def sentence(self, position: int) -> Sentence | None:
        if position not in self._sentences:
            self._sentences[position] = self._trimmed(position)
        return self._sentences[position]

    def _trimmed(self, position: int) -> Sentence | None:
        title, damage = self._written[0], 0.0
        text = trim(self._written[position]) if position else title
        if position and title and text.startswith(title) and _RUN_IN.match(text, len(title)):
            text = trim(text[len(title) :])
        if position and not is_ended(text):
            # Many pages begin with their title again, and the name of their site.
            if (
                title
                and text.startswith(title)
                and len(trim_title(text)) < len(title) + QUOTING.shortest
            ):
                return None
            if self._is_cut_off and 1 < position == len(self._written) - 1:
                return None
            is_a_line = bool(title) and len(self._written) > 2
            damage = QUOTING.unended if is_a_line else QUOTING.headline
        if width(text) > QUOTING.longest:
            text, damage = next(first_clauses(text), ""), QUOTING.unended
        if width(text) < QUOTING.shortest:
            if width(text) < QUOTING.shortest_title or position:
                return None
            damage = QUOTING.unended
        return Sentence(text, self.entry, position, damage)


def day_of(found: WrittenDate, written: datetime) -> date | None:
    """A date with no year is the last before its report, or one soon after it."""
    month, day = found.month or 1, found.day or 1
    with suppress(ValueError, OverflowError):  # no such day
        limit = written.date() + timedelta(QUOTING.days_ahead)
        return date(
            found.year or limit.year - ((month, day) > (limit.month, limit.day)), month, day
        )
    return None


def any_words(document: Document) -> str:
    """Of a report that has no sentence fit to quote."""
    for whole in (document.title, document.text):
        text = whole[: Chronicle.READ_LENGTH]
        for piece in (*map(trim, cut(text)), trim(text), text.strip()):
            if any(map(str.isalnum, piece)):
                return piece[: QUOTING.longest].strip()
    return ""


def _is_balanced(folded: str) -> bool:
    opened, closed, plain = folded.count("“"), folded.count("”"), folded.count('"')
    # Many sites close a curly quotation with a straight mark.
    quotes_pair = (opened + closed + plain) % 2 == 0 and abs(opened - closed) <= plain
    return quotes_pair and all(folded.count(pair[0]) == folded.count(pair[1]) for pair in _BRACKETS)
