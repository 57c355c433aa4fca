"""A name is a few choices, such as of a place and of a word for what happened.

Each choice gives its close seconds too. A name's merit is the product of its choices' merits, so
the best name has 1, and one that a few more reports could make the best has a little less.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T", str, bool)

Names = Iterator[tuple[str, float]]
"""Each with its merit."""


@dataclass(frozen=True)
class Tuning:
    """A share is of a case's headlines. A word that is only in a lead counts for part of one."""

    most_characters: int = 16  # of a Chinese name
    most_words: int = 6  # of an English name
    headlines: int = 200  # read of a case
    leads: int = 20  # read of a case; they matter only where headlines are few
    lead_length: int = 120  # in Chinese characters
    lead_weight: float = 0.35  # against a headline
    phrase_headlines: int = 30  # from which a phrase may be quoted
    mentions: int = 80  # of an event, whose settings are read
    least_merit: float = 0.3  # for a case to keep its name
    most_options: int = 5  # of one choice
    least_event: float = 0.15  # share that must say what happened
    weak_event: float = 0.6  # weight of what mostly follows from something else
    later_synonym: float = 0.4  # weight of a word against the one listed before it
    least_anchor: float = 0.08  # share that must give the who or where
    person: float = 1.5  # weight against a place
    event_alone: float = 0.7  # weight against a place of what happened, where a person competes
    masked_person: float = 0.4  # 王某 tells few readers which case it is
    organization: float = 1.1  # weight against a place
    unlisted_name: float = 0.6  # weight of a keyword that only looks like a name
    capitalized: float = 0.9  # weight of an English keyword that has a capital
    wider_place: float = 0.3  # weight of a province or a country, if a place in it is known
    district: float = 0.4  # weight against its city
    least_full_form: float = 0.5  # of a name's mentions must be of a longer form, to use that
    least_seat: float = 0.25  # share that must give a place, for it to precede an organization
    least_partner: float = 0.4  # of a person's share, for another to be named beside them
    least_code: float = 0.12  # share that must give a flight's or a train's number
    least_setting: float = 0.12  # of an event's mentions must have the same words before them
    longer_setting: float = 1.7  # what a further such word is worth
    loose_setting: float = 0.25  # weight of a scene or a victim that stands elsewhere in a line
    least_victim: float = 0.3  # share that must speak of one, for a harm to be a person's
    least_link: float = 0.06  # share that must tie a person to what happened
    least_death: float = 0.15  # share that must say a person died, to name no wrong of theirs
    least_suit: float = 0.2  # share that must say whom a person sues
    least_party: float = 0.25  # share that must name a person or a firm, for an English `case`
    least_finding: float = 0.06  # share that must report a sentence or a fine
    least_doubt: float = 0.2  # of a wrong's mentions must doubt it, for the name to
    most_denial: float = 0.5  # of an event's mentions may call it a rumor or a drill
    affair: float = 0.5  # weight of 事件 against 案, as a case goes from one to the other
    least_proceedings: float = 0.08  # share that must report a step at law, to call it a 案
    few_headlines: int = 6  # up to which an event may be said only in passing
    least_coverage: float = 0.4  # of what the best phrase says, for a made name to be preferred
    word_cost: float = 0.2  # of each word in a phrase, against the commonest word's worth
    plain_word: float = 0.6  # weight in a phrase of a word that is no keyword
    lone_word: float = 0.4  # weight of a word that only one of several headlines has
    repetition: float = 0.25  # power of the number of headlines that have a phrase
    later_clause: float = 0.88  # weight of a headline's clause against the one before it
    nameless: float = 0.5  # weight of a phrase that says neither who nor where
    lost_word: float = 0.6  # of its worth a phrase loses by leaving out the commonest word
    own_name: float = 1.5  # weight of a phrase that ends in 案 or 事件
    clean_cut: float = 0.84  # what is left of a phrase's worth if it is cut at a joint
    cut_cost: float = 0.7  # what is left of a phrase's worth for each end that is not a clause's
    bad_cut: float = 0.2  # what is left if it lacks its subject, or says only who


TUNING = Tuning()


def contenders(scores: Mapping[T, float]) -> list[tuple[T, float]]:
    """The best option and those near it, each with its score as a share of the best one."""
    ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))[: TUNING.most_options]
    best = ranked[0][1] if ranked else 0
    return [
        (option, score / best)
        for option, score in ranked
        if score > 0 and score >= TUNING.least_merit * best
    ]


def preferred(words: Sequence[str], counts: Mapping[str, float]) -> list[tuple[str, float]]:
    """Of words that mean the same. The root leaves most to their order, which does not change."""
    said = [word for word in words if counts.get(word)]
    return contenders(
        {word: counts[word] ** 0.5 * TUNING.later_synonym**at for at, word in enumerate(said)}
    )


def whether(score: float, least: float) -> list[tuple[bool, float]]:
    """Both answers, if the score is near the threshold."""
    return contenders({True: score, False: least})


def scaled(names: Names, merit: float) -> Names:
    if merit >= TUNING.least_merit:
        for name, own in names:
            yield name, own * merit


def merged(names: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each good name once, the best first and with a merit of 1."""
    merits: dict[str, float] = {}
    for name, merit in names:
        merits[name] = max(merit, merits.get(name, 0))
    ranked = sorted(merits.items(), key=lambda item: (-item[1], item[0]))
    return {
        name: merit / ranked[0][1]
        for name, merit in ranked
        if merit > 0 and merit >= TUNING.least_merit * ranked[0][1]
    }
