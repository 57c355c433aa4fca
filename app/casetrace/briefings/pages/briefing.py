"""Lays out a briefing."""

import datetime as dt
import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from casetrace.briefings.pages import story
from casetrace.briefings.pages.blocks import Block, Heading, Label, Page, Paragraph, Span
from casetrace.briefings.pages.citations import Citations
from casetrace.briefings.pages.daily import daily_chart
from casetrace.briefings.pages.text import shorten, tidy
from casetrace.briefings.pages.wording import Wording
from casetrace.briefings.schemas import BriefedCase, Briefing, MilestoneRead, ReactionRead, Section

_SECTIONS: tuple[Section, ...] = get_args(Section)
_LEADING_CASES = 3  # the overview names them, and they are told in full in any list
_MOST_REACTIONS = 3


def briefing_title(briefing: Briefing, say: Wording) -> str:
    kind = {1: "daily", 7: "weekly"}.get(briefing.days, "other") if briefing.date else "other"
    return say(f"briefing.{kind}")


def lay_out_briefing(briefing: Briefing, say: Wording) -> Page:
    layout = _Layout(briefing, say, Citations(briefing.documents))
    title, subtitle = briefing_title(briefing, say), layout.subtitle()
    blocks = list(layout.blocks())
    return Page(say.language, title, subtitle, say.join("label", [title, subtitle]), blocks)


