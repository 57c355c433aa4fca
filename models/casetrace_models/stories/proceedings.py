"""Decides which of the steps that reports claim were really taken, and on which days.

Reports are often misdated, and retell old steps. So each step is placed where most reports tell
it, as far as the order of a prosecution allows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from casetrace_models.stories.chronicle import Day, Entry
from casetrace_models.stories.cues import STEP_CUES
from casetrace_models.stories.merit import WORTH
from casetrace_models.stories.steps import ON_APPEAL, RANK, Stage
from casetrace_models.text.cleaning import fold

IN_ORDER = RANK["detention"]
"""From this rank on, steps come in their order. Notices and inquiries may come at any time."""
IN_COURT = RANK["indictment"]
_HEARINGS = ("trial", "appeal_trial")


@dataclass(frozen=True)
class Voting:
    burst_days: int = 3  # reports of a step that are at most so far apart tell the same one
    opening_share: float = 0.25  # of a burst's fullest day, on the day that the step is dated to
    dated_bonus: float = 1.0  # more, for a vote whose text dates the step to that day
    small_case: int = 40  # reports, up to which any one of them can tell a step
    small_support: float = 0.5  # that a step needs in such a case
    support: float = 1.5  # and in a larger one: more than one report that gives no date
    court_share: float = 0.12  # of its days' reports tell a step in court, or it was not their news
    share: float = 0.06  # the same of any other step
    findings_share: float = 0.2  # and of findings, which first days' reports often call for
    breaking: float = 5.0  # times as many reports on the next day: too early for any findings
    second_days: int = 10  # between a step and a second of its kind, at least
    second_support: float = 4.0  # that the second needs, unless it says that it is one
    second_share: float = 0.4  # of its days' reports
    wait_days: int = 500  # a report that awaits a step for longer than this is misdated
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

    @property
    def again(self) -> bool:
        """Whether most of them call it a retrial, or another defendant's."""
        return 2 * sum(each.again and each.is_news for each in self.reports) > len(self.reports)


def is_small(days: Mapping[int, Day]) -> bool:
    return sum(day.reports for day in days.values()) <= VOTING.small_case


def with_lead_steps(days: Mapping[int, Day]) -> dict[int, Day]:
    """With a second entry for each report whose first sentence is believed of a step.

    An undated sentence may be recalling it. That counts only in a small case, after its first
    day, and if no headline tells that step and none has yet told a further one.
    """
    titled = [(stage, number) for number, day in days.items() for stage in day.votes]
    small, first, found = is_small(days), min(days, default=0), dict(days)
    for number, each, lead in ((n, e, e.lead) for n in days for e in days[n].entries if e.lead):
        step, day = lead.step, found[number]
        if lead.dated and small:
            known = any(e == step and abs(n - number) <= VOTING.burst_days for e, n in titled)
        else:
            known = any(e == step or (n <= number and RANK[e] > RANK[step]) for e, n in titled)
        if known or not (lead.dated or (small and number > first)):
            continue
        worth = max(each.quality, WORTH.news)
        entry = Entry(each.key, each.at, lead.sentence, worth, step, quality=worth)
        entry = entry._replace(loose=not lead.dated, dated=int(lead.dated), toll=each.toll)
        # It has half the vote of a headline, so that one alone is no step in a large case.
        votes = day.votes.get(step, (0, 0))[0] + VOTING.small_support * each.copies
        votes_now = {**day.votes, step: (votes, votes * lead.dated)}
        found[number] = day._replace(votes=votes_now, entries=(*day.entries, entry))
    return found


def is_sentence_for(later: Sequence[Entry], earlier: Sequence[Entry]) -> bool:
    """Of two verdicts' reports: whether the earlier only convict, and the later give the term."""

    def most(kind: str, entries: Sequence[Entry]) -> bool:
        return 2 * sum(STEP_CUES.has(kind, fold(e.headline)) for e in entries) > len(entries)

    return most("conviction", earlier) and not most("term", earlier) and most("term", later)


