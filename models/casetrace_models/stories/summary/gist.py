"""What a case's summary must tell and must not contradict, and which reports tell it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from itertools import islice
from math import inf

from casetrace_models.stories.chronicle import Entry
from casetrace_models.stories.cues import SUMMARY_CUES as CUES
from casetrace_models.stories.merit import WORTH, telling_words
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.steps import RANK, Stage
from casetrace_models.stories.summary.quotable import Piece, Sentence, Source, day_of
from casetrace_models.stories.summary.rules import QUOTING
from casetrace_models.stories.tolls import Told, latest_toll, read_toll
from casetrace_models.text.cleaning import fold
from casetrace_models.text.word_lists import word_list

CUSTODY: tuple[Stage, ...] = ("detention", "arrest", "indictment")
_RULINGS: tuple[Stage, ...] = ("verdict", "appeal_verdict")
_YEAR = re.compile(r"((?:19|20)\d\d)(?:年|\b(?<=in \d{4}))")
_DAY = timedelta(1).total_seconds()


def summary_sources(course: Course) -> list[int]:
    """The keys of the few reports that a summary needs."""
    entries = sorted(course.entries, key=lambda each: (not each.at, not each.is_news, -each.merit))
    if len(entries) <= QUOTING.sources:
        return [each.key for each in entries]
    fresh = [each for each in entries if each.is_news and each.key not in course.stale] or entries
    steps, told = _steps(course), _tolls_in_headlines(course)
    ruling, worth_telling, toll = _last_ruling(steps), _worth_telling(steps), latest_toll(told)
    first = [each for each in fresh if is_early(each, course)]
    rulings = [each for each in fresh if ruling and each.step == ruling]
    milestones = {each.stage: each.key for each in course.milestones}
    wanted = [
        *([course.latest.key] if course.latest else []),
        *[each.key for each in told if toll and each.toll.figure == toll.figure][:2],
        *[each.key for each in rulings[:1]],
        *islice((each.key for each in rulings[1:] if each.dated > 0 or each.toll is not None), 1),
        *[milestones[step] for step in worth_telling if step in milestones][:4],
        *[each.key for each in first[:2]],
        max(fresh, key=time_of).key,  # its text may have a toll that no headline has
        *islice((each.key for each in fresh if _tells_the_deed(each.headline.lower())), 2),
        *[each.key for each in (*course.milestones[:1], *reversed(course.milestones))],
        *[each.key for each in (*first[:4], *fresh, *entries)],
    ]
    return list(dict.fromkeys(wanted))[: QUOTING.sources]


def time_of(entry: Entry) -> float:
    return entry.at.timestamp() if entry.at else -inf


def is_early(entry: Entry, course: Course) -> bool:
    if not (entry.at and course.started_at):
        return not entry.step and not course.started_at
    return (entry.at - course.started_at).days < QUOTING.opening_days


def _tells_the_deed(headline: str) -> bool:
    return CUES.count("deeds", headline) > CUES.has("aftermath", headline)


def _can_count(entry: Entry) -> bool:
    """A poor headline may still top the latest toll, but not that of a digest or an op-ed."""
    return entry.quality > WORTH.looking_back and entry.dated >= 0


def _tolls_in_headlines(course: Course) -> list[Told]:
    """Of each figure the best report, the first and the last. The others would add nothing."""
    groups = defaultdict(list)
    for each in course.entries:
        if each.toll is not None and _can_count(each) and (each.toll or not each.step):
            groups[each.toll].append(each)
    told = []
    for group in groups.values():
        for each in dict.fromkeys([max(group, key=lambda each: each.merit), group[0], group[-1]]):
            if toll := read_toll(line := fold(each.headline)):
                told.append(Told(toll, line, each.key, time_of(each)))
    return told


def _steps(course: Course) -> list[Stage]:
    """In order. With no dates, the furthest must be the last."""
    if course.milestones:
        return [each.stage for each in course.milestones if each.stage in RANK]
    told = {each.step for each in course.entries if each.step and each.is_news and not each.loose}
    return sorted(told, key=RANK.__getitem__)


def _last_ruling(steps: Sequence[Stage]) -> Stage | None:
    return next((step for step in reversed(steps) if step in _RULINGS), None)


def _worth_telling(steps: Sequence[Stage]) -> list[Stage]:
    """The last step first. A hearing is no news once it is past."""
    last = [step for step in steps if step != "notice"][-1:]
    lasting = [step for step in reversed(steps) if step in ("findings", *_RULINGS)]
    return list(dict.fromkeys([*last, *lasting, *[step for step in steps if step in CUSTODY]]))


@cache
def _any_incident() -> re.Pattern[str]:
    return re.compile("|".join(sorted(word_list("cues.incidents"))))


class Gist:
    """A case's latest toll and ruling, by its course and the reports that were read."""

    def __init__(self, course: Course, sources: Mapping[int, Source], words: Sequence[str]) -> None:
        self.course, self.sources = course, sources
        self.is_small = len(course.entries) <= QUOTING.sources
        self.steps = _steps(course)
        self.ruling, self.worth_telling = _last_ruling(self.steps), _worth_telling(self.steps)
        self.needed = {each for each in (self.ruling, *self.worth_telling[:1]) if each}
        self._reached = max((RANK[step] for step in self.steps), default=0)
        self._last_report = next((each.at for each in reversed(course.entries) if each.at), None)
        ranked = [(w, 1 / rank) for rank, w in enumerate(dict.fromkeys(telling_words(words)), 2)]
        total = sum(weight for _, weight in ranked[: QUOTING.main_words])
        self._words = [(word, weight / total) for word, weight in ranked]
        # Another fire is a fire too, so such words do not show whose sentence it is.
        self._names = [each for each in self._words if not _any_incident().search(each[0])]
        self.topic = cache(self._topic)

        counting = list(self._with_cue("toll", sources.values()))
        told = [
            Told(each.toll, each.folded, each.entry.key, time_of(each.entry))
            for each in counting
            if each.toll and _can_count(each.entry)
        ]
        told += _tolls_in_headlines(course)
        # An undated report may be later than the day whose story is told.
        self._toll = latest_toll([each for each in told if each.time > -inf] or told)
        self.latest_tolls = list(filter(self.has_the_toll, counting))
        appeals = self.reports_of("appeal_verdict") if self.ruling == "appeal_verdict" else []
        news = " ".join(each for source in appeals for each in source.rough[:2])
        self._is_changed = CUES.has("changed", news) and not CUES.has("upheld", news)

    def _topic(self, folded: str) -> float:
        """From 0 to 1: how much it has of the case's main words."""
        return min(sum([weight for word, weight in self._words if word in folded]), 1)

    def time_of(self, step: Stage) -> float:
        """In a case with no dates, only its order."""
        times = [each.at.timestamp() for each in self.course.milestones if each.stage == step]
        return times[-1] if times else RANK[step]

    def order(self, sentence: Sentence) -> tuple[float, int, int]:
        """When its news happened. That is its step's time, even if it was written later."""
        step, time = sentence.step, time_of(sentence.entry)
        if step and (step in self.steps or not self._last_report):
            time = self.time_of(step)
        elif sentence.day and sentence.entry.at:
            time -= max((sentence.entry.at.date() - sentence.day).days - 1, 0) * _DAY
        return time, RANK[sentence.entry.step], sentence.position

    def is_first(self, entry: Entry) -> bool:
        """Of the first reports, unless these already tell of a court."""
        start = self.course.started_at
        is_soon = not start or 0 <= time_of(entry) - start.timestamp() < _DAY / 2
        return is_soon and RANK[entry.step] < RANK["trial"]

    def is_undated(self, sentence: Sentence) -> bool:
        """Among dated reports. Its news may be of any day, also of one after the story's."""
        return self._last_report is not None and not sentence.entry.at

    def reports_of(self, step: Stage) -> list[Source]:
        """Its milestone's, and another of that day."""
        time = self.time_of(step)
        keys = [each.key for each in self.course.milestones if each.stage == step][-1:]
        keys += [
            key
            for key, each in self.sources.items()
            if each.entry.step == step
            and (not each.entry.at or abs(time_of(each.entry) - time) < _DAY)
        ]
        return [self.sources[key] for key in dict.fromkeys(keys) if key in self.sources][:2]

    def penalties_since(self, step: Stage) -> list[Sentence]:
        time, sources = self.time_of(step), self.sources.values()
        since = (e for e in sources if e.entry.step == step or time_of(e.entry) >= time)
        return list(self._with_cue("penalty", since))

    def is_ruling(self, sentence: Sentence, step: Stage) -> bool:
        if step not in _RULINGS or not CUES.has("penalty", sentence.folded):
            return False
        # A lead need not say again what its headline did: that this is the appeal.
        is_lead = sentence.entry.step == step and sentence.position <= QUOTING.lead
        if is_lead and (step == "verdict" or not CUES.has("earlier_ruling", sentence.folded)):
            return True
        return sentence.claim.step == step

    def has_the_toll(self, sentence: Sentence) -> bool:
        toll, latest = sentence.toll, self._toll
        if not toll or not latest:
            return False
        return toll.figure == latest.figure and not toll.is_overtaken_by(latest)

    def is_overtaken(self, sentence: Sentence) -> bool:
        """It has an old toll or punishment, or tells of something as to come that has come."""
        if sentence.toll and self._toll and sentence.toll.is_overtaken_by(self._toll):
            return True
        if self._is_changed and CUES.has("penalty", sentence.folded):
            return not self.is_ruling(sentence, "appeal_verdict") and sentence.step != "execution"
        if not self.is_old(sentence) or not CUES.has("announcement", sentence.folded):
            return False
        claim = sentence.claim
        return RANK[claim.awaits] <= self._reached and claim.step not in self.steps[-1:]

    def is_old(self, sentence: Sentence) -> bool:
        latest = self.course.latest
        return latest is not None and time_of(latest) - time_of(sentence.entry) >= _DAY

    def is_current(self, sentence: Sentence) -> bool:
        """Neither overtaken nor, in a misdated report, ahead of what the case has come to."""
        claim = sentence.claim
        if self.is_overtaken(sentence):
            return False
        if claim.awaits and not claim.step and RANK[claim.awaits] <= self._reached:
            return False
        if not self.course.milestones or RANK[claim.step] <= max(self._reached, RANK["arrest"]):
            return True
        # In a small case a step may be told in a text alone, as the news of that report's day.
        day, written = sentence.day, sentence.entry.at
        is_of_another_day = day and written and abs((day - written.date()).days) > QUOTING.news_days
        return self.is_small and not is_of_another_day

    def is_ahead(self, sentence: Sentence) -> bool:
        """It tells of a day after the last report as past, and a year earlier is too early."""
        start, end = self.course.started_at, self._last_report
        if not (start and end and sentence.dates) or sentence.claim.awaits:
            return False
        last = end.astimezone(self.course.zone).date()
        for each in sentence.dates:
            day = day_of(each, sentence.entry.at or end) or last
            if day > last and (each.year or (day - start.date()).days < 365 - QUOTING.opening_days):
                return True
        return False

    def of_the_case(self, pieces: Iterable[Piece]) -> Iterator[Sentence]:
        for source, position, _ in pieces:
            sentence = source.sentence(position)
            if sentence and not self._is_about_another(sentence, source):
                yield sentence

    def lead(self, source: Source, count: int) -> list[Sentence]:
        return [each for each in source.lead(count) if not self._is_about_another(each, source)]

    def _is_about_another(self, sentence: Sentence, source: Source) -> bool:
        """As in a digest, a comparison with an older case, or a page's list of other stories."""
        if not self._names or not sentence.position:
            return False
        named = self._named(sentence.folded)
        if named >= QUOTING.on_topic or (named and sentence.position == 1):
            return False
        is_a_line = sentence.damage >= QUOTING.unended or sentence.folded.endswith(("!", "?"))
        if is_a_line and not named and sentence.position > 1:
            return True
        before = source.rough[sentence.position - 1] if sentence.position > 1 else ""
        if self._turns_aside(before) and not named and not self._named(before):
            return True
        return self._turns_aside(sentence.folded)

    def _named(self, folded: str) -> float:
        return sum([weight for name, weight in self._names if name in folded])

    def _turns_aside(self, folded: str) -> bool:
        start, year = self.course.started_at, _YEAR.search(folded)
        if start and year and int(year[1]) < start.year:
            return True
        return CUES.begins("aside", folded.lstrip()) or CUES.has("elsewhere", folded)

    def _with_cue(self, cue: str, sources: Iterable[Source]) -> Iterator[Sentence]:
        """The first few of each report."""
        for source in sources:
            yield from islice(self.of_the_case(source.pieces(cue)), QUOTING.lead + 1)
