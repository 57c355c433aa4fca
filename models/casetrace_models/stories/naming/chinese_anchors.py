"""Chooses the who or where of a Chinese name, among a case's people, places and organizations."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from casetrace_models.features.marks import plain_name
from casetrace_models.stories.naming.chinese_words import QUOTES, Cutter, events, listed, piece
from casetrace_models.stories.naming.choices import TUNING, contenders
from casetrace_models.stories.naming.wording import Subject, Wording
from casetrace_models.text.boilerplate import is_outlet
from casetrace_models.text.gazetteer import CHINA, gazetteer, split_seat
from casetrace_models.text.mentions import ORGANIZATION, PERSON, PLACE
from casetrace_models.text.tokenizer import is_han, is_masked
from casetrace_models.text.word_lists import characters

# It looks into cases, and is seldom what one is about.
_AUTHORITY = re.compile(
    "([局部委厅院府队所办]|中央|办公室|政协|监会|台网|妇联|使馆)(?<![医学剧老]院)$"
)
_NO_NAMES = ("fillers", "unprintable", "vague", "victims", "settings", "rumors", "loose_ends")
_LONGEST = 9
_LONGEST_OPENING = 6
_FIRST_KEYWORDS = 3
_PROPER_TAGS = ("nr", "nz", "nt")


class Anchors:
    """`types` has the case's names, in each form that its reports say."""

    def __init__(self, wording: Wording, subject: Subject) -> None:
        self._wording, self._region = wording, list(subject.region)
        self._keywords = subject.keywords
        self._counts = {each.text: each.count for each in subject.elements}
        self.types: dict[str, str] = {}
        for name, kind in _forms(subject):
            if 1 < len(name) <= _LONGEST and name in wording.text:
                self.types.setdefault(name, kind)
        self._plain = [QUOTES.sub("", line).strip() for line in wording.headlines]
        self._unlisted = list(filter(self._looks_like_a_name, subject.keywords[:_FIRST_KEYWORDS]))
        self.types |= {w: PLACE if piece(w).tag == "ns" else ORGANIZATION for w in self._unlisted}
        opening = _shared_opening(self._plain)
        is_a_thing = self._region and piece(opening).is_known and piece(opening).tag == "n"
        if not is_a_thing and opening and not self._overlaps(opening):
            self.types[opening] = ORGANIZATION
            self._unlisted.append(opening)

    def _looks_like_a_name(self, word: str) -> bool:
        """A place, a firm or a product that no list has. Headlines open with it, or it speaks."""
        is_listed = word in listed("settings") or word in listed("vague")
        if is_listed or events().pattern.search(word) or self._overlaps(word):
            return False
        if piece(word).tag.startswith((*_PROPER_TAGS, "ns")):
            return any(line.startswith(word) for line in self._plain)
        speaks = re.compile(rf"(?:^|\W){re.escape(word)}(?:{'|'.join(listed('acts'))})")
        return not _is_common(word) and any(map(speaks.search, self._plain))

    def _overlaps(self, word: str) -> bool:
        return any(word in name or name in word for name in self.types)

    def best(self, *types: str, rival: float = 0) -> list[tuple[str, float]]:
        """With their merits. The empty name stands for none, and scores at least `rival`."""
        scores = {name: score for name, score in self._scores.items() if self.types[name] in types}
        return contenders(scores | {"": max(TUNING.least_anchor, rival)})

    def in_full(self, anchor: str) -> list[tuple[str, float]]:
        """A county with its province, and an organization with the town that headlines give."""
        if self.types.get(anchor) != ORGANIZATION:
            is_county = all(each.is_county for each in gazetteer().places.get(anchor, []))
            if is_county and anchor in self._region[1:] and self._region[0] in self.types:
                return [(self._region[0] + anchor, 1.0)]
            return [(anchor, 1.0)]
        if anchor[:2] in gazetteer().places or split_seat(anchor)[0]:
            return [(anchor, 1.0)]
        lines = {at for at, line in self._wording.lines if anchor in line}
        seats = {
            place + anchor: self._wording.share(place) * self._weight(place)
            for place in self._region
            if place in self.types and place[0] != anchor[0]  # 北电 says its town
            if self._wording.is_beside(place, lines)
        }
        return contenders(seats | {anchor: TUNING.least_seat})

    def is_authority(self, name: str) -> bool:
        is_one = _AUTHORITY.search(name) or (is_outlet(name) and name not in self._keywords[:1])
        return bool(is_one) and self.types.get(name) == ORGANIZATION

    @cached_property
    def _scores(self) -> dict[str, float]:
        shares = {name: self._wording.share(name) for name in self.types}
        most = max([*self._counts.values(), len(self._wording.headlines)])
        scores = {}
        for name, kind in self.types.items():
            share = shares[name]
            if kind == PLACE:  # headlines often leave out the town that every report's text gives
                share = max(share, TUNING.lead_weight * self._counts.get(name, 0) / most)
            elif kind == PERSON:  # of two people, the one after whom reports call the case
                share += self._wording.share(name + "案")
            scores[name] = share * self._weight(name)
        for short in sorted(self.types, key=len):
            for long, kind in self.types.items():
                if short != long and short in long and kind == self.types[short] != PLACE:
                    fullness = shares[long] / shares[short] / TUNING.least_full_form
                    if fullness >= 1 and scores[long]:  # 长峰 is mostly 长峰医院
                        scores[long] = max(scores[long], scores[short])
                        scores[short] *= 0.9 / fullness
        return scores

    def _weight(self, name: str) -> float:
        if self.types[name] == PERSON:
            return TUNING.masked_person if is_masked(name) else TUNING.person
        if self.types[name] == ORGANIZATION:
            weight = TUNING.unlisted_name if name in self._unlisted else TUNING.organization
            return 0 if self.is_authority(name) else weight
        if name == CHINA:
            return 0
        if name.endswith(("区", "旗", "镇", "乡", "村")):
            return TUNING.district
        if name not in gazetteer().places:
            return 1 if any(word in name for word in self._keywords) else TUNING.district
        region = self._region
        is_wider = len(region) > 1 and name == region[0] and not region[1].endswith("区")
        return TUNING.wider_place if is_wider or name not in region else 1


