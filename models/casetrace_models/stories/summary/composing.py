"""Tells what happened in a few sentences, each quoted from a report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from math import inf
from typing import NamedTuple

from casetrace_models.core.documents import Document
from casetrace_models.stories.cues import SUMMARY_CUES as CUES
from casetrace_models.stories.merit import units
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.steps import RANK, Stage
from casetrace_models.stories.summary.gist import CUSTODY, Gist, is_early
from casetrace_models.stories.summary.quotable import Piece, Sentence, Source, any_words
from casetrace_models.stories.summary.rules import QUOTING
from casetrace_models.stories.summary.sentences import width
from casetrace_models.text.cleaning import fold

_HEARINGS: tuple[Stage, ...] = ("trial", "appeal_trial")
_Worth = Callable[[Sentence], float]
_Test = Callable[[Sentence], bool]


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
        self._chosen: list[Sentence] = []
        self._said: set[str] = set()  # their `units`

    def compose(self) -> list[Sentence]:
        gist, chosen = self._gist, self._chosen
        self._take(self._openings(), self._as_opening, poor=True)
        if not any(map(gist.has_the_toll, chosen)):
            self._take(gist.latest_tolls, self._as_toll, poor=gist.is_small)
        # The toll comes second, unless it is given in passing with later news.
        head = chosen[:1] + [e for e in chosen[1:] if not e.step and (e.dates or not e.entry.step)]
        if gist.ruling:
            self._tell_ruling(gist.ruling)
        self._tell_latest()
        for step in gist.worth_telling:
            # One sentence is enough for the steps that brought a suspect to court.
            told = {each.step for each in chosen} - gist.needed
            used = sum(width(each.text) for each in chosen)
            has_room = len(chosen) < QUOTING.most and used + QUOTING.brief <= QUOTING.room
            if has_room and not (step in CUSTODY and told.intersection(CUSTODY)):
                self._tell_step(step)
        # Of the steps that have been left behind, a hearing says least.
        for step in sorted(gist.steps, key=lambda step: (step in _HEARINGS, -RANK[step])):
            if len(chosen) < QUOTING.fewest:
                self._tell_step(step)
        deep = 2 * QUOTING.shortlist if gist.is_small else QUOTING.lead
        self._fill(1, self._is_news)
        self._fill(deep, self._is_news)
        self._fill(deep, self._is_no_copy)
        self._fill(deep, self._is_no_copy, poor=True)
        return head + sorted((each for each in chosen if each not in head), key=gist.order)

    def _openings(self) -> Iterator[Sentence]:
        gist, sources = self._gist, list(self._sources.values())
        pieces = [each for source in sources for each in source.pieces("deeds")]
        pieces.sort(key=self._promise, reverse=True)
        found = list(islice(gist.of_the_case(pieces), QUOTING.shortlist))
        # Many things happen for which there is no listed word.
        early = [each for each in sources if is_early(each.entry, self._course)] or sources
        early.sort(key=lambda each: (not gist.is_first(each.entry), -each.entry.merit))
        for source in early[: 2 + QUOTING.shortlist - len(found)]:
            found += gist.lead(source, 1)
        return filter(None, map(self._still_true, dict.fromkeys([*found, *gist.latest_tolls])))

    def _still_true(self, sentence: Sentence) -> Sentence | None:
        """It, or else its first clauses, unless they only lead up to the rest."""
        gist = self._gist
        if not gist.is_overtaken(sentence):
            return sentence
        part = next((each for each in sentence.shortened() if not gist.is_overtaken(each)), None)
        is_whole = part and gist.topic(part.folded) >= gist.topic(sentence.folded)
        return part if part and (is_whole or _narration(part.folded) > 0) else None

    def _tell_ruling(self, step: Stage) -> None:
        def worth(sentence: Sentence) -> float:
            return _as_news(sentence) + QUOTING.own_report * (sentence.entry.step == step)

        is_ruling = partial(self._gist.is_ruling, step=step)
        if not any(map(is_ruling, self._chosen)):
            self._tell(step, self._gist.penalties_since(step), worth, is_ruling)

    def _tell_step(self, step: Stage) -> None:
        gist = self._gist
        if step == "verdict" and gist.ruling != step:
            # It is told only if the appeal upheld it without saying what it was.
            said = " ".join(e.folded for e in self._chosen if e.step != "execution")
            if CUES.has("upheld", said) and not CUES.has("punishment", said):
                self._tell_ruling(step)
        elif not any(each.step == step or gist.is_ruling(each, step) for each in self._chosen):
            self._tell_news(gist.reports_of(step), step)

    def _tell_latest(self) -> None:
        """Unless it is only talk, or a feature that looks back."""
        gist, latest = self._gist, self._course.latest
        if not latest or not latest.at or latest.key not in self._sources:
            return
        line = fold(latest.headline)
        signs = gist.is_small + (gist.topic(line) > 0) + CUES.has("facts", line)
        is_news = signs > 1 and (latest.quality >= QUOTING.plain_news or latest.dated > 0)
        if latest.step and latest.step in gist.steps[-1:]:
            self._tell_step(latest.step)
        elif is_news and not any(each.entry is latest for each in self._chosen):
            self._tell_news([self._sources[latest.key]], latest.step)

    def _tell_news(self, sources: Sequence[Source], step: Stage | None) -> None:
        gist = self._gist

        def worth(sentence: Sentence) -> float:
            return _as_news(sentence) + QUOTING.step * (step is not None and sentence.step == step)

        def tells(sentence: Sentence) -> bool:
            if step and sentence.step == step:
                return step in gist.needed or self._overlap(sentence) < QUOTING.repeat
            headline = units(fold(sentence.entry.headline))
            echoes = len(sentence.units & headline) >= QUOTING.tells_headline * len(headline)
            return echoes and self._overlap(sentence) < QUOTING.repeat

        leads = [each for source in sources for each in gist.lead(source, QUOTING.lead)]
        self._tell(step, leads, worth, tells)

    def _tell(
        self, step: Stage | None, sentences: list[Sentence], worth: _Worth, tells: _Test
    ) -> None:
        """For a step that must be told, a poor sentence or part of one will do."""
        if not self._take(sentences, worth, tells) and step in self._gist.needed:
            parts = (part for each in sentences for part in each.shortened())
            self._take([*sentences, *parts], worth, tells, poor=True)

    def _fill(self, count: int, wanted: _Test, *, poor: bool = False) -> None:
        """Up to the fewest, from the titles and so many sentences of each text."""
        gist = self._gist
        while len(self._chosen) < QUOTING.fewest:
            leads = (each for source in self._sources.values() for each in gist.lead(source, count))
            others = filter(None, map(self._still_true, leads)) if poor else leads
            on_topic = (each for each in others if poor or gist.is_small or gist.topic(each.folded))
            if not self._take(on_topic, self._as_filler, wanted, poor):
                return

    def _is_no_copy(self, sentence: Sentence) -> bool:
        told = {None, *(each.step for each in self._chosen)}
        return self._overlap(sentence) < QUOTING.copy or sentence.step not in told

    def _is_news(self, sentence: Sentence) -> bool:
        """It retells no step, toll or ruling, and no report is told by headline and by text."""
        return not (
            self._gist.is_undated(sentence)
            or self._overlap(sentence) >= QUOTING.half_repeat
            or (self._gist.ruling and CUES.has("penalty", sentence.folded))
            or any(
                (sentence.entry is each.entry and 0 in (sentence.position, each.position))
                or (each.toll and sentence.toll)
                or (each.step and each.step == sentence.step)
                for each in self._chosen
            )
        )

    def _take(
        self,
        candidates: Iterable[Sentence],
        worth: _Worth,
        wanted: _Test = bool,
        poor: bool = False,
    ) -> bool:
        """Choose the best, if any will do. It may be `poor`."""
        gist = self._gist
        gains = {each: self._gain(each) + worth(each) for each in candidates}
        best, most = None, -inf
        for each in sorted(gains, key=gains.__getitem__, reverse=True):
            if gains[each] <= most:  # none of the rest can win, so their flaws are not looked for
                break
            score = gains[each] - QUOTING.overlap * self._overlap(each)
            if score <= most or any(each.text in e.text for e in self._chosen) or not wanted(each):
                continue
            flaws = each.flaws + QUOTING.ahead * gist.is_ahead(each)
            flaws += QUOTING.relative_date * (gist.is_old(each) and each.has_relative_date)
            is_fit = flaws < (QUOTING.unfit if poor else QUOTING.poor)
            if is_fit and score - flaws > most and gist.is_current(each):
                best, most = each, score - flaws
        if best:
            self._chosen.append(best)
            self._said |= best.units
        return best is not None

    def _overlap(self, sentence: Sentence) -> float:
        return len(sentence.units & self._said) / (len(sentence.units) or 1) if self._said else 0

    def _gain(self, sentence: Sentence) -> float:
        """In any place."""
        return (
            QUOTING.topic * self._gist.topic(sentence.folded)
            + QUOTING.quality * sentence.entry.quality
            + QUOTING.date * bool(sentence.dates or CUES.has("when", sentence.folded))
            - QUOTING.undated * self._gist.is_undated(sentence)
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
        when = 0.0 if is_early(sentence.entry, self._course) else -0.5
        if start and day:
            when = 1 if (day - start.date()).days <= QUOTING.opening_days else -2
        is_lead = sentence.position <= 1 and is_early(sentence.entry, self._course)
        # The fewer the reports, the surer it is that the first of them tells what happened.
        is_first = is_lead and self._gist.is_first(sentence.entry)
        fewness = min(QUOTING.sources / len(self._course.entries), 1) ** 3
        is_whole = (
            self._gist.has_the_toll(sentence)
            and (when == 1 or not CUES.has("aftermath", folded))
            and sentence.flaws < QUOTING.poor
        )
        return (
            QUOTING.topic * self._gist.topic(folded)
            + _narration(folded)
            + QUOTING.first_day * when
            + QUOTING.first_lead * is_lead
            + QUOTING.first_of_few * fewness * is_first
            + QUOTING.whole_story * is_whole
        )

    def _as_toll(self, sentence: Sentence) -> float:
        """The opening has said where and when, so a sentence that only counts is as good."""
        figures = sum(each is not None for each in sentence.toll or ())
        figures += 2 * CUES.has("states_toll", sentence.folded)
        figures -= 2 * (RANK[sentence.entry.step] > RANK["notice"])
        return QUOTING.detail * figures - QUOTING.topic * self._gist.topic(sentence.folded)

    def _as_filler(self, sentence: Sentence) -> float:
        """What followed the incident is wanted, and not another telling of it or of a step."""
        folded = sentence.folded
        retellings = CUES.has("deeds", folded) * (
            1 + bool(sentence.dates) + self._gist.topic(folded)
        )
        retellings += CUES.has("toll", folded)
        retellings += any(each.entry is sentence.entry for each in self._chosen) / 2
        return _as_news(sentence) - QUOTING.retelling * retellings


def _cost(text: str, position: int) -> float:
    place = QUOTING.depth * position if position else QUOTING.headline
    return place + QUOTING.length * max(width(text) - QUOTING.brief, 0)


def _narration(folded: str) -> float:
    deeds, later = CUES.count("deeds", folded), CUES.count("aftermath", folded)
    return QUOTING.deed * min(deeds, 2) - QUOTING.aftermath * min(later, 3)


def _as_news(sentence: Sentence) -> float:
    folded = sentence.folded
    is_a_sentence = CUES.has("punishment", folded) and CUES.has("penalty", folded)
    return QUOTING.fact * min(CUES.count("facts", folded), 2) + QUOTING.punishment * is_a_sentence