def steps_taken(days: Mapping[int, Day]) -> list[Step]:
    """Oldest first. `days` are in order."""
    small = is_small(days)
    needed = VOTING.small_support if small else VOTING.support
    bursts = sorted(_bursts(days), key=lambda step: step[:2])
    known = [(e.follows, number) for number, day in days.items() for e in day.entries if e.follows]
    claimed = [
        step
        for step in bursts
        if step.support >= min(needed, 1)
        and _is_its_days_news(step, days)
        and not _is_the_appeal(step, bursts)
        and not _is_retold(step, known)
    ]
    borne_out = [step for step in claimed if step.support >= needed]
    taken = _longest_chain([step for step in borne_out if step.rank >= IN_ORDER])
    for step in sorted(claimed, key=lambda step: -step.support):
        if step.support < needed:
            is_taken = _fills_a_gap(step, taken)
        else:
            is_taken = step not in taken and _also_happened(step, taken, small)
        if is_taken:
            taken.append(step)
    return sorted(taken, key=lambda step: step[:2])


def runs_ahead(entry: Entry, day: int, firsts: Mapping[Stage | None, int]) -> bool:
    """Whether it knows of a step before that was taken. `firsts` are the `sure_days`."""
    if entry.follows and day < firsts.get(entry.follows, 0):
        return True
    if entry.step:
        return day < firsts.get(entry.step, 0)
    return entry.awaits is not None and day < firsts.get(entry.awaits, 0) - VOTING.wait_days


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


def _is_retold(step: Step, known: Sequence[tuple[Stage, int]]) -> bool:
    """Whether it has no report that is plain news, or more reports knew of it well before.

    `known` has the step that each report takes for past, with that report's day.
    """
    if step.support >= VOTING.sure_support:
        return False
    if not any(each.is_news for each in step.reports):
        return True
    if step.dated or step.rank < IN_ORDER or step.again:
        return False
    before = step.day - VOTING.second_days
    return sum(stage == step.stage and day < before for stage, day in known) > step.support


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


def _is_its_days_news(step: Step, days: Mapping[int, Day]) -> bool:
    if step.stage != "findings":
        return step.share >= (VOTING.court_share if step.rank > IN_COURT else VOTING.share)
    # A report of findings opens with the incident's date, which crawlers take for its own.
    morrow = days.get(step.day + 1, Day())
    is_breaking = morrow.reports >= VOTING.breaking * days[step.day].reports
    return step.share >= VOTING.findings_share and (not is_breaking or "findings" in morrow.votes)


def _fills_a_gap(step: Step, taken: Sequence[Step]) -> bool:
    """A lone report is believed of a step that the others imply, or of a hearing's verdict."""
    ordered = [other for other in taken if other.rank >= IN_ORDER]
    if step.rank < IN_ORDER or (step.reports[0].loose and not step.dated):
        return False
    if any((other.day - step.day) * (other.rank - step.rank) <= 0 for other in ordered):
        return False
    return any(
        other.rank > step.rank or (other.rank == step.rank - 1 and other.stage in _HEARINGS)
        for other in ordered
    )


def _also_happened(step: Step, taken: Sequence[Step], small: bool) -> bool:
    """Of a step outside the chain: an inquiry's, a sentence, a retrial, or another defendant's."""
    same = [other for other in taken if other.stage == step.stage]
    if step.stage == "verdict" and len(same) == 1:
        first, second = sorted((step, *same), key=lambda each: each.day)
        is_next = not any(
            first.day < e.day <= second.day and e.rank >= IN_COURT for e in taken if e not in same
        )
        if is_next and is_sentence_for(second.reports, first.reports):
            return True
    if any(abs(other.day - step.day) < VOTING.second_days for other in same):
        return False
    reached = max((other.rank for other in taken if other.day < step.day), default=0)
    if not same and step.rank < IN_ORDER:
        is_plain = small and not step.reports[0].loose
        return is_plain or reached < IN_COURT or step.stage == "findings"
    strong = step.support >= VOTING.second_support and step.share >= VOTING.second_share
    overtaken = [
        other for other in taken if other.day > step.day and IN_ORDER <= other.rank <= step.rank
    ]
    if overtaken:
        # It is misdated, unless those say that they are the second.
        return all(other.again for other in overtaken) or (strong and step.dated >= 2)
    if step.again and (step.dated or not any(other.again for other in same)):
        return True
    return strong and step.dated >= 1 and (step.rank >= IN_COURT or reached < IN_COURT)
