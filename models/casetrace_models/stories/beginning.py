"""Finds when a case really began, and leaves out the reports whose dates cannot be right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice, pairwise

from casetrace_models.stories.chronicle import Day, Entry, by_time
from casetrace_models.stories.cues import STEP_CUES
from casetrace_models.stories.merit import WORTH, breaks_news, likeness, units
from casetrace_models.stories.proceedings import (
    IN_COURT,
    IN_ORDER,
    VOTING,
    Step,
    runs_ahead,
    steps_taken,
    sure_days,
    with_lead_steps,
)
from casetrace_models.stories.steps import RANK
from casetrace_models.text.cleaning import fold


@dataclass(frozen=True)
class Doubting:
    stray_days: int = 5 * 365  # a few reports so far from all others are misdated
    appeal_days: int = 30 * 365  # unless they tell a step in its order, and are no further off
    few: int = 2  # reports, which is too few to be believed without more
    quiet_days: int = 6  # after a few first reports, such a silence puts them in doubt
    short_silence: int = 30  # after more, a large case believes them only if their text is dated
    long_silence: int = 180  # and after this many days only a sequel bears them out
    wait_days: int = 3 * 365  # the longest that a first report plausibly waits for its next step
    false_starts: int = 10  # the most runs of first reports that are passed over
    outbreak: int = 10  # reports in three days with no step: the incident itself has just happened
    copy: float = 0.7  # the `likeness` of two headlines that tell the same news
    alike: float = 0.3  # and of two that may
    misdated_share: float = 0.4  # of a day's entries run ahead of the case: none is believed


DOUBTING = Doubting()
# What software writes when it has no date, give or take a time zone.
_PLACEHOLDERS = {
    date(year, month, day).toordinal() + shift
    for year, month, day in ((1, 1, 1), (1899, 12, 30), (1900, 1, 1), (1970, 1, 1), (9999, 12, 31))
    for shift in (-1, 0, 1)
}
_OUR_TIME = date(2020, 1, 1).toordinal()


def believed(dated: Mapping[int, Day]) -> tuple[dict[int, Day], list[Step]]:
    """A case's days from its real start, less what is misdated, and the steps taken on them."""
    dated = _without_strays(dated)
    days = with_lead_steps(dated)
    steps = steps_taken(days)
    days = _from_the_start(_without_misdated(days, steps), steps)
    if any(step.day not in days for step in steps):  # a stray had taken a real step's place
        steps = steps_taken(days)
    return days, steps


def is_first_word(entry: Entry) -> bool:
    """Whether its headline could be the first that readers hear of the case."""
    return not STEP_CUES.has("known_case", fold(entry.headline))


def _without_strays(days: Mapping[int, Day]) -> dict[int, Day]:
    """Less placeholders, and the odd date that is years from all the others."""
    days = {number: day for number, day in days.items() if day.entries}
    days = {number: day for number, day in days.items() if number not in _PLACEHOLDERS} or days
    eras = _runs(list(days), DOUBTING.stray_days)
    if len(eras) < 2:
        return days
    main = max(eras, key=lambda era: (_size(era, days), -abs(era[0] - _OUR_TIME)))
    kept = [
        era
        for era in eras
        if era is main
        or _size(era, days) > DOUBTING.few
        or _leads_to(min(era, main, key=min), max(era, main, key=min), days)
    ]
    return {number: days[number] for era in kept for number in era}


def _runs(numbers: Sequence[int], gap: int) -> list[Sequence[int]]:
    cuts = [at for at, (a, b) in enumerate(pairwise(numbers), 1) if b - a > gap]
    return [numbers[start:end] for start, end in pairwise([0, *cuts, len(numbers)]) if start < end]


def _size(run: Sequence[int], days: Mapping[int, Day]) -> int:
    return sum(days[number].reports for number in run)


def _leads_to(earlier: Sequence[int], later: Sequence[int], days: Mapping[int, Day]) -> bool:
    """Whether the later days take up a prosecution where the earlier ones left it."""
    reached = max((RANK[step] for number in earlier for step in days[number].votes), default=0)
    resumed = (max(RANK[e.step], RANK[e.awaits]) for number in later for e in days[number].entries)
    is_near = later[0] - earlier[-1] <= DOUBTING.appeal_days
    return is_near and IN_ORDER <= reached < next(filter(None, resumed), 0)


def _without_misdated(days: dict[int, Day], steps: Sequence[Step]) -> dict[int, Day]:
    firsts, with_steps = sure_days(steps), {step.day for step in steps}
    last = max(firsts.values(), default=0)
    kept = {}
    for number, day in days.items():
        if number < last:
            entries = tuple(each for each in day.entries if not runs_ahead(each, number, firsts))
            if lost := len(day.entries) - len(entries):
                if lost >= DOUBTING.misdated_share * len(day.entries) and number not in with_steps:
                    continue
                day = day._replace(entries=entries)
        if day.entries:
            kept[number] = day
    return kept


