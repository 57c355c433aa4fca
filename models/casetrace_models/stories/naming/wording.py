"""What a case's reports say in their headlines and leads, and how many of them say it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol
from zlib import crc32

from casetrace_models.cases.summaries import headline
from casetrace_models.cases.tally import ElementCount
from casetrace_models.core.documents import Document
from casetrace_models.stories.cues import is_chinese
from casetrace_models.stories.naming.choices import TUNING
from casetrace_models.text.boilerplate import without_boilerplate
from casetrace_models.text.cleaning import HAN, normalize, strip_markup

_HAN = re.compile(f"[{HAN}]")
_READ_LENGTH = 1000
_SCRIPT_LINES = 25  # that are enough to tell Traditional from Simplified
_LETTERS_PER_CHARACTER = 3  # that English spends where Chinese spends one
_LETTER = re.compile(r"[^\W_]")
_TOPIC = re.compile(r"#[^#\s]{5,38}#|【[^【】\n]{7,40}】")
_LABEL = re.compile(r"【[^【】\n]{0,6}】|^[^|丨\n]{0,7}[|丨]|[|丨][^|丨\n]{0,7}$", re.MULTILINE)


class Subject(Protocol):
    """A `Profile` or a `ClusterSummary`."""

    @property
    def keywords(self) -> Sequence[str]: ...
    @property
    def elements(self) -> Sequence[ElementCount]: ...
    @property
    def aliases(self) -> Mapping[str, Sequence[str]]: ...
    @property
    def region(self) -> Sequence[str]: ...


class Wording:
    """`headlines` and `leads` are folded, and are of the reports in the case's main script."""

    def __init__(self, reports: Sequence[Document]) -> None:
        # Ordered by a hash, so that more reports change little of the sample.
        texts = {(each.title, each.text[:_READ_LENGTH]) for each in reports}
        sample = sorted(texts, key=_hashed)[: TUNING.headlines]
        read = [(line, title, text) for title, text in sample if (line := _heading(title, text))]
        chinese = [each for each in read if is_chinese(each[0])]
        self.is_chinese = 2 * len(chinese) >= len(read)
        read = chinese if self.is_chinese else [each for each in read if not is_chinese(each[0])]
        length = TUNING.lead_length * (1 if self.is_chinese else _LETTERS_PER_CHARACTER)
        leads = [_lead(text, length) for _, _, text in read[: TUNING.leads]]
        self.written = [line for line, _, _ in read] + leads
        self.cased = normalize("\n".join(self.written)).split("\n") if read else []
        folded = [_LABEL.sub(" ", line).lower() if line else "" for line in self.cased]
        self.headlines, self.leads = folded[: len(read)], folded[len(read) :]
        self.text = "\n".join(folded)

    def share(self, *words: str) -> float:
        """Of the reports that say any of these."""
        words = tuple(word for word in words if word in self.text)
        if not words:
            return 0.0
        return self.share_of({at for word in words for at, line in self.lines if word in line})

    def share_of(self, lines: set[int]) -> float:
        """Of the reports that these of the `lines` are from."""
        size = len(self.headlines)
        leads = sum(at >= size and at - size not in lines for at in lines)
        return (sum(at < size for at in lines) + TUNING.lead_weight * leads) / size

    def is_beside(self, word: str, lines: set[int]) -> bool:
        """Whether a report that one of these `lines` is from says the word."""
        size = len(self.headlines)
        reports = {at % size for at in lines}
        return any(word in line for at, line in self.lines if at % size in reports)

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """The headlines and then the leads, numbered."""
        return list(enumerate(self.headlines + self.leads))

    def weight(self, at: int) -> float:
        return 1.0 if at < len(self.headlines) else TUNING.lead_weight

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Each with the number of its line."""
        for at, line in self.lines:
            for match in pattern.finditer(line):
                yield at, match

    @cached_property
    def traditional(self) -> dict[int, str]:
        """For `str.translate`, back into the reports' script. Empty if most are Simplified."""
        pairs = [pair for pair in zip(self.written, self.cased, strict=True) if pair[0]]
        sample = pairs[:_SCRIPT_LINES]
        if 2 * sum(_differ(*pair) for pair in sample) <= len(sample):
            return {}
        forms = Counter(
            pair
            for written, cased in pairs
            for pair in zip(_HAN.findall(cased), _HAN.findall(written), strict=False)
        )
        return {ord(plain): form for (plain, form), _ in reversed(forms.most_common())}


def _differ(written: str, cased: str) -> bool:
    return any(map(_HAN.match, set(written).difference(cased)))


def _hashed(report: tuple[str, str]) -> tuple[int, tuple[str, str]]:
    title, text = report
    return crc32((title + text[:40]).encode(errors="replace")), report


def _heading(title: str, text: str) -> str:
    """A post's #topic# or 【headline】 is its heading, wherever it stands."""
    if _LETTER.search(strip_markup(title)):
        return _whole(headline(Document(title=title)))
    text = without_boilerplate(strip_markup(text))
    topics = [each for each in _TOPIC.findall(text) if is_chinese(each)]
    line = " ".join(topics[:2]) or _whole(headline(Document(text=text)))
    return line if _LETTER.search(line) else ""


def _whole(line: str) -> str:
    """Less the word in which `headline` may have cut it."""
    return line.rpartition(" ")[0] or line if line.endswith("…") else line


def _lead(text: str, length: int) -> str:
    if "<" not in text:
        text = text[: 2 * length]
    return " ".join(strip_markup(text).split())[:length]
