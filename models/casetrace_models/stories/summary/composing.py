"""Tells what happened in a few sentences, each quoted from a report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from casetrace_models.core.documents import Document
from casetrace_models.stories.cues import SUMMARY_CUES as CUES
from casetrace_models.stories.merit import units
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.steps import RANK, Stage
from casetrace_models.stories.summary.gist import Gist, is_early, time_of
from casetrace_models.stories.summary.quotable import Piece, Sentence, Source, any_words
from casetrace_models.stories.summary.rules import QUOTING
from casetrace_models.stories.summary.sentences import width
from casetrace_models.text.cleaning import fold

_HEARINGS: tuple[Stage, ...] = ("trial", "appeal_trial")


class Quote(NamedTuple):
    text: str  # as it stands in the document's title or text
    key: int  # that document's


def quote_summary(
    course: Course, documents: Mapping[int, Document], words: Sequence[str]
) -> list[Quote]:
    """What happened; the latest toll or ruling; and the latest development.

    `documents` has those of the `summary_sources` that still exist. `words` are the case's
    keywords and then its names, folded.
    """
    entries = [each for each in course.entries if each.key in documents]
    sources = {each.key: Source(each, documents[each.key]) for each in entries}
    if chosen := _Summary(Gist(course, sources, words)).compose():
        return [Quote(each.text, each.entry.key) for each in chosen]
    best_first = sorted(entries, key=lambda each: -each.merit)
    quotes = (Quote(any_words(documents[each.key]), each.key) for each in best_first)
    return list(islice((each for each in quotes if each.text), 1))


class _Summary:
    """Fills the places of one summary in turn, each with the best sentence that adds something."""

    def __init__(self, gist: Gist) -> None:
        self._gist, self._course, self._sources = gist, gist.course, gist.sources
        self._chosen: dict[Sentence, float] = {}  # with the times that put them in order

    def compose(self) -> list[Sentence]:
        gist = self._gist
        self._take(self._openings(), self._as_opening, -inf, poor=True)
        if not any(map(gist.has_the_toll, self._chosen)):
            self._take(gist.latest_tolls, self._as_toll, -inf, poor=gist.is_small, repeat=inf)
        head = list(self._chosen)
        if gist.ruling:
            self._tell_ruling(gist.ruling)
        self._tell_latest()
        for step in gist.worth_telling:
            if self._has_room():
                self._tell_step(step)
        # Of the steps that have been left behind, a hearing says least.
        for step in sorted(gist.steps, key=lambda step: (step in _HEARINGS, -RANK[step])):
            if len(self._chosen) < QUOTING.fewest:
                self._tell_step(step)
        self._fill()
        return sorted(
            self._chosen, key=lambda e: (self._chosen[e], 0 if e in head else 1 + e.position)
        )

    def _openings(self) -> Iterator[Sentence]:
        gist, sources = self._gist, list(self._sources.values())
        pieces = [each for source in sources for each in source.pieces("deeds")]
        pieces.sort(key=self._promise, reverse=True)
        found = list(islice(gist.of_the_case(pieces), QUOTING.shortlist))
        # Many things happen for which there is no listed word.
        early = [each for each in sources if is_early(each.entry, self._course)] or sources
        early.sort(key=lambda each: -each.entry.merit)
        for source in early[: 2 + QUOTING.shortlist - len(found)]:
            found += (each for each in source.lead(1) if not gist.is_about_another(each, source))
        for each in dict.fromkeys([*found, *gist.latest_tolls]):
            if not gist.is_overtaken(each):
                yield each
                continue
            # Its first clauses may be as true as ever, unless they only lead up to the rest.
            parts = islice((part for part in each.shortened() if not gist.is_overtaken(part)), 1)
            yield from (e for e in parts if gist.topic(e.folded) and _narration(e.folded) >= 0)

    def _tell_ruling(self, step: Stage) -> None:
        gist, time = self._gist, self._gist.time_of(step)
        for place, each in enumerate(self._chosen):
            if gist.is_ruling(each, step):
                self._chosen[each] = time if place else -inf  # the opening stays first
                return
        rulings = gist.rulings(step)
        if step != gist.ruling:
            self._take(rulings, _as_ruling, time)
        elif not self._take(rulings, _as_ruling, time, repeat=inf):
            parts = (part for each in rulings for part in each.shortened())
            rulings += [part for part in parts if gist.is_ruling(part, step)]
            self._take(rulings, _as_ruling, time, poor=True, repeat=inf)

    def _tell_step(self, step: Stage) -> None:
        gist = self._gist
        if step == "verdict" and gist.ruling != step:
            # It is told only if the appeal upheld it without saying what it was.
            said = " ".join(e.folded for e in self._chosen if e.claim.step != "execution")
            if CUES.has("upheld", said) and not CUES.has("punishment", said):
                self._tell_ruling(step)
        elif not any(e.claim.step == step or gist.is_ruling(e, step) for e in self._chosen):
            self._tell_news(gist.reports_of(step), gist.time_of(step))

    def _tell_latest(self) -> None:
        latest = self._course.latest
        if not latest or not latest.at or latest.key not in self._sources:
            return
        if latest.step and latest.step in self._gist.steps[-1:]:
            self._tell_step(latest.step)
        elif (latest.quality >= QUOTING.plain_news or latest.dated > 0) and (
            self._gist.is_small or self._gist.topic(fold(latest.headline))
        ):
            self._tell_news([self._sources[latest.key]], time_of(latest))

    def _tell_news(self, sources: Sequence[Source], time: float) -> None:
        """That of the first of these reports. The others tell the same step."""
        if not sources:
            return
        entry = sources[0].entry
        headline = units(fold(entry.headline))

        def echo(sentence: Sentence) -> float:
            return len(sentence.units & headline) / (len(headline) or 1)

        def worth(sentence: Sentence) -> float:
            if entry.step and sentence.claim.step == entry.step:
                return QUOTING.step + QUOTING.echo
            if echo(sentence) < QUOTING.tells_headline:
                return -inf
            return QUOTING.echo + _as_ruling(sentence)

        def has_told(sentence: Sentence) -> bool:
            if sentence.entry.key != entry.key:
                return echo(sentence) >= QUOTING.repeat
            return echo(sentence) >= QUOTING.half_repeat or bool(sentence.toll and entry.toll)

        if entry.step or not any(map(has_told, self._chosen)):
            leads = [each for source in sources for each in source.lead(QUOTING.lead)]
            is_needed = entry.step is not None and entry.step == self._gist.ruling
            if not self._take(leads, worth, time) and is_needed:
                self._take(leads, worth, time, poor=True)

    def _fill(self) -> None:
        """Up to the fewest, with the news of other reports and then with whatever else is said."""
        gist = self._gist
        last = max(self._chosen.values(), default=-inf)
        before = last - 1 if last > -inf else inf  # the latest development stays last
        deep = 2 * QUOTING.shortlist if gist.is_small else QUOTING.shortlist
        for count, poor in ((1, False), (deep, False), (deep, True)):
            if len(self._chosen) >= QUOTING.fewest:
                return
            others = [
                each
                for source in self._sources.values()
                for each in source.lead(count)
                if not gist.is_about_another(each, source) and (poor or self._is_worth_adding(each))
            ]
            repeat = QUOTING.repeat if poor else QUOTING.half_repeat
            while len(self._chosen) < QUOTING.fewest:
                if not self._take(
                    others, self._as_filler, before, is_filler=True, poor=poor, repeat=repeat
                ):
                    break

    def _is_worth_adding(self, sentence: Sentence) -> bool:
        """An earlier ruling is not, for it may have been changed."""
        gist = self._gist
        if gist.ruling and CUES.has("penalty", sentence.folded):
            return False
        return gist.is_small or gist.topic(sentence.folded) > 0

    def _take(
        self,
        candidates: Iterable[Sentence],
        worth: Callable[[Sentence], float],
        time: float,
        *,
        is_filler: bool = False,
        poor: bool = False,
        repeat: float = QUOTING.repeat,
    ) -> bool:
        """Choose the best, if any will do. It may be `poor`, and `repeat` so much.

        `time` is its place. A filler's is that of its report, if that is earlier.
        """
        gains = {each: self._gain(each) + worth(each) for each in candidates}
        said = set().union(*(each.units for each in self._chosen))
        best, most = None, -inf
        for each in sorted(gains, key=gains.__getitem__, reverse=True):
            if gains[each] <= most:  # none of the rest can win, so their flaws are not looked for
                break
            overlap = len(each.units & said) / (len(each.units) or 1) if said else 0
            score = gains[each] - QUOTING.overlap * overlap
            if each in self._chosen or score <= most or overlap >= repeat:
                continue
            is_stale = self._gist.is_old(each) and each.has_relative_date
            flaws = each.flaws + QUOTING.relative_date * is_stale
            flaws += QUOTING.ahead * self._gist.is_ahead(each)
            is_fit = flaws < (QUOTING.unfit if poor else QUOTING.poor)
            if is_fit and score - flaws > most and self._gist.is_current(each):
                best, most = each, score - flaws
        if best:
            self._chosen[best] = min(time, time_of(best.entry)) if is_filler else time
        return best is not None

    def _has_room(self) -> bool:
        used = sum(width(each.text) for each in self._chosen)
        return len(self._chosen) < QUOTING.most and used + QUOTING.brief <= QUOTING.room

    def _gain(self, sentence: Sentence) -> float:
        """In any place."""
        return (
            QUOTING.topic * self._gist.topic(sentence.folded)
            + QUOTING.quality * sentence.entry.quality
            + QUOTING.date * bool(sentence.first_date or CUES.has("when", sentence.folded))
            - _cost(sentence.text, sentence.position)
        )

    def _promise(self, piece: Piece) -> float:
        """A quick guess at its worth as the opening."""
        return (
            2 * QUOTING.topic * self._gist.topic(piece.rough)
            + _narration(piece.rough)
            + QUOTING.date * ("月" in piece.rough)
            - _cost(piece.rough, piece.position)
        )

    def _as_opening(self, sentence: Sentence) -> float:
        folded, start, day = sentence.folded, self._course.started_at, sentence.day
        when = 0
        if start and day:
            when = 1 if (day - start.date()).days <= QUOTING.opening_days else -2
        is_first = sentence.position <= 1 and is_early(sentence.entry, self._course)
        is_whole = (
            self._gist.has_the_toll(sentence)
            and (when == 1 or not CUES.has("aftermath", folded))
            and sentence.flaws < QUOTING.poor
        )
        return (
            QUOTING.topic * self._gist.topic(folded)
            + _narration(folded)
            + QUOTING.first_day * when
            + QUOTING.first_lead * is_first
            + QUOTING.whole_story * is_whole
        )

    def _as_toll(self, sentence: Sentence) -> float:
        """The opening has said where and when, so a sentence that only counts is as good."""
        figures = sum(each is not None for each in sentence.toll or ())
        figures += 2 * CUES.has("states_toll", sentence.folded)
        return QUOTING.detail * figures - QUOTING.topic * self._gist.topic(sentence.folded) / 2

    def _as_filler(self, sentence: Sentence) -> float:
        """What followed the incident is wanted, and not another telling of it or of a step."""
        folded, step = sentence.folded, sentence.entry.step
        retellings = (
            CUES.has("deeds", folded)
            * (1 + (sentence.first_date is not None) + self._gist.topic(folded))
            + CUES.has("toll", folded)
            + 2 * any(step and step in (e.entry.step, e.claim.step) for e in self._chosen)
        )
        return QUOTING.aftermath * CUES.has("aftermath", folded) - QUOTING.retelling * retellings


def _cost(text: str, position: int) -> float:
    place = QUOTING.depth * position if position else QUOTING.headline
    return place + QUOTING.length * max(width(text) - QUOTING.brief, 0)


def _narration(folded: str) -> float:
    deeds, later = CUES.count("deeds", folded), CUES.count("aftermath", folded)
    return QUOTING.deed * min(deeds, 2) - QUOTING.aftermath * min(later, 3)


def _as_ruling(sentence: Sentence) -> float:
    return QUOTING.punishment * CUES.has("punishment", sentence.folded)
