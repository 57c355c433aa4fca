"""Tells a case's course: its milestones, its stage and its latest development."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple, Self

from casetrace_models.stories.beginning import believed, is_first_word
from casetrace_models.stories.chronicle import (
    UNDATED,
    Chronicle,
    Day,
    Entry,
    by_time,
    day_number,
    in_zone,
)
from casetrace_models.stories.cues import STEP_CUES
from casetrace_models.stories.merit import likeness, novelty, units
from casetrace_models.stories.proceedings import (
    IN_COURT,
    IN_ORDER,
    VOTING,
    Step,
    is_sentence_for,
    is_small,
)
from casetrace_models.stories.steps import RANK, Stage
from casetrace_models.text.cleaning import fold


@dataclass(frozen=True)
class Pacing:
    few: int = 2  # reports that a day needs to be a development, unless it has plain news
    soon_days: int = 14  # after a milestone, in which any fresh report may be the latest
    milestones: int = 10  # developments are added up to this many
    echo_days: int = 1  # after a step, in which other reports are still about it
    development_share: float = 0.01  # of a case's reports, on the day of a development
    novelty: int = 4  # that a headline needs beside earlier ones to be a development
    late_novelty: int = 8  # and one that is not dated by its text, long after the last milestone
    agreeing: float = 0.3  # the `likeness` of two headlines that bear each other out
    plain: float = 0.9  # the quality of a report that may be a large case's latest all alone
    fit: float = 0.6  # the least quality of one that leads a briefing
    nearly_best: float = 0.8  # of the best merit; the earliest such report is a milestone's


PACING = Pacing()


class Milestone(NamedTuple):
    stage: Stage
    at: datetime  # of the report that it quotes
    headline: str
    key: int  # that report's
    count: int  # type: ignore[assignment]  # of reports that day; hides tuple.count


@dataclass(frozen=True)
class Course:
    """How a case has gone, as it stood before some time or as it stands now."""

    started_at: datetime | None
    milestones: tuple[Milestone, ...]  # oldest first
    stage: Stage | None  # of the latest milestone that is more than a `development`
    latest: Entry | None  # tells its latest development. None only if no report has words
    entries: tuple[Entry, ...]  # the chronicle's, less the stray, the misdated and the later ones
    stale: frozenset[int] = frozenset()  # keys of entries that retell or await a step long taken
    zone: tzinfo = field(default=UTC, compare=False)

    @classmethod
    def of(cls, chronicle: Chronicle, until: datetime | None = None) -> Self:
        """What is stray or misdated is judged on the whole case, also with `until`."""
        days, steps = believed({n: day for n, day in chronicle.days.items() if n != UNDATED})
        stale = _stale(days, steps)
        told = _milestones(days, steps, stale)
        started_at = next((by_time(day.entries)[0].at for day in days.values()), None)
        if until:
            until = in_zone(until, chronicle.zone)
            days = _before(days, until, day_number(until, chronicle.zone))
            told = [each for each in told if each.entry.at and each.entry.at < until]
        undated = chronicle.days.get(UNDATED, Day()).entries
        milestones = tuple(
            Milestone(stage, entry.at, entry.headline, entry.key, chronicle.days[day].reports)
            for day, stage, entry in sorted(told, key=lambda each: each.entry.at or 0)
            if entry.at
        )
        # A report has a second entry for the step in its lead, which stands in for the first.
        entries = {each.key: each for day in days.values() for each in by_time(day.entries)}
        return cls(
            started_at,
            milestones,
            _stage(told),
            _latest(days, told, stale) or next(iter(undated), None),
            (*entries.values(), *undated),
            stale,
            chronicle.zone,
        )

    def leading(self, since: datetime) -> Entry | None:
        """The report that best tells the news from `since` on: a milestone's, if there is one.

        None if no report of that time is fresh news of this case.
        """
        since = in_zone(since, self.zone)
        entries = {each.key: each for each in self.entries if each.at and each.at >= since}
        if passed := [each for each in self.milestones if each.key in entries]:
            steps = [each for each in passed if each.stage in RANK]
            return entries[(steps or passed)[-1].key]
        news = (e for e in entries.values() if e.quality >= PACING.fit and e.key not in self.stale)
        return max(news, key=lambda each: each.merit, default=None)


class _Told(NamedTuple):
    day: int
    stage: Stage
    entry: Entry


def _joined(entries: Iterable[Entry]) -> str:
    return "\n".join(each.headline for each in entries).lower()


def _stale(days: Mapping[int, Day], steps: Sequence[Step]) -> frozenset[int]:
    stale = []
    taken: dict[Stage | None, int] = {}  # the last day of each
    reached, upcoming = 0, list(reversed(steps))
    for number, day in days.items():
        while upcoming and upcoming[-1].day <= number:
            step = upcoming.pop()
            taken[step.stage] = step.day
            reached = step.rank if step.rank >= IN_COURT else reached
        for each in day.entries if taken else ():
            if each.step:
                is_old = number - taken.get(each.step, number) > VOTING.burst_days
                behind = IN_ORDER <= RANK[each.step] < reached and taken.get(each.step) != number
                if (is_old and each.step != "notice") or behind:
                    stale.append(each.key)
            elif IN_COURT <= RANK[each.awaits] <= reached and not each.again:
                stale.append(each.key)
    return frozenset(stale)


def _milestones(
    days: Mapping[int, Day], steps: Sequence[Step], stale: frozenset[int]
) -> list[_Told]:
    if not days:
        return []
    told = [_Told(step.day, step.stage, _first_good(step.reports)) for step in steps]
    told = [*_incident(days, told), *told]
    told += _developments(days, told, stale)
    # Not by the hour: a report of the hearing may well be posted after one of its verdict.
    return sorted(told, key=lambda each: (each.day, RANK.get(each.stage, 0)))


def _first_good(entries: Sequence[Entry]) -> Entry:
    """Of one day's, the best first. A later report hardly better does not move a milestone."""
    entries = [each for each in entries if each.is_news] or entries
    enough = PACING.nearly_best * entries[0].merit
    return by_time([each for each in entries if each.merit >= enough])[0]


