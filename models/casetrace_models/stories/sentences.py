"""Cuts a report into sentences that can be quoted as they stand, and finds their flaws."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from casetrace_models.core.documents import Document
from casetrace_models.stories.chronicle import Chronicle
from casetrace_models.stories.merit import units
from casetrace_models.stories.steps import Claim, claim_of, is_chinese
from casetrace_models.stories.summary_cues import begins_with_cue, count_cues, has_cue
from casetrace_models.stories.tolls import read_toll
from casetrace_models.text.boilerplate import without_boilerplate, without_site_name
from casetrace_models.text.cleaning import HAN, fold, strip_markup

LONGEST = 130  # characters of Chinese
_SHORTEST = 8
_LATIN_LETTERS = 2.3  # take the room of one Chinese character

_BREAK = re.compile(
    r"[。！？!?][。！？!?”’」』]*+(?:\"(?=\s|$))?|\.++[\"”’)]?(?=\s|$)|…++|[\n\r【】]"
    r"|<(?!/?(?:a|b|em|i|span|strong)\b)[/!a-zA-Z][^<>]{0,300}>|https?://[!-~]*+"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[A-Z]|(?:[A-Za-z]\.){1,3}[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Gov|Sen|Rep|Gen|Col|Lt|Sgt"
    r"|Capt|Det|Insp|Supt|Rev|Jr|Sr|No|Co|Corp|Inc|Ltd|Ave|Rd|vs?|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec"
    r"|Calif|Colo|Fla|Mass|Tex)$"
)
_LOWER_CASE_NEXT = re.compile(r"\s{1,3}[a-z]")
# Where a line break was lost, and a heading or a caption ran into the next sentence.
_LOST_BREAK = re.compile(rf"(?<=[{HAN}）)”])\s++(?=[{HAN}\d“])")
_LEAD_IN = re.compile(
    r"(?:[\s，,：:、；;|｜丨·•*>—\-）)\]\u200b\ufeff]"
    r"|[（(]?原[标標][题題][：:]|(?:RT )?@[\w\-]{1,30}[:：]?\s|#[^#\s]{1,30}#|\[[^\[\]]{1,12}\]|#\w{1,30} (?=[#A-Z])"
    r"|[（(][^（()）]{0,30}(?:[记記]者|[编編][辑輯]|[通来來][讯訊源])[^（()）]{0,30}[）)]"
    r"|[^，,。：:]{2,20}?(?:日[电電]|[网網报報社][讯訊]|(?:消息|[报報]道|[电電讯訊])(?= ?[（(]))(?=[\s（(，,：:])"
    r"|根?[据據][^，,。]{0,24}?(?:悉|了解|消息|[报報][道導]|介[绍紹]|通[报報])(?:[称稱]|[显顯]示)?[，,：:]"
    r"|[^，,。]{0,12}[记記]者[^，,。]{0,30}(?:[获獲]悉|了解到)[，,：:]"
    r"|(?:快[讯訊]|突[发發]|最新|[刚剛]{2}|重磅|[独獨]家|[视視][频頻]|此前|此外|另外|对此|不过|然而|近日|日前)[，,：:|｜丨]"
    r"|[A-Z][A-Za-z .,]{2,30}\([A-Za-z ]{2,20}\) ?[-–—]|[A-Z]{3}[A-Z ]{0,20}(?:, [A-Za-z.]{2,15})? [-–—]"
    r"|(?i:breaking(?: news)?|updated?|just in|urgent|exclusive) ?[:\-–—])*+"
)
# Matched against the end of a sentence only.
_TAIL = re.compile(
    r"(?:[\s，,：:、；;|｜\-–—]|(?:via |by )?(?<!\w)[@#]\w{1,30}(?![\w#])|#[^#\s]{1,30}#"
    r"|[（(](?:[组組]?[图圖]|含?[视視][频頻])[）)])+$"
)
_TAIL_LENGTH = 60
_TAGS_OF_A_TITLE = re.compile(r"[|｜_]")
_CLUTTER = re.compile(r"[|丨_#@<>{}\[\]★■●◆]|&\w{2,6};|[\U0001f000-\U0001faff\u2600-\u27bf]")
_ENDED = re.compile("[。！？.!?]")
_DATE = re.compile(
    r"\d月\d\d?[日号]|\d{4}年\d\d?月|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day"
)
_WORTH_READING = re.compile(
    "[月死难難亡伤傷判刑]|失[联聯踪蹤]|dead|die|kill|toll|death|injur|missing|sentence|jail"
)
_LEAD = 3
_PAIRS = ("()", "《》", "「」", "『』")
_CLAUSE_END = re.compile(r"[，；;]|,(?!\d{3})")


class Flaw(Enum):
    NOT_PROSE = auto()  # an advert, a caption or markup
    BROKEN = auto()  # cut off, or with half a quotation
    OPINION = auto()
    LEANING = auto()  # on the sentence before it
    SHORTENED = auto()  # to its first clauses
    RELATIVE_DATE = auto()
    CLUTTER = auto()


@dataclass(eq=False)
class Sentence:
    """What is costly to know of it is worked out when it is first asked for."""

    text: str  # as it stands in its report
    folded: str
    key: int  # its report's
    position: int  # 0 for a title, and from 1 in a text
    title: "Sentence | None" = None  # or else its report's first sentence
    is_aside: bool = False  # it, or one before it, turns to other news
    known_flaws: tuple[Flaw, ...] = ()

    def __post_init__(self) -> None:
        self.width = width(self.text)
        self.toll = read_toll(self.folded)
        self.has_date = _DATE.search(self.folded) is not None
        self.has_penalty = has_cue("penalty", self.folded)

    @cached_property
    def claim(self) -> Claim:
        return claim_of(self.folded)

    @cached_property
    def units(self) -> set[str]:
        return units(self.folded)

    @cached_property
    def echo(self) -> float:
        """How much of its headline it says."""
        if not self.title:
            return 1.0
        return len(self.units & self.title.units) / (len(self.title.units) or 1)

    @cached_property
    def flaws(self) -> list[Flaw]:
        return [*self.known_flaws, *flaws_of(self.text, self.folded)]

    def shortened(self) -> list["Sentence"]:
        return [
            replace(self, text=part, folded=fold(part), known_flaws=(Flaw.SHORTENED,))
            for part in openings(self.text)
        ]


def sentences_of(document: Document, key: int) -> list[Sentence]:
    """Its title, its first sentences, and later ones that give a date, a toll or a punishment."""
    found: list[Sentence] = []
    title = trim_title(document.title)
    if is_long_enough(title) and width(title) <= LONGEST:
        found.append(Sentence(title, fold(title), key, 0))
    text, is_aside, position = document.text[: Chronicle.READ_LENGTH], False, 0
    pieces = list(cut(text))
    for piece in pieces:
        is_aside = is_aside or (position > 0 and begins_with_cue("aside", piece.lstrip().lower()))
        if position >= _LEAD and not _WORTH_READING.search(piece):
            position += 1
            continue
        line = trim(piece)
        if not is_long_enough(line) or (
            title and line.startswith(title) and not line.endswith("。")
        ):
            continue
        position += 1
        flaws: tuple[Flaw, ...] = ()
        if not _ENDED.search(line, len(line) - 3) and (title or len(pieces) > 1):
            is_cut_off = len(text) == Chronicle.READ_LENGTH and piece is pieces[-1]
            flaws = (
                (Flaw.BROKEN,)
                if is_cut_off
                else (Flaw.SHORTENED,)
                if len(pieces) == 1 or not title
                else (Flaw.CLUTTER,) * 2
            )
        if width(line) > LONGEST:
            line = next((each for each in openings(line) if width(each) <= LONGEST), "")
            flaws = (Flaw.SHORTENED, Flaw.SHORTENED)
        if line:
            found.append(
                Sentence(
                    line, fold(line), key, position, found[0] if found else None, is_aside, flaws
                )
            )
    return found


def any_words(document: Document) -> str:
    """For a report with no sentence fit to quote."""
    for text in (document.title, document.text[: Chronicle.READ_LENGTH]):
        for piece in (*map(trim, cut(text)), trim(text), text.strip()):
            if any(map(str.isalnum, piece)):
                return piece[:LONGEST].strip()
    return ""


def width(text: str) -> float:
    """Its length in Chinese characters, or in the room that they take."""
    return len(text) if is_chinese(text) else len(text) / _LATIN_LETTERS


def cut(text: str) -> Iterator[str]:
    """The sentences of a text, each a part of it as it is written. They are not yet trimmed."""
    start = 0
    for found in _BREAK.finditer(text):
        mark, (at, end) = found[0], found.span()
        if mark == "." and (
            _ABBREVIATION.search(text, max(at - 8, 0), at) or _LOWER_CASE_NEXT.match(text, end)
        ):
            continue
        sentence = text[start : end if mark[0] in "。！？!?.…" else at]
        start = end
        if len(sentence) >= _SHORTEST:
            yield sentence
    if len(text) - start >= _SHORTEST:
        yield text[start:]


def trim(sentence: str) -> str:
    """Without a dateline, a byline or tags at its ends."""
    if sentence.endswith("。") and (breaks := list(_LOST_BREAK.finditer(sentence))):
        last = sentence[breaks[-1].end() :]
        if "，" in last and len(last) > 3 * _SHORTEST:
            sentence = last
    lead_in = _LEAD_IN.match(sentence)
    assert lead_in  # it matches nothing, at the least
    sentence = sentence[lead_in.end() :]
    if "标题" in lead_in[0] and lead_in[0].lstrip().startswith(("（", "(")):
        sentence = sentence.rstrip("）)")
    if not sentence.endswith("。"):
        tail = _TAIL.search(sentence, max(len(sentence) - _TAIL_LENGTH, 0))
        sentence = sentence[: tail.start()] if tail else sentence
    return sentence


def trim_title(title: str) -> str:
    """Its longest part between 【tags】 and site names."""
    parts = re.split("[【】|｜丨_\n]", without_site_name(title.strip()))
    return trim(max(parts, key=len))


def openings(sentence: str) -> list[str]:
    """Its first clause, its first two clauses and so on, the longest first."""
    ends = [found.start() for found in _CLAUSE_END.finditer(sentence)]
    return [sentence[:end] for end in reversed(ends) if end >= _SHORTEST]


def is_long_enough(sentence: str) -> bool:
    return width(sentence) >= _SHORTEST


def flaws_of(text: str, folded: str) -> list[Flaw]:
    """A flaw is listed as often as it occurs."""
    flaws = [Flaw.OPINION] * (count_cues("opinion", folded) + 2 * ("?" in folded) + ("!" in folded))
    if (
        has_cue("furniture", folded)
        or strip_markup(text) != text
        or without_boilerplate(folded) != folded
    ):
        flaws.append(Flaw.NOT_PROSE)
    if folded.endswith("..") or ".." in folded or not _is_balanced(folded):
        flaws.append(Flaw.BROKEN)
    if begins_with_cue("leaning", folded):
        flaws.append(Flaw.LEANING)
    if has_cue("relative_date", folded):
        flaws.append(Flaw.RELATIVE_DATE)
    flaws += [Flaw.CLUTTER] * len(_CLUTTER.findall(folded))
    return flaws


def _is_balanced(folded: str) -> bool:
    opened, closed, plain = folded.count("“"), folded.count("”"), folded.count('"')
    # Many sites close a curly quotation with a straight mark.
    quotes_pair = (opened + closed + plain) % 2 == 0 and abs(opened - closed) <= plain
    return quotes_pair and all(folded.count(left) == folded.count(right) for left, right in _PAIRS)