def _from_the_start(days: dict[int, Day], steps: Sequence[Step]) -> dict[int, Day]:
    """Less the first days, for as long as they are not how the reporting began."""
    numbers = list(days)
    runs = pairwise(_runs(numbers, DOUBTING.quiet_days))
    for run, following in islice(runs, DOUBTING.false_starts):
        if _is_a_start(run, following, days, steps):
            break
        numbers = numbers[len(run) :]
    for at, number in enumerate(numbers[: DOUBTING.few + 1]):
        soon = [each for each in numbers[at + 1 : at + 5] if each - number <= DOUBTING.quiet_days]
        if _can_be_first(days[number], [days[each] for each in soon]):
            numbers = numbers[at:]
            break
    return {number: days[number] for number in numbers}


def _can_be_first(day: Day, soon_after: Sequence[Day]) -> bool:
    """A lone horoscope cannot, nor a lone follow-up that is dated just before the news broke."""
    if day.reports > DOUBTING.few:
        return True
    best = day.entries[0]
    outbreak = next((each for each in soon_after if each.reports > DOUBTING.few), None)
    is_large = sum(each.reports for each in soon_after) >= DOUBTING.outbreak
    is_told_better = outbreak is not None and any(map(is_first_word, outbreak.entries))
    if is_large and is_told_better and not (is_first_word(best) or RANK[best.step] >= IN_COURT):
        return False
    return best.quality > WORTH.looking_back and best.dated >= 0


def _is_a_start(
    run: Sequence[int], following: Sequence[int], days: Mapping[int, Day], steps: Sequence[Step]
) -> bool:
    """Of the first run of days, which a silence parts from the `following` one."""
    silence, later = following[0] - run[-1], [number for number in days if number > run[-1]]
    size, left = _size(run, days), _size(later, days)
    if size >= left:
        return size > 1 or silence <= DOUBTING.wait_days or _leads_to(run, later, days)
    own = {step.stage for step in steps if run[0] <= step.day <= run[-1]}
    entries = [each for number in run for each in days[number].entries]
    news = [
        each
        for each in entries
        if each.is_news and (each.step in own or not (each.follows or RANK[each.step] >= IN_ORDER))
    ]
    is_dated = any(each.dated > 0 for each in news)
    # A date with no year also agrees with a report that is a whole year out.
    is_sure = (
        len(news) > 1 or size > DOUBTING.few or (is_dated and silence <= DOUBTING.long_silence)
    )
    if not news or (not is_sure and _begins_anew(news[0], following, later, days)):
        return False
    if silence > DOUBTING.wait_days:
        return (len(news) > DOUBTING.few and is_dated) or (
            bool(own) and _leads_to(run, later, days)
        )
    if own or (len(news) > DOUBTING.few and 2 * len(news) >= len(entries)):
        return True
    resumed = [each for number in following[:3] for each in days[number].entries]
    if left <= VOTING.small_case:
        is_borne_out = len(news) > 1 or any(each.step or each.awaits for each in resumed)
        return is_borne_out or silence <= DOUBTING.long_silence or left <= DOUBTING.few
    is_likely = silence <= DOUBTING.short_silence
    # A report or two are believed if the case next comes up for a step that follows from them.
    if 3 * sum(_is_a_sequel(each, at_once=is_likely) for each in resumed) >= len(resumed):
        return is_likely or is_dated
    is_outbreak = _size(following[:3], days) >= DOUBTING.outbreak
    return (is_likely or is_dated) and not is_outbreak and silence <= DOUBTING.long_silence


def _begins_anew(
    first: Entry, following: Sequence[int], later: Sequence[int], days: Mapping[int, Day]
) -> bool:
    """Whether the reports after a lone `first` one read as the start, and it as one of them."""
    day = days[following[0]]
    opening = next((each for each in by_time(day.entries) if each.is_news), day.entries[0])
    said = units(first.headline)
    is_copied = any(
        likeness(said, units(each.headline)) >= DOUBTING.copy and each.step == first.step
        for number in (later if first.step or not opening.step else following)[: VOTING.small_case]
        for each in days[number].entries
    )
    votes = sum(counts[0] for step, counts in day.votes.items() if step != "notice")
    if _is_a_sequel(opening, at_once=True) or 2 * votes > day.read:
        # It is a stray only if it tells what is told again, and not what leads up to that.
        return is_copied and RANK[first.step] >= RANK[opening.step]
    if first.toll and (opening.toll or 0) > first.toll:
        return False
    line = fold(opening.headline)
    if is_copied or STEP_CUES.has("follow_up", line):
        return is_copied
    # Any two of these will do.
    signs = (
        breaks_news(line),
        likeness(said, units(opening.headline)) >= DOUBTING.alike,
        _size(following, days) > 1 and not first.step,
        day.reports > DOUBTING.few and not first.step,
        following[0] - max(n for n in days if n < following[0]) > DOUBTING.long_silence,
    )
    return sum(signs) - STEP_CUES.has("turn", line) > 1


def _is_a_sequel(entry: Entry, *, at_once: bool) -> bool:
    """An arrest is often the first news of a case, and counts only if it may follow `at_once`."""
    rank = max(RANK[entry.step], RANK[entry.awaits], RANK[entry.follows])
    return entry.step == "findings" or rank >= (IN_ORDER if at_once else IN_COURT)
