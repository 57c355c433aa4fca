"""Lays out a case's report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from casetrace.briefings.pages import story
from casetrace.briefings.pages.blocks import (
    Block,
    Column,
    Heading,
    Line,
    Page,
    Paragraph,
    Span,
    Table,
)
from casetrace.briefings.pages.citations import Citations
from casetrace.briefings.pages.daily import daily_chart, peak_sentence
from casetrace.briefings.pages.text import shorten, tidy
from casetrace.briefings.pages.wording import Wording
from casetrace.briefings.schemas import CaseReport, QuoteRead
from casetrace.dashboard.schemas import AuthorRead, SourceRead

_MOST_KEYWORDS = 6
_MOST_EXAMPLES = 2
_NAME_WIDTH = 80


def lay_out_report(report: CaseReport, say: Wording) -> Page:
    blocks = list(_Layout(report, say, Citations(report.documents)).blocks())
    title, subtitle = say("report.title"), story.case_name(report.case, say)
    return Page(say.language, title, subtitle, say.join("label", [title, subtitle]), blocks)


@dataclass(frozen=True)
class _Layout:
    report: CaseReport
    say: Wording
    cite: Citations

    def blocks(self) -> Iterator[Block]:
        report = self.report
        latest, summary = story.drop_repeats(
            report.milestones, report.case.latest_headline, report.summary.sentences
        )
        sources = [(each.source, each) for each in report.sources]
        authors = [(each.author, each) for each in report.authors]
        yield from self._section("report.facts", self._facts(latest))
        yield from self._section("case.summary", self._summary(summary))
        yield from self._section("report.trend", self._trend())
        yield from self._section("report.milestones", self._milestones())
        yield from self._section("case.reactions", self._reactions())
        yield from self._section("report.sources", self._contributors("column.source", sources))
        yield from self._section("report.authors", self._contributors("column.author", authors))
        yield from self._section("case.note", story.note_paragraphs(report.case.note))
        yield from self.cite.source_list(self.say)

    def _section(self, key: str, blocks: Iterable[Block]) -> list[Block]:
        content = list(blocks)
        return [Heading(self.say(key)), *content] if content else []

    def _facts(self, latest: str) -> Iterator[Block]:
        case, say = self.report.case, self.say
        volume = [say("report.reports", count=case.size)]
        if case.distinct_size < case.size:
            volume.append(say("report.distinct", count=case.distinct_size))
        if case.comment_count:
            volume.append(say("report.comments", count=case.comment_count))
        days = [each.date for each in self.report.daily]
        facts = {
            "report.region": say.join("places", map(tidy, case.region)),
            "report.stage": story.stage_name(case, say),
            "report.period": say.period(days[0], days[-1]) if days else "",
            "report.volume": say.join("clauses", volume),
            "report.keywords": say.join("items", map(tidy, case.keywords[:_MOST_KEYWORDS])),
            "report.tags": say.join("items", map(tidy, case.tags)),
        }
        for key, value in facts.items():
            if value:
                yield Paragraph([*story.labelled(key, say), value], "bullet")
        if latest:
            citation = self.cite(self.report.latest_document_id)
            yield Paragraph([*story.labelled("case.latest", say), latest, *citation], "bullet")

    def _summary(self, summary: Sequence[QuoteRead]) -> Iterator[Block]:
        if summary:
            yield Paragraph(story.summary_line(summary, self.cite))

    def _trend(self) -> Iterator[Block]:
        days, say = self.report.daily, self.say
        if any(day.count for day in days):
            peak = peak_sentence(days, say) if len(days) > 1 else ""
            yield daily_chart(days, say)
            yield Paragraph([say.join("sentences", [peak, say.zone()])], "remark")

    def _milestones(self) -> Iterator[Block]:
        say = self.say
        columns = [
            Column(say("column.date"), 21),
            Column(say("column.stage"), 18),
            Column(say("column.headline"), 48),
            Column(say("column.reports"), 13, numeric=True),
        ]
        rows: list[list[Line]] = [
            [
                [say.date_of(each.at, "short")],
                [say(f"stage.{each.stage}")],
                [shorten(each.headline, story.QUOTE_WIDTH), *self.cite(each.document_id)],
                [str(each.count)],
            ]
            for each in self.report.milestones
        ]
        if rows:
            yield Table(columns, rows)

    def _reactions(self) -> Iterator[Block]:
        say = self.say
        columns = [
            Column(say("column.keywords"), 20),
            Column(say("column.examples"), 58),
            Column(say("column.count"), 10, numeric=True),
            Column(say("column.share"), 12, numeric=True),
        ]
        rows: list[list[Line]] = [
            [
                [say.join("items", each.keywords[:3])],
                self._examples(each.examples[:_MOST_EXAMPLES]),
                [str(each.count)],
                [story.percent(each.share, say)],
            ]
            for each in self.report.reactions
        ]
        if rows:
            yield Table(columns, rows)
            yield Paragraph([say("report.reactions_basis")], "remark")

    def _examples(self, examples: Sequence[QuoteRead]) -> Line:
        line: list[Span] = []
        for example in examples:
            text = shorten(example.text, story.EXAMPLE_WIDTH)
            line += [f"{' ' if line else ''}“{text}”", *self.cite(example.document_id)]
        return line

    def _contributors(
        self, key: str, contributors: Sequence[tuple[str | None, SourceRead | AuthorRead]]
    ) -> Iterator[Block]:
        say = self.say
        named = [(name, each) for name, each in contributors if name and tidy(name)]
        is_dated = any(each.first_published_at for _, each in named)
        columns = [
            Column(say(key), 50 if is_dated else 72),
            *([Column(say("column.first"), 22)] if is_dated else []),
            Column(say("column.reports"), 14, numeric=True),
            Column(say("column.distinct"), 14, numeric=True),
        ]
        rows = [
            [
                [shorten(name, _NAME_WIDTH)],
                *([[say.date_of(each.first_published_at, "short")]] if is_dated else []),
                [str(each.count)],
                [str(each.distinct_count)],
            ]
            for name, each in named
        ]
        if rows:
            yield Table(columns, rows)
