"""Makes a Chinese name: of a person's case, of an event at some scene, or else of a phrase."""

import re
from collections import Counter

from casetrace_models.stories.naming.chinese_anchors import Anchors
from casetrace_models.stories.naming.chinese_people import PersonNamer
from casetrace_models.stories.naming.chinese_phrases import Phrases
from casetrace_models.stories.naming.chinese_scenes import SceneNamer
from casetrace_models.stories.naming.chinese_words import QUOTES, Cutter, events, listed
from casetrace_models.stories.naming.choices import TUNING, Names, merged, scaled, whether
from casetrace_models.stories.naming.events import Told
from casetrace_models.stories.naming.wording import Subject, Wording
from casetrace_models.text.mentions import ORGANIZATION, PERSON, PLACE

_LATIN = re.compile("[a-z][a-z0-9]*")
_CLOSED = re.compile("..(?:案|事件|事故)$")
_AT_A_SCENE = ("disasters", "accidents", "harms", "wrongs", "unrest")


def chinese_names(wording: Wording, subject: Subject) -> Names:
    for name, merit in merged(_Namer(wording, subject).names()).items():
        yield _as_written(name, wording), merit


class _Namer:
    """Until `names`, the empty name stands for a phrase."""

    def __init__(self, wording: Wording, subject: Subject) -> None:
        self._wording, self._anchors = wording, Anchors(wording, subject)
        self._cutter = Cutter(self._anchors.types)
        self._scenes = SceneNamer(wording, self._anchors, self._cutter, subject.keywords)
        self._phrases = Phrases(wording, self._cutter, subject.keywords)
        self._told = [each for each in events().told(wording) if not _is_denied(each)]

    def names(self) -> Names:
        made = merged(each for each in self._made() if len(each[0]) <= TUNING.most_characters)
        as_phrase = made.pop("", 0 if made else 1)
        if made and as_phrase < 1 and self._may_be_in_passing(next(iter(made))):
            # 地震 is no name for the one report that tells of a new law on earthquakes.
            coverage = self._phrases.coverage(next(iter(made)))
            odds = dict(whether(coverage, TUNING.least_coverage))
            made = dict(scaled(iter(made.items()), odds.get(True, 0)))
            as_phrase = max(as_phrase, odds.get(False, 0))
        yield from made.items()
        if as_phrase >= TUNING.least_merit:  # phrases are slow to rank
            yield from scaled(iter(self._phrases.ranked.items()), as_phrase)

    def _may_be_in_passing(self, name: str) -> bool:
        """Not if a headline itself calls the case so, or most tell of a 案's sentence."""
        lines = self._wording.headlines
        if len(lines) > TUNING.few_headlines:
            return False
        ending = _CLOSED.search(name)
        is_quoted = ending and any(ending[0] in QUOTES.sub("", line) for line in lines)
        rulings = sum(any(map(line.__contains__, listed("findings"))) for line in lines)
        is_a_case = name.endswith("案") and 2 * rulings >= len(lines)
        return not (is_quoted or is_a_case)

    def _made(self) -> Names:
        as_scene = 0.0
        # A person whom few headlines name gives way to an event that most of them tell.
        shares = (self._wording.share_of({at for at, _ in each.mentions}) for each in self._told)
        rival = TUNING.event_alone * max(shares, default=0)
        for anchor, merit in self._anchors.best(PERSON, PLACE, ORGANIZATION, rival=rival):
            if self._anchors.types.get(anchor) == PERSON:
                namer = PersonNamer(anchor, self._wording, self._anchors, self._cutter)
                yield from scaled(namer.names(self._told), merit)
            else:
                as_scene = max(as_scene, merit)
        yield from scaled(self._of_scene(), as_scene)

    def _of_scene(self) -> Names:
        told = [each for each in self._told if each.event.kind in _AT_A_SCENE]
        for each, merit in events().leading(told, self._wording, TUNING.least_event):
            names: list[tuple[str, float]] = []
            if each:
                types = (PLACE,) if each.event.kind == "disasters" else (PLACE, ORGANIZATION)
                for anchor, own in self._anchors.best(*types):
                    if self._wording.is_beside(anchor, {at for at, _ in each.mentions}):
                        names += scaled(self._scenes.names(anchor, each), own)
            yield from scaled(iter(merged(names).items() or [("", 1.0)]), merit)


def _is_denied(told: Told) -> bool:
    """A wrong that is denied is still what the case is about. A death or a fire is not."""
    if told.event.kind == "wrongs":
        return False
    denials = listed("denials")
    denied = sum(any(map(match.string.__contains__, denials)) for _, match in told.mentions)
    return denied >= TUNING.most_denial * len(told.mentions)


def _as_written(name: str, wording: Wording) -> str:
    """With the reports' capitals, and in their script."""

    def spelled(word: re.Match[str]) -> str:
        forms = Counter(re.findall(word[0], "\n".join(wording.cased), re.IGNORECASE))
        return min(forms, key=lambda form: (-forms[form], form), default=word[0])

    return _LATIN.sub(spelled, name).translate(wording.traditional)