@dataclass(frozen=True)
class _Layout:
    briefing: Briefing
    say: Wording
    cite: Citations

    def subtitle(self) -> str:
        last = self.briefing.date
        if last is None:
            return self.say("briefing.all_reports")
        if self.briefing.days == 1:
            return self.say.date(last, "weekday")
        return self.say.period(self._first_day(last), last)

    def blocks(self) -> Iterator[Block]:
        briefing, say = self.briefing, self.say
        leading = heapq.nlargest(_LEADING_CASES, self._cases, key=lambda case: case.window_count)
        yield Heading(say("briefing.overview"))
        yield Paragraph([say.join("sentences", self._overview(leading))])
        if briefing.date and any(day.count for day in briefing.daily):
            yield daily_chart(briefing.daily, say, self._first_day(briefing.date))
        yield Paragraph([say.join("sentences", self._scope())], "remark")
        for section in _SECTIONS:
            yield from self._section(section, {case.id for case in leading})
        yield from self.cite.source_list(say)

    @cached_property
    def _cases(self) -> list[BriefedCase]:
        return [case for section in _SECTIONS for case in getattr(self.briefing, section)]

    def _name(self, case: BriefedCase) -> str:
        """Of two cases with one name, each gains a keyword that the other lacks."""
        name = story.case_name(case, self.say)
        others = [
            each
            for each in self._cases
            if each.short_name == case.short_name and each.id != case.id
        ]
        theirs = {word for each in others for word in each.keywords}
        own = (word for word in case.keywords if word not in theirs and word not in name.lower())
        word = next(own, None) if others else None
        return self.say("case.namesake", name=name, word=tidy(word)) if word else name

    def _first_day(self, last: dt.date) -> dt.date:
        return dt.date.fromordinal(max(1, last.toordinal() - self.briefing.days + 1))

    def _overview(self, leading: list[BriefedCase]) -> Iterator[str]:
        briefing, say = self.briefing, self.say
        totals = {section: briefing.totals.get(section, 0) for section in _SECTIONS}
        case_count = sum(totals.values())
        if briefing.date is None:
            yield say("overview.undated" if case_count else "overview.nothing", count=case_count)
            return
        period = say.period(self._first_day(briefing.date), briefing.date)
        when = say("overview.day" if briefing.days == 1 else "overview.days", period=period)
        if not briefing.report_count:
            has_others = briefing.unassigned_count > 0
            yield say("overview.no_cases" if has_others else "overview.no_reports", when=when)
            return
        yield say("overview.reports", when=when, count=briefing.report_count, change=self._change())
        if case_count:
            parts = [say(f"total.{name}", count=count) for name, count in totals.items() if count]
            yield say("overview.cases", count=case_count, totals=say.join("items", parts))
        busy = [
            say("overview.busy_case", name=self._name(case), count=case.window_count)
            for case in leading
            if case.window_count > 1
        ]
        if busy and case_count > 1:
            yield say("overview.busiest", count=len(busy), cases=say.join("items", busy))

    def _change(self) -> str:
        briefing, say = self.briefing, self.say
        change = briefing.report_count - briefing.previous_count
        key = "more" if change > 0 else "fewer" if change < 0 else "same"
        before = "overview.day_before" if briefing.days == 1 else "overview.days_before"
        return say(
            f"overview.{key if briefing.previous_count else 'none_before'}",
            count=abs(change),
            before=say(before, count=briefing.days),
        )

    def _scope(self) -> Iterator[str]:
        briefing, say = self.briefing, self.say
        yield say("scope.corpus", corpus=briefing.corpus)
        if briefing.region:
            yield say("scope.region", region=briefing.region)
        if briefing.tags:
            yield say("scope.tag", tag=say.join("items", briefing.tags))
        if briefing.unassigned_count:
            yield say("scope.unassigned", count=briefing.unassigned_count)
        if briefing.date:
            if briefing.undated_count:
                yield say("scope.undated", count=briefing.undated_count)
            yield say.zone()

    def _section(self, section: Section, leading_ids: set[str]) -> Iterator[Block]:
        cases: list[BriefedCase] = getattr(self.briefing, section)
        unlisted = self.briefing.totals.get(section, 0) - len(cases)
        is_dated = self.briefing.date is not None
        if cases or unlisted > 0:
            yield Heading(self.say(f"section.{section if is_dated else 'undated'}"))
        for case in cases:
            is_brief = section == "ongoing" and is_dated and case.id not in leading_ids
            yield from self._case(case, is_brief)
        if unlisted > 0:
            key = "briefing.more" if cases else "briefing.unlisted"
            yield Paragraph([self.say(key, count=unlisted)], "remark")

    def _case(self, case: BriefedCase, is_brief: bool) -> Iterator[Block]:
        say = self.say
        milestones = self._recent_milestones(case)
        sentences = [] if is_brief else case.summary.sentences
        latest, summary = story.drop_repeats(milestones, case.latest_headline, sentences)
        yield Heading(self._name(case), level=2)
        yield Paragraph([say.join("facts", self._facts(case))], "facts")
        if latest:
            citation = self.cite(case.latest_document_id)
            yield Paragraph([*story.labelled("case.latest", say), latest, *citation])
        for milestone in milestones:
            yield self._milestone(milestone)
        if summary:
            line = story.summary_line(summary, self.cite)
            yield Paragraph([*story.labelled("case.summary", say), *line])
        if case.reactions and not is_brief:
            yield Paragraph(story.labelled("case.reactions", say))
            yield from map(self._reaction, case.reactions[:_MOST_REACTIONS])
        yield from story.note_paragraphs(case.note, story.labelled("case.note", say))

    def _recent_milestones(self, case: BriefedCase) -> list[MilestoneRead]:
        if self.briefing.date is None:
            return []
        first = self._first_day(self.briefing.date)
        return [each for each in case.milestones if self.say.local_date(each.at) >= first]

    def _facts(self, case: BriefedCase) -> Iterator[str]:
        say = self.say
        yield say.join("places", map(tidy, case.region))
        if stage := story.stage_name(case, say):
            yield say("case.stage", stage=stage)
        if self.briefing.date is None:
            yield say("case.reports", count=case.size)
        else:
            key = "case.day_reports" if self.briefing.days == 1 else "case.period_reports"
            in_all = say("case.in_all", count=case.size) if case.size > case.window_count else ""
            yield say.join("clauses", [say(key, count=case.window_count), in_all])
        if tags := say.join("items", map(tidy, case.tags)):
            yield say("case.tags", tags=tags)

    def _milestone(self, milestone: MilestoneRead) -> Paragraph:
        say = self.say
        line: list[Span] = [Label(say(f"stage.{milestone.stage}"))]
        if self.briefing.days > 1:
            line.append(say("case.milestone_date", date=say.date_of(milestone.at, "no_year")))
        line += [say("separator.label"), shorten(milestone.headline, story.QUOTE_WIDTH)]
        return Paragraph([*line, *self.cite(milestone.document_id)])

    def _reaction(self, reaction: ReactionRead) -> Paragraph:
        say = self.say
        share = story.percent(reaction.share, say)
        line: list[Span] = [say("case.reaction", share=share, count=reaction.count)]
        if keywords := say.join("items", reaction.keywords[:3]):
            line.append(say("case.keywords", keywords=keywords))
        for example in reaction.examples[:1]:
            text = shorten(example.text, story.EXAMPLE_WIDTH)
            line += [say("case.example", text=text), *self.cite(example.document_id)]
        return Paragraph(line, "bullet")
