"""The parts of a case's story that both a briefing and a report tell."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casetrace.briefings.pages.blocks import Label, Paragraph, Span
from casetrace.briefings.pages.citations import Citations
from casetrace.briefings.pages.text import as_sentence, has_chinese, shorten, tidy
from casetrace.briefings.pages.wording import Wording
from casetrace.briefings.schemas import BriefedCase, MilestoneRead, QuoteRead
from casetrace.cases.schemas import CaseRead

QUOTE_WIDTH = 600
EXAMPLE_WIDTH = 200
_SHORTEST_REPEAT = 8  # letters; a shorter text may be part of a longer one by chance


class Unrepeated(NamedTuple):
    latest: str
    """Empty if it is told elsewhere."""
    summary: list[QuoteRead]


def drop_repeats(
    milestones: Sequence[MilestoneRead], latest: str | None, summary: Sequence[QuoteRead]
) -> Unrepeated:
    """Milestones keep their headlines, as those come with a date and a stage. Of two other texts,
    the one that holds the other stays, or else the first."""
    told = [_letters(milestone.headline) for milestone in milestones]
    texts = [_letters(text) for text in (latest or "", *(quote.text for quote in summary))]
    kept = set()
    for index, text in sorted(enumerate(texts), key=lambda item: -len(item[1])):
        is_long = len(text) >= _SHORTEST_REPEAT
        if text and not any(text == other or (is_long and text in other) for other in told):
            told.append(text)
            kept.add(index)
    return Unrepeated(
        shorten(latest or "", QUOTE_WIDTH) if 0 in kept else "",
        [quote for index, quote in enumerate(summary, 1) if index in kept],
    )


def case_name(case: BriefedCase | CaseRead, say: Wording) -> str:
    return tidy(case.short_name) or shorten(case.name, 60) or say("case.unnamed")


def stage_name(case: BriefedCase | CaseRead, say: Wording) -> str:
    """Empty for a stage that says nothing of how far a case has got."""
    return "" if case.stage in (None, "incident", "development") else say(f"stage.{case.stage}")


def labelled(key: str, say: Wording) -> list[Span]:
    return [Label(say(key)), say("separator.label")]


def summary_line(summary: Sequence[QuoteRead], cite: Citations) -> list[Span]:
    line: list[Span] = []
    for quote in summary:
        sentence = as_sentence(shorten(quote.text, QUOTE_WIDTH))
        gap = " " if line and not has_chinese(sentence) else ""
        line += [gap + sentence, *cite(quote.document_id)]
    return line


def note_paragraphs(note: str | None, label: Sequence[Span] = ()) -> Iterator[Paragraph]:
    for line in filter(None, map(tidy, (note or "").splitlines())):
        yield Paragraph([*label, line])
        label = ()


def percent(share: float, say: Wording) -> str:
    return f"{share:.0%}" if share > 0.005 else say("case.small_share")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
