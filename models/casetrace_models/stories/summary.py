"""Tells what happened in a few sentences, each quoted from a report."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from casetrace_models.core.documents import Document
from casetrace_models.stories.chronicle import Entry
from casetrace_models.stories.merit import telling_words
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.sentences import Flaw, Sentence, any_words, sentences_of
from casetrace_models.stories.steps import RANK, Stage
from casetrace_models.stories.summary_cues import begins_with_cue, count_cues, has_cue
from casetrace_models.stories.tolls import Told, Toll, latest_figure, read_toll
from casetrace_models.text.cleaning import fold


@dataclass(frozen=True)
class Quoting:
    sources: int = 12  # reports that are read
    opening_days: int = 2  # of a case, whose reports tell how it began
    fewest: int = 3  # sentences; poor ones are quoted only to reach this
    most: int = 5
    room: int = 300  # Chinese characters, past which no more is added than is needed
    brief: int = 70  # characters of a sentence that cost nothing
    repeat: float = 0.6  # of a sentence's character pairs or words are in those already chosen
    poor: float = 2.0  # the flaws of a sentence that an editor would not print
    # What a sentence gains.
    topic: float = 2.0  # by holding the case's first few words
    date: float = 1.0  # by saying when
    own_date: float = 1.0  # and again, if that is the day of the news that it is to tell
    deed: float = 1.5  # as the opening, by saying what befell someone
    step: float = 2.0  # by telling its report's step
    echo: float = 2.5  # by saying all that its headline says
    detail: float = 0.5  # by each figure of a toll, and by naming the punishment
    # And what it loses.
    headline: float = 0.7  # it is one, and so no whole sentence
    depth: float = 0.08  # for each sentence before it, as a report puts its news first
    length: float = 0.015  # for each character more than `brief`
    aftermath: float = 1.0  # as the opening, for each word of what followed
    overlap: float = 2.0  # if all of it has been said
    flaws: Mapping[Flaw, float] = field(
        default_factory=lambda: {
            Flaw.NOT_PROSE: 10.0,
            Flaw.BROKEN: 5.0,
            Flaw.OPINION: 2.0,
            Flaw.LEANING: 2.0,
            Flaw.SHORTENED: 0.7,
            Flaw.RELATIVE_DATE: 0.8,
            Flaw.CLUTTER: 1.0,
        }
    )


QUOTING = Quoting()
_RULINGS: tuple[Stage, ...] = ("verdict", "appeal_verdict")


class Quote(NamedTuple):
    text: str  # as it stands in the document's title or text
    key: int  # that document's


def summary_sources(course: Course) -> list[int]:
    """The keys of the few reports that a summary needs."""
    entries = sorted(course.entries, key=lambda each: (not each.is_news, -each.merit))
    if len(entries) <= QUOTING.sources:
        return [each.key for each in entries]
    fresh = [each for each in entries if each.is_news and each.key not in course.stale] or entries
    told = _tolls_in_headlines(course)
    figure = latest_figure(told)
    with_toll = {each.key for each in told if each.toll.main == figure}
    steps = [each for each in reversed(course.milestones) if each.stage in RANK]
    ruling = _last_ruling(course)
    newest = sorted(fresh, key=lambda each: each.at.timestamp() if each.at else 0, reverse=True)
    wanted = [
        *([course.latest.key] if course.latest else []),
        *[each.key for each in fresh if each.key in with_toll][:2],
        *[each.key for each in course.milestones[:1]],
        *[each.key for each in _first_reports(course, fresh)][:3],
        *[each.key for each in fresh if ruling and each.step == ruling][:2],
        *[each.key for each in steps[:2]],
        newest[0].key,  # its text may have a toll that no headline has
        *[each.key for each in fresh if steps and each.step == steps[0].stage][:2],
        *[each.key for each in (*reversed(course.milestones), *fresh, *entries)],
    ]
    return list(dict.fromkeys(wanted))[: QUOTING.sources]


def _first_reports(course: Course, entries: Sequence[Entry]) -> list[Entry]:
    if not course.started_at:
        return [each for each in entries if not each.step]
    span = timedelta(days=QUOTING.opening_days)
    return [each for each in entries if each.at and each.at - course.started_at < span]


def _tolls_in_headlines(course: Course) -> list[Told]:
    lines = [(e, fold(e.headline)) for e in course.entries if e.toll is not None and e.is_news]
    return [
        Told(toll, line, each.key, _time(each)) for each, line in lines if (toll := read_toll(line))
    ]


def _time(entry: Entry) -> float:
    return entry.at.timestamp() if entry.at else float("-inf")


def _last_ruling(course: Course) -> Stage | None:
    steps: Iterable[Stage | None] = (each.stage for each in reversed(course.milestones))
    if not course.milestones:  # with no dates, the furthest is the last
        steps = sorted({e.step for e in course.entries if e.is_news}, key=lambda step: -RANK[step])
    return next((step for step in steps if step in _RULINGS), None)


def quote_summary(
    course: Course, documents: Mapping[int, Document], words: Sequence[str]
) -> list[Quote]:
    """`documents` has those of the `summary_sources` that still exist."""
    entries = {each.key: each for each in course.entries if each.key in documents}
    chosen = _Summary(course, entries, documents, words).sentences()
    quotes = [Quote(each.text, each.key) for each in chosen]
    last_resort = (Quote(text, key) for key in documents if (text := any_words(documents[key])))
    return quotes or [each for each in [next(last_resort, None)] if each]


class _Summary:
    def __init__(
        self,
        course: Course,
        entries: Mapping[int, Entry],
        documents: Mapping[int, Document],
        words: Sequence[str],
    ) -> None:
        self._course, self._entries = course, entries
        self._words = {
            word: 1 / (2 + at) for at, word in enumerate(dict.fromkeys(telling_words(words)))
        }
        self._topic_total = sum(list(self._words.values())[:4]) or 1
        self._ruling = _last_ruling(course)
        self._all = [each for key in entries for each in sentences_of(documents[key], key)]
        self._topic = {each: self._topic_of(each) for each in self._all}
        self._all = [each for each in self._all if not self._is_an_aside(each)]
        self._toll = self._latest_toll()
        self._chosen: list[Sentence] = []
        self._said: set[str] = set()

    def sentences(self) -> list[Sentence]:
        opening = self._take(self._openings(), self._as_opening)
        if self._toll and not any(
            each.toll and each.toll.main == self._toll.main for each in opening
        ):
            tolls = [each for each in self._all if each.toll and each.toll.main == self._toll.main]
            opening += self._take(tolls, self._as_toll, is_needed=True)
        if self._ruling and not any(map(self._is_the_ruling, self._chosen)):
            self._take(filter(self._is_the_ruling, self._all), self._as_ruling, is_needed=True)
        if latest := self._course.latest:
            self._tell(latest.key, is_needed=True)
        for milestone in reversed(self._course.milestones):
            if milestone.stage in RANK and milestone.stage != "notice" and self._has_room():
                self._tell(milestone.key)
        while len(self._chosen) < QUOTING.fewest:
            if not self._take(self._all, self._as_filler, may_be_poor=True):
                break
        later = [each for each in self._chosen if each not in opening]
        return opening + sorted(
            later,
            key=lambda each: (
                _time(self._entries[each.key]),
                RANK[each.claim.step],
                each.key,
                each.position,
            ),
        )

    def _has_room(self) -> bool:
        used = sum(each.width for each in self._chosen)
        return len(self._chosen) < QUOTING.most and used + QUOTING.brief <= QUOTING.room

    def _tell(self, key: int, *, is_needed: bool = False) -> None:
        """The news of one report, in its own words or in those of another that tells its step."""
        if not (entry := self._entries.get(key)):
            return
        if entry.step and any(
            each.claim.step == entry.step
            for each in self._chosen
            if self._entries[each.key].at == entry.at or entry.step in _RULINGS
        ):
            return
        keys = {
            k
            for k, e in self._entries.items()
            if k == key or (entry.step and e.step == entry.step and e.at == entry.at)
        }
        own = [each for each in self._all if each.key in keys]
        if any(each.key == key and each.echo > 0.5 for each in self._chosen):
            return
        self._take(
            [e for e in own if e.echo > 0.35 or (entry.step and e.claim.step == entry.step)],
            self._as_news,
        )

    def _take(
        self,
        candidates: Iterable[Sentence],
        worth: Callable[[Sentence], float],
        *,
        is_needed: bool = False,
        may_be_poor: bool = False,
    ) -> list[Sentence]:
        """Choose the best of them, if any will do. Flaws are looked for only while one can win."""
        ranked = sorted(
            ((worth(each) + self._plain(each), each) for each in candidates),
            key=lambda pair: -pair[0],
        )
        best, most = None, float("-inf")
        limit = (
            QUOTING.flaws[Flaw.BROKEN]
            if is_needed or may_be_poor or not self._chosen
            else QUOTING.poor
        )
        for gain, each in ranked:
            if gain <= most:
                break
            flaws = sum(QUOTING.flaws[flaw] for flaw in each.flaws)
            if flaws >= limit or gain - flaws <= most or each in self._chosen:
                continue
            overlap = self._overlap(each)
            if (overlap >= QUOTING.repeat and not is_needed) or self._is_outdated(each):
                continue
            if (score := gain - flaws - QUOTING.overlap * overlap) > most:
                best, most = each, score
        if not best:
            return []
        self._chosen.append(best)
        self._said |= best.units
        return [best]

    def _overlap(self, sentence: Sentence) -> float:
        if not self._chosen or not sentence.units:
            return 0
        held = max(
            len(each.units & sentence.units) / (len(each.units) or 1) for each in self._chosen
        )
        return max(len(sentence.units & self._said) / len(sentence.units), held - 0.2)

    def _topic_of(self, sentence: Sentence) -> float:
        found = sum(weight for word, weight in self._words.items() if word in sentence.folded)
        return min(found / self._topic_total, 1)

    def _is_an_aside(self, sentence: Sentence) -> bool:
        return sentence.is_aside and self._topic[sentence] < 0.5

    def _latest_toll(self) -> Toll | None:
        told = [
            Told(each.toll, each.folded, each.key, _time(self._entries[each.key]))
            for each in self._all
            if each.toll and self._entries[each.key].is_news
        ]
        figure = latest_figure([*_tolls_in_headlines(self._course), *told])
        last = [each for each in told if each.toll.main == figure]
        return max(last, key=lambda each: each.time).toll if last else None

    def _is_outdated(self, sentence: Sentence) -> bool:
        if sentence.toll and self._toll and not sentence.toll.agrees_with(self._toll):
            return True
        claim = sentence.claim
        stage = RANK.get(self._course.stage, 0)
        if claim.awaits and RANK[claim.awaits] <= stage and not claim.step:
            return True
        latest = self._course.latest
        if (
            latest
            and has_cue("announcement", sentence.folded)
            and _time(self._entries[sentence.key]) < _time(latest)
        ):
            return True
        return False

    def _openings(self) -> Iterator[Sentence]:
        for each in self._all:
            yield each
            if (
                self._topic[each]
                and has_cue("deeds", each.folded)
                and (
                    (each.toll and self._toll and not each.toll.agrees_with(self._toll))
                    or has_cue("announcement", each.folded)
                )
            ):
                for part in each.shortened():
                    self._topic[part] = self._topic_of(part)
                    if has_cue("deeds", part.folded):
                        yield part

    def _is_the_ruling(self, sentence: Sentence) -> bool:
        if not sentence.has_penalty:
            return False
        step = sentence.claim.step
        return step == self._ruling or (
            self._entries[sentence.key].step == self._ruling
            and step in (None, "verdict")
            and "一审" not in sentence.folded
            and sentence.position <= 2
        )

    def _plain(self, sentence: Sentence) -> float:
        """What it is worth in any place."""
        return (
            QUOTING.topic * self._topic[sentence]
            + QUOTING.date * sentence.has_date
            - QUOTING.headline * (sentence.position == 0)
            - QUOTING.depth * max(sentence.position - 1, 0)
            - QUOTING.length * max(sentence.width - QUOTING.brief, 0)
            - 2 * (1 - self._entries[sentence.key].quality)
        )

    def _as_opening(self, sentence: Sentence) -> float:
        start = self._course.started_at
        entry = self._entries[sentence.key]
        return (
            QUOTING.deed * has_cue("deeds", sentence.folded)
            - QUOTING.aftermath * min(count_cues("aftermath", sentence.folded), 3)
            - QUOTING.step * (sentence.has_penalty)
            + QUOTING.topic * self._topic[sentence]
            + 0.5
            * bool(start and entry.at and entry.at - start < timedelta(days=QUOTING.opening_days))
        )

    def _as_toll(self, sentence: Sentence) -> float:
        figures = sum(each is not None for each in sentence.toll or ())
        return QUOTING.detail * figures - QUOTING.topic * self._topic[sentence] / 2

    def _as_ruling(self, sentence: Sentence) -> float:
        return QUOTING.step * (sentence.claim.step == self._ruling)

    def _as_news(self, sentence: Sentence) -> float:
        step = self._entries[sentence.key].step
        return QUOTING.echo * min(sentence.echo, 0.6) + QUOTING.step * bool(
            step and sentence.claim.step == step
        )

    def _as_filler(self, sentence: Sentence) -> float:
        return QUOTING.echo * min(sentence.echo, 0.6)
