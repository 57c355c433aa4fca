"""Decides which of the steps that reports claim were really taken, and on which days.

Reports are often misdated, and retell old steps. So each step is placed where most reports tell
it, as far as the order of a prosecution allows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from casetrace_models.stories.chronicle import Day, Entry
from casetrace_models.stories.steps import ON_APPEAL, RANK, Stage

IN_ORDER = RANK["detention"]
"""From this rank on, steps come in their order. Notices and inquiries may come at any time."""
IN_COURT = RANK["indictment"]


@dataclass(frozen=True)
class Voting:
    burst_days: int = 3  # reports of a step that are at most so far apart tell the same one
    opening_share: float = 0.25  # of a burst's fullest day, on the day that the step is dated to
    dated_bonus: float = 1.0  # more, for a vote whose text dates the step to that day
    small_case: int = 40  # reports, up to which any one of them can tell a step
    small_support: float = 0.5  # that a step needs in such a case
    support: float = 1.5  # and in a larger one: more than one report that gives no date
    court_share: float = 0.12  # of its days' reports tell a step in court, or it was not their news
    share: float = 0.04  # the same of any other step
    second_days: int = 10  # between a step and a second of its kind, at least
    second_support: float = 4.0  # that the second needs, unless it says that it is one
    second_share: float = 0.4  # of its days' reports
    sure_support: float = 3.0  # from which reports that run ahead of a step are taken for misdated


VOTING = Voting()


class Step(NamedTuple):
    day: int
    rank: int
    stage: Stage
    support: float  # votes, with their bonus
    dated: float  # votes whose text gives the day
    share: float  # of the reports of its days
    reports: Sequence[Entry]  # that tell it on its day, the best first


def steps_taken(days: Mapping[int, Day]) -> list[Step]:
    """Oldest first. `days` are in order."""
    small = sum(day.reports for day in days.values()) <= VOTING.small_case
    needed = VOTING.small_support if small else VOTING.support
    bursts = _bursts(days)
    claimed = sorted(
        (
            step
            for step in bursts
            if step.support >= needed
            and step.share >= (VOTING.court_share if step.rank > IN_COURT else VOTING.share)
            and not _is_the_appeal(step, bursts)
            and not _is_retold(step, days)
        ),
        key=lambda step: step[:2],
    )
    taken = _longest_chain([step for step in claimed if step.rank >= IN_ORDER])
    for step in sorted(claimed, key=lambda step: -step.support):
        if step not in taken and _also_happened(step, taken, small):
            taken.append(step)
    return sorted(taken, key=lambda step: step[:2])


def runs_ahead(entry: Entry, day: int, firsts: Mapping[Stage | None, int]) -> bool:
    """Whether it knows of a step before that was taken. `firsts` are the `sure_days`."""
    return day < max(firsts.get(entry.step, 0), firsts.get(entry.follows, 0))


def sure_days(steps: Sequence[Step]) -> dict[Stage | None, int]:
    """For each step in court, a day before which no report can have told it."""
    firsts: dict[Stage | None, int] = {}
    for step in steps:
        if step.rank >= IN_COURT:
            firsts.setdefault(step.stage, step.day - VOTING.burst_days)
    sure = {step.stage for step in steps if step.support >= VOTING.sure_support}
    firsts = {stage: day for stage, day in firsts.items() if stage in sure}
    # Nothing comes before an earlier step either, though it may have no day of its own.
    for stage, rank in RANK.items():
        if rank > IN_COURT and stage not in firsts:
            firsts[stage] = max((day for e, day in firsts.items() if RANK[e] < rank), default=0)
    return firsts


def _bursts(days: Mapping[int, Day]) -> list[Step]:
    runs: dict[Stage, list[list[int]]] = {}
    for number, day in days.items():
        for stage in day.votes:
            earlier = runs.setdefault(stage, [])
            if earlier and number - earlier[-1][-1] <= VOTING.burst_days:
                earlier[-1].append(number)
            else:
                earlier.append([number])
    steps = (_step(stage, run, days) for stage, several in runs.items() for run in several)
    return [step for step in steps if step.reports]


def _step(stage: Stage, run: list[int], days: Mapping[int, Day]) -> Step:
    supports, dated, share = [], 0.0, 0.0
    for number in run:
        day = days[number]
        votes, with_date = day.votes[stage]
        # A busy day was only sampled. One report that was read still stands for one.
        scale = day.reports / day.read if votes > 1 else 1
        supports.append((votes + VOTING.dated_bonus * with_date) * scale)
        dated += with_date
        share = max(share, votes / day.read) if supports[-1] >= max(supports) else share
    enough = VOTING.opening_share * max(supports)
    number = next(number for number, each in zip(run, supports, strict=True) if each >= enough)
    reports = [each for each in days[number].entries if each.step == stage and each.dated >= 0]
    return Step(number, RANK[stage], stage, sum(supports), dated, share, reports)


def _is_the_appeal(step: Step, others: Sequence[Step]) -> bool:
    """Many headlines of an appeal say only "sentenced", or recall the first verdict."""
    return step.stage in ON_APPEAL and any(
        other.stage in ON_APPEAL.values()
        and abs(other.day - step.day) <= VOTING.burst_days
        and other.support >= step.support / 2
        and (other.rank > step.rank + 1 or other.support > step.support)
        and (other.day <= step.day or other.support > step.support)
        for other in others
    )


def _is_retold(step: Step, days: Mapping[int, Day]) -> bool:
    """Whether it has no report that is plain news, or more reports knew of it well before."""
    if step.support >= VOTING.sure_support:
        return False
    if not any(each.is_news for each in step.reports):
        return True
    if step.dated or step.rank < IN_ORDER or step.reports[0].again:
        return False
    before = step.day - VOTING.second_days
    knew = sum(
        each.follows == step.stage
        for number, day in days.items()
        if number < before
        for each in day.entries
    )
    return knew > step.support


def _longest_chain(steps: Sequence[Step]) -> list[Step]:
    """One of each kind at most, in order of both time and rank, with the most support."""
    best: dict[int, tuple[float, list[Step]]] = {0: (0.0, [])}  # by the rank that it ends on
    for step in steps:
        support, chain = max(
            (each for rank, each in best.items() if rank < step.rank), key=lambda each: each[0]
        )
        # The root lets several well-ordered steps outweigh one pile of misdated reports.
        support += (step.support * (1 + step.share)) ** 0.5
        if support > best.get(step.rank, (0.0,))[0]:
            best[step.rank] = support, [*chain, step]
    return max(best.values(), key=lambda each: each[0])[1]


def _also_happened(step: Step, taken: Sequence[Step], small: bool) -> bool:
    """Of a step outside the chain: an inquiry's, a retrial, or another defendant's."""
    same = [other for other in taken if other.stage == step.stage]
    if any(abs(other.day - step.day) < VOTING.second_days for other in same):
        return False
    reached = max((other.rank for other in taken if other.day < step.day), default=0)
    if not same and step.rank < IN_ORDER:
        return small or reached < IN_COURT or step.stage == "findings"
    if not same and step.rank < IN_COURT and reached < IN_COURT:
        # "Detained" and "arrested" are often one event, and then only the likelier is told.
        return step.support >= VOTING.second_support and not any(
            other.rank < IN_COURT and other.rank >= IN_ORDER
            for other in taken
            if other.day > step.day
        )
    is_early = any(other.day > step.day and IN_ORDER <= other.rank <= step.rank for other in taken)
    strong = step.support >= VOTING.second_support and step.share >= VOTING.second_share
    if is_early:
        return strong and step.dated >= 2
    if step.reports[0].again and step.reports[0].is_news:
        return True
    return strong and step.dated >= 1 and (step.rank >= IN_COURT or reached < IN_COURT)