def _incident(days: Mapping[int, Day], steps: Sequence[_Told]) -> list[_Told]:
    """None if the first reports already tell a step."""
    number, day = next(iter(days.items()))
    same_day = [each for each in steps if each.day == number]
    if not same_day:
        plain = [each for each in day.entries if not each.step and each.is_news]
        first_words = list(filter(is_first_word, plain))
        return [_Told(number, "incident", _first_good(first_words or plain or day.entries))]
    if any(RANK[each.stage] >= IN_COURT for each in same_day):
        return []
    first = min(each.entry.at for each in same_day if each.entry.at)
    plain = [e for e in day.entries if not e.step and e.is_news and e.at and e.at <= first]
    if not plain or (all(each.at == first for each in plain) and _mostly_steps(day)):
        return []
    return [_Told(number, "incident", _first_good(plain))]


def _mostly_steps(day: Day) -> bool:
    return 2 * sum(votes for votes, _ in day.votes.values()) > day.read


def _developments(
    days: Mapping[int, Day], told: Sequence[_Told], stale: frozenset[int]
) -> list[_Told]:
    """The busiest other days that have news of their own."""
    total = sum(day.reports for day in days.values())
    small = is_small(days)
    room = PACING.milestones if small else min(PACING.milestones, round(math.sqrt(total)))
    room -= len(told)
    least = 1 if small else max(PACING.few, PACING.development_share * total)
    echoes = {
        each.day + later
        for each in told
        for later in range(1 + PACING.echo_days * (each.stage != "incident"))
    }
    busy = [number for number, day in days.items() if day.reports >= least and number not in echoes]
    if room <= 0 or not busy:
        return []
    found: list[_Told] = []
    said, stages = _joined(each.entry for each in told), {each.stage for each in told}

    def rise(number: int) -> float:
        eve = days.get(number - 1)
        return days[number].reports - (eve.reports / 2 if eve else 0)

    for number in sorted(busy, key=rise, reverse=True)[: 2 * PACING.milestones]:
        entry = _news_of(days[number], stale, lone=False) if days[number].reports > 1 else None
        has_risen = False
        if small and (lone := _news_of(days[number], stale, lone=True)) and not lone.awaits:
            tolls = (e.toll or 0 for n in days if n < number for e in days[n].entries)
            has_risen = (lone.toll or 0) > max(tolls, default=0)
            entry = lone if has_risen or _tells_a_turn(lone) else entry
        if not entry or (RANK[entry.step] >= IN_COURT and entry.step in stages):
            continue
        if has_risen or novelty(entry.headline, said) >= PACING.novelty:
            found.append(_Told(number, "development", entry))
            said += entry.headline.lower()
            if len(found) == room:
                break
    return found