def _shared_opening(lines: list[str]) -> str:
    """The who or where with which half of the headlines open, however jieba cuts it: 货满满."""
    starts = (events().pattern.split(line[: 2 * _LONGEST])[0][:_LONGEST] for line in lines)
    counts = Counter(start[: at + 1] for start in starts for at in range(1, len(start)))
    shared = [text for text, count in counts.items() if count >= max(2, len(lines) / 2)]
    name = ""
    for word in Cutter([]).words[max(shared, key=lambda t: (counts[t], len(t), t), default="")]:
        is_whole = len(word) > 1 and len(name) != 1 and piece(word).is_known
        is_verb = is_whole and piece(word).tag.startswith(("v", "p"))
        if is_verb or not is_han(word) or any(word in listed(key) for key in _NO_NAMES):
            break
        name += word
    return name if 1 < len(name) <= _LONGEST_OPENING and not _is_common(name) else ""


def _is_common(word: str) -> bool:
    return word in listed("scenes") or word[-1] in characters("short_names_zh.people")


def _forms(subject: Subject) -> Iterator[tuple[str, str]]:
    yield from ((name, PLACE) for name in subject.region)
    bodies = [text for text, kind, _ in subject.elements if kind == ORGANIZATION]
    bodies = [body for body in bodies if "工作室" not in body]
    for text, kind, _ in subject.elements:
        if kind == PERSON and any(body.startswith(text) for body in bodies):
            yield text, ORGANIZATION  # a firm's short name, read as a person's
        elif kind in (PERSON, PLACE, ORGANIZATION):
            yield from ((form, kind) for form in (text, *subject.aliases.get(text, ())))
    for text, kind, _ in subject.elements:
        if kind == ORGANIZATION and not _AUTHORITY.search(text) and is_han(text):
            openings = [word for word in subject.keywords if text.startswith(word)]  # 阿里
            for form in (split_seat(text)[1], plain_name(text, kind), *openings):
                if _is_proper(form) or (form in openings and piece(form).tag == "ns"):
                    yield form, kind


def _is_proper(word: str) -> bool:
    """Not what is left of a name such as 西藏航空 without its place."""
    found = piece(word if len(word) < 4 or piece(word).is_known else word[:2])  # 财经学院
    return bool(word) and (not found.is_known or found.tag.startswith(_PROPER_TAGS))
