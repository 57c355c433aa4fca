"""Makes a Chinese name of who or where, and what: 盘锦 + 化工厂 + 爆炸, or 蔡天凤 + 遇害 + 案."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from casetrace_models.features.marks import plain_name
from casetrace_models.stories.naming.chinese_phrases import Phrases
from casetrace_models.stories.naming.chinese_words import QUOTES, Cutter, events, listed, piece
from casetrace_models.stories.naming.choices import TUNING, Names, contenders, scaled, whether
from casetrace_models.stories.naming.events import Told
from casetrace_models.stories.naming.wording import Subject, Wording
from casetrace_models.text.boilerplate import is_outlet
from casetrace_models.text.gazetteer import CHINA, gazetteer, split_seat
from casetrace_models.text.mentions import ORGANIZATION, PERSON, PLACE
from casetrace_models.text.tokenizer import is_han, is_masked

_CODE = re.compile(r"[a-z]{1,2}\d{3,4}")  # MH370, K435
_AUTHORITY = re.compile("(?:[局部委厅院府队所办]|中央|中心|办公室|政协|台网)(?<![医学剧老]院)$")
# What a setting is read past: 10岁, 6.1级, "3·21", 2年.
_FIGURE = re.compile(r"\d{1,4}(?:[.·・•]\d{1,2})?(?:岁|级|年|月|日|时|分|号楼)?(?![\d死伤人名])")
_CLAUSE_END = re.compile(r"[\w·]{0,16}$")
_PASSIVE = ("被", "遭")
_SETTING_WORDS = 4
_LONGEST_SETTING = 8
_LONGEST_ANCHOR = 9
_LONGEST_LINK = 4  # characters between a person and what happened
_LATIN = re.compile("[a-z][a-z0-9]*")


def chinese_names(wording: Wording, subject: Subject) -> Names:
    for name, merit in _Namer(wording, subject).names():
        if merit >= TUNING.least_merit:
            yield _as_written(name, wording), merit


class _Namer:
    def __init__(self, wording: Wording, subject: Subject) -> None:
        self.wording, self.subject = wording, subject
        self.types = _said_names(wording, subject)
        self.cutter = Cutter(name for name in self.types if len(name) <= _LONGEST_ANCHOR)
        self.phrases = Phrases(wording, self.cutter, subject.keywords)

    def names(self) -> Names:
        made: dict[str, float] = {}
        for told, merit in events().told(self.wording):
            for name, own in self._of_event(told) if told else self._of_no_event():
                if len(name) <= TUNING.most_characters:
                    made[name] = max(made.get(name, 0), own * merit)
        if not made:
            yield from self.phrases.names()
            return
        best = min(made, key=lambda name: (-made[name], name))
        for is_enough, merit in whether(self.phrases.coverage(best), TUNING.least_coverage):
            if is_enough:
                yield from scaled(iter(made.items()), merit / made[best])
            else:
                yield from scaled(self.phrases.names(), merit)

    def _of_no_event(self) -> Names:
        for anchor, merit in self._anchors:
            if self.types.get(anchor) == PERSON:
                yield from scaled(self._of_person_alone(anchor), merit)
            else:
                yield from scaled(self.phrases.names(), merit)

    def _of_event(self, told: Told) -> Names:
        is_impersonal = told.event.kind in ("disasters", "unrest")
        for anchor, merit in self._anchors_among(told.event.kind, is_impersonal):
            if self.types.get(anchor) == PERSON:
                yield from scaled(self._of_person(anchor, told), merit)
            else:
                yield from scaled(self._of_scene(anchor, told), merit)

    # Who or where

    @cached_property
    def _anchors(self) -> list[tuple[str, float]]:
        return contenders(self._anchor_scores)

    def _anchors_among(self, kind: str, is_impersonal: bool) -> list[tuple[str, float]]:
        wanted = {PERSON, PLACE, ORGANIZATION}
        if is_impersonal:
            wanted = {PLACE} if kind == "disasters" else {PLACE, ORGANIZATION}
        elif kind in ("of_a_couple", "of_a_life"):
            wanted = {PERSON}
        scores = self._anchor_scores.items()
        return contenders({name: s for name, s in scores if not name or self.types[name] in wanted})

    @cached_property
    def _anchor_scores(self) -> dict[str, float]:
        """The empty name stands for none."""
        scores = {"": TUNING.least_anchor}
        counts = {each.text: each.count for each in self.subject.elements}
        most = max(counts.values(), default=1)
        for name, kind in self.types.items():
            if len(name) <= _LONGEST_ANCHOR and (weight := self._weight(name, kind)):
                # Headlines often leave out the town that every report's text gives.
                in_texts = counts.get(name, 0) / most if kind == PLACE else 0
                share = max(self.wording.share(name), TUNING.lead_weight * in_texts)
                scores[name] = weight * share
        return scores

    def _weight(self, name: str, kind: str) -> float:
        if kind == PERSON:
            return TUNING.masked_person if is_masked(name) else TUNING.person
        if kind == ORGANIZATION:
            return 0 if _AUTHORITY.search(name) or is_outlet(name) else TUNING.organization
        places, region = gazetteer().places.get(name), list(self.subject.region)
        if name == CHINA:
            return 0
        if not places:
            return 1
        if name.endswith(("区", "旗")):
            return TUNING.district
        if region and name not in region:
            return TUNING.wider_place
        is_wider = len(region) > 1 and name == region[0] and not region[1].endswith("区")
        return TUNING.wider_place if is_wider else 1

    def _in_full(self, anchor: str) -> str:
        """Few readers know a county without its province."""
        region = self.subject.region
        places = gazetteer().places.get(anchor, [])
        is_county = bool(places) and all(place.is_county for place in places)
        if is_county and anchor in region[1:] and region[0] in self.wording.text:
            return region[0] + anchor
        return anchor

    @cached_property
    def _codes(self) -> list[tuple[str, float]]:
        codes = filter(_CODE.fullmatch, self.subject.keywords)
        return contenders(
            {code: self.wording.share(code) for code in codes} | {"": TUNING.least_code}
        )

    # A person's case

    def _of_person(self, person: str, told: Told) -> Names:
        kind = told.event.kind
        if kind == "of_a_couple":
            for word, merit in told.words(self.wording):
                for couple, own in self._couples(person):
                    yield couple + word, merit * own
            return
        links = self._links(person, told)
        share = self.wording.share_of({at for lines in links.values() for at in lines})
        for is_linked, merit in whether(share, TUNING.least_link):
            if not is_linked:
                yield from scaled(self._of_person_alone(person), merit)
            elif kind == "wrongs":
                yield from scaled(self._of_accused(person, told, links), merit)
            else:
                for word, own in told.words(self.wording):
                    for closer, last in self._closers(told, word):
                        yield person + word + closer, merit * own * last

    def _links(self, person: str, told: Told) -> dict[str, set[int]]:
        """The lines in which it happens to the person or is their doing, by their hedge."""
        links: dict[str, set[int]] = defaultdict(set)
        for at, match in told.mentions:
            _, found, between = match.string[: match.start()].rpartition(person)
            between = QUOTES.sub("", between) if found else ""
            if not found or len(between) > _LONGEST_LINK:
                continue
            if between in listed("hedges"):
                links[between].add(at)
            elif all(word in listed("fillers") for word in self.cutter.words[between]):
                links[""].add(at)
            elif told.event.kind != "wrongs" and between.isalnum():
                if not any(piece(word).tag.startswith("n") for word in self.cutter.words[between]):
                    links[""].add(at)
        return links

    def _of_accused(self, person: str, told: Told, links: dict[str, set[int]]) -> Names:
        findings = self.wording.share(*listed("findings"))
        hedges = [each for each in ("被指", "涉嫌", "被控", "被曝") if each in self.wording.text]
        hedges = [each for each in hedges if any(link.startswith(each) for link in links)] or hedges
        for is_found, merit in whether(findings, TUNING.least_finding):
            if not (is_found or hedges):
                yield from scaled(self._of_person_alone(person), merit)
                continue
            for word, own in told.words(self.wording):
                if is_found:
                    for closer, last in self._closers(told, word):
                        yield person + word + closer, merit * own * last
                else:
                    for at, hedge in enumerate(hedges):
                        yield person + hedge + word, merit * own * (0.9 if at else 1)

    def _of_person_alone(self, person: str) -> Names:
        steps = self.wording.share(person + "案", *listed("proceedings"))
        for is_at_law, merit in whether(steps, TUNING.least_proceedings):
            if is_at_law:
                yield person + "案", merit
            else:
                yield from scaled(self.phrases.names(), merit)

    def _couples(self, person: str) -> Names:
        scores = {
            name: self.wording.share(name)
            for name, kind in self.types.items()
            if kind == PERSON and name not in person and person not in name
        }
        least = TUNING.least_partner * self.wording.share(person)
        for partner, merit in contenders(scores | {"": least}):
            yield "".join(sorted((person, partner))), merit

    # What happened at a place, or to an organization

    def _of_scene(self, anchor: str, told: Told) -> Names:
        settings = self._settings(anchor, told)
        for word, merit in self._with_sequels(told):
            for closer, last in self._closers(told, word):
                for code, own in self._codes:
                    is_bare = word in listed("complete") or told.event.kind == "disasters"
                    for setting, its in [("", 1.0)] if is_bare else settings:
                        if anchor or setting or code:
                            name = self._in_full(anchor) + code + setting + word + closer
                            yield name, merit * last * own * its

    def _with_sequels(self, told: Told) -> Names:
        """杀夫 as 杀夫藏尸, if reports mostly go on so."""
        sequels: Counter[str] = Counter()
        if told.event.kind == "wrongs":
            for _, match in told.mentions:
                start = match.end() + match.string.startswith("后", match.end())
                after = events().pattern.match(match.string, start)
                if after and events().by_word[after[0]].kind == "wrongs":
                    sequels[after[0]] += 1
        scores = {**sequels, "": TUNING.least_sequel * len(told.mentions)}
        for word, merit in told.words(self.wording):
            for sequel, own in contenders(scores):
                yield word + sequel, merit * own

    def _settings(self, anchor: str, told: Told) -> list[tuple[str, float]]:
        """The words that reports put before the event: where it was, or whom it befell."""
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        total = 0.0
        for at, match in told.mentions:
            weight = self.wording.weight(at)
            total += weight
            words = self._words_before(match, anchor)
            for start in range(max(len(words) - _SETTING_WORDS, 0), len(words)):
                if self._may_open(words, start):
                    votes[tuple(words[start:])] += weight
        scores = {"": TUNING.least_setting * total}
        for setting, count in votes.items():
            if len(text := "".join(setting)) <= _LONGEST_SETTING:
                # One report's turn of phrase earns nothing by its length.
                gain = min(TUNING.longer_setting, max(count, 1)) ** (len(setting) - 1)
                gain *= 1 if len(told.mentions) > 2 or len(setting) > 2 else 1 + len(setting) / 10
                scores[text] = max(scores.get(text, 0), count * gain)
        return contenders(scores)

    def _words_before(self, match: re.Match[str], anchor: str) -> list[str]:
        """Back to the clause's start, or to a word that no name may have. Less names and fillers."""
        before = match.string[max(match.start() - 24, 0) : match.start()]
        before = _FIGURE.sub("", _CODE.sub("", QUOTES.sub("", before)))
        clause = _CLAUSE_END.search(before)
        kept: list[str] = []
        for word in reversed(self.cutter.words[clause[0] if clause else ""]):
            if word in listed("fillers") or self._is_place(word) or word in anchor:
                continue
            if anchor and anchor in word:
                break
            if word in _PASSIVE and not kept and self._is_passive(match):
                break
            if not (word in _PASSIVE or word in ("女", "男") or self._is_thing(word)):
                break
            kept.insert(0, word)
        return kept

    @staticmethod
    def _is_passive(match: re.Match[str]) -> bool:
        return events().by_word[match[0]].kind != "wrongs"

    def _is_place(self, word: str) -> bool:
        return word in gazetteer().places or word in ("省", "市", "县", "区")

    def _is_thing(self, word: str) -> bool:
        if word in listed("unprintable") or word in listed("vague") or not is_han(word):
            return False
        if word in self.types:
            return self.types[word] != PERSON and not _AUTHORITY.search(word)
        if word in events().by_word:
            return events().by_word[word].kind == "wrongs"
        if word in listed("settings") or word in self.subject.keywords[:0]:
            return True
        return piece(word).tag.startswith(("n", "j")) and bool(piece(word).word)

    @staticmethod
    def _may_open(words: list[str], start: int) -> bool:
        """Not in the middle of 女/大学生, nor of 男童/被/生母."""
        word, before = words[start], words[start - 1] if start else ""
        if word in _PASSIVE or (len(word) == 1 and (word not in "女男" or start + 1 == len(words))):
            return False
        return before not in (*_PASSIVE, "女", "男")

    def _closers(self, told: Told, word: str) -> list[tuple[str, float]]:
        if word in listed("needs_accident"):
            return [("事故", 1.0)]
        if told.event.kind not in ("harms", "wrongs") or word.endswith("案"):
            return [("", 1.0)]
        return self._case_or_affair

    @cached_property
    def _case_or_affair(self) -> list[tuple[str, float]]:
        at_law = self.wording.share("案", *listed("proceedings"))
        affair = self.wording.share("事件")
        return contenders({"案": at_law, "事件": max(affair, TUNING.least_proceedings)})


def _said_names(wording: Wording, subject: Subject) -> dict[str, str]:
    """The types of the subject's names, in each form that the reports say."""
    types = dict.fromkeys(subject.region, PLACE)
    for text, kind, _ in subject.elements:
        if kind in (PERSON, PLACE, ORGANIZATION):
            forms = [text, *subject.aliases.get(text, ())]
            if kind == ORGANIZATION:
                forms.append(plain_name(text, kind))
                forms += [rest for form in forms if len(rest := split_seat(form)[1]) > 3]
            for form in forms:
                types.setdefault(form, kind)
    return {name: kind for name, kind in types.items() if len(name) > 1 and name in wording.text}


def _as_written(name: str, wording: Wording) -> str:
    """With the reports' capitals, and in their script."""

    def spelled(word: re.Match[str]) -> str:
        pattern = re.compile(word[0], re.IGNORECASE)
        forms = Counter(pattern.findall("\n".join(wording.cased)))
        return min(forms, key=lambda form: (-forms[form], form), default=word[0])

    return _LATIN.sub(spelled, name).translate(wording.traditional)
