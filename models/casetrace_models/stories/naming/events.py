"""Finds what happened, among the events that a word list knows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from casetrace_models.stories.naming.choices import TUNING, contenders, preferred
from casetrace_models.stories.naming.wording import Wording
from casetrace_models.text.word_lists import word_list


class Event(NamedTuple):
    kind: str  # the list that it is in
    words: tuple[str, ...]  # that a name may use, the preferred first


class Told(NamedTuple):
    """An event, and where the reports tell of it."""

    event: Event
    mentions: list[tuple[int, re.Match[str]]]  # each with the number of its line

    def words(self) -> list[tuple[str, float]]:
        """To call it by."""
        return preferred(self.event.words, Counter(match[0] for _, match in self.mentions))


class Events:
    def __init__(self, file: str, *, is_spaced: bool) -> None:
        self.by_word: dict[str, Event] = {}
        for kind in sorted(word_list(f"{file}.kinds")):
            for entry in sorted(word_list(f"{file}.{kind}")):
                event = Event(kind, tuple(entry.partition("|")[0].split("/")))
                self.by_word |= dict.fromkeys(re.split("[/|]", entry), event)
        known = sorted({*self.by_word, *word_list(f"{file}.look_alikes")})
        words = "|".join(sorted(known, key=len, reverse=True))
        firsts = "".join(sorted({word[0] for word in known}))
        # The class in front lets a search skip most of a text.
        self.pattern = re.compile(
            rf"\b(?:{words})\b" if is_spaced else f"(?=[{firsts}])(?:{words})"
        )
        self._weak = word_list(f"{file}.weak")

    def told(self, wording: Wording) -> list[Told]:
        found: dict[Event, list[tuple[int, re.Match[str]]]] = defaultdict(list)
        for at, match in wording.matches(self.pattern):
            if event := self.by_word.get(match[0]):
                found[event].append((at, match))
        return [
            Told(event, mentions)
            for event, mentions in found.items()
            if any(match[0] in event.words for _, match in mentions)
            # One lead's aside is not what a case is about.
            and (mentions[0][0] < len(wording.headlines) or mentions[0][0] != mentions[-1][0])
        ]

    def leading(
        self, told: Sequence[Told], wording: Wording, least: float
    ) -> list[tuple[Told | None, float]]:
        """Those that could name the case, with their merits. None stands for no event."""
        by_name = {each.event.words[0]: each for each in told}
        scores = {
            word: wording.share_of({at for at, _ in each.mentions})
            * (TUNING.weak_event if word in self._weak else 1)
            for word, each in by_name.items()
        }
        return [(by_name.get(word), merit) for word, merit in contenders(scores | {"": least})]