def _news_of(day: Day, stale: frozenset[int], *, lone: bool) -> Entry | None:
    """A day's best fresh report. Unless `lone`, its own date or another report must bear it out."""
    fresh = [each for each in day.entries if each.is_news and each.key not in stale]
    if not fresh or 2 * sum(each.key in stale for each in day.entries) > len(day.entries):
        return None
    best = fresh[0]
    if lone or best.dated > 0:
        return best
    said = units(best.headline)
    borne_out = any(likeness(said, units(each.headline)) >= PACING.agreeing for each in fresh[1:])
    return best if borne_out else None


def _tells_a_turn(entry: Entry) -> bool:
    line = fold(entry.headline)
    return STEP_CUES.has("turn", line) and not STEP_CUES.has("background", line)


def _before(days: Mapping[int, Day], until: datetime, last: int) -> dict[int, Day]:
    kept = {number: day for number, day in days.items() if number < last}
    if last in days:
        entries = tuple(each for each in days[last].entries if each.at and each.at < until)
        if entries:
            kept[last] = days[last]._replace(entries=entries)
    return kept


def _stage(told: Sequence[_Told]) -> Stage | None:
    """A notice takes no case back, nor does an inquiry or an arrest one that has come to court."""
    stage: Stage | None = None
    for each in told:
        rank, reached = RANK.get(each.stage, 0), RANK.get(stage, 0)
        goes_back = rank < reached and (each.stage == "notice" or rank < IN_COURT <= reached)
        if each.stage != "development" and not goes_back:
            stage = each.stage
    return stage


def _latest(days: dict[int, Day], told: Sequence[_Told], stale: frozenset[int]) -> Entry | None:
    """The last milestone's report, unless a later one has something new to say."""
    if not told:
        return next((day.entries[0] for day in reversed(days.values())), None)
    last = told[-1]
    small, is_judged = is_small(days), RANK.get(_stage(told), 0) >= RANK["verdict"]
    in_court = RANK.get(last.stage, 0) >= IN_COURT
    earlier = [each for n, day in days.items() if n <= last.day for each in day.entries]
    said, toll = _joined(earlier), max((each.toll or 0 for each in earlier), default=0)
    for number, day in reversed(days.items()):
        if number <= last.day:
            break
        soon = number - last.day <= PACING.soon_days
        entry = _news_of(day, stale, lone=small or (soon and not in_court))
        if not entry:
            continue
        if entry.step == last.stage and in_court:
            if is_sentence_for([entry], [last.entry]):
                return entry
            continue
        is_soft = not (entry.step or entry.awaits or entry.dated > 0 or _tells_a_turn(entry))
        if is_judged and is_soft and day.reports == 1:
            continue
        if not small and day.reports == 1 and entry.quality < PACING.plain:
            continue
        needed = PACING.novelty if soon or small or entry.dated > 0 else PACING.late_novelty
        has_risen = (entry.toll or 0) > toll
        is_recalled = not soon and entry.dated <= 0 and 0 < (entry.toll or 0) <= toll and not small
        if has_risen or (novelty(entry.headline, said) >= needed and not is_recalled):
            return entry
    if last.stage in RANK:
        return last.entry
    # The first report of a day is soon overtaken, by a toll above all.
    news = [each for each in days[last.day].entries if each.is_news and each.key not in stale]
    highest = max(news, key=lambda each: each.toll or 0, default=last.entry)
    return highest if (highest.toll or 0) > (last.entry.toll or 0) else last.entry
