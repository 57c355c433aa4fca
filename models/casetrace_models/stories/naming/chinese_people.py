"""Names a person's case, without making a victim the culprit or an accusation a fact."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from casetrace_models.stories.naming.chinese_anchors import Anchors
from casetrace_models.stories.naming.chinese_words import (
    QUOTES,
    Cutter,
    closers,
    events,
    hedges,
    listed,
    piece,
)
from casetrace_models.stories.naming.choices import (
    TUNING,
    Names,
    contenders,
    preferred,
    scaled,
    whether,
)
from casetrace_models.stories.naming.events import Told
from casetrace_models.stories.naming.wording import Wording
from casetrace_models.text.mentions import PERSON

_LONGEST_LINK = 6  # characters between a person and what happened
_ACCUSED = re.compile("涉|疑|指|控|曝|诉|举报")
_SUIT = re.compile(r"(?P<kin>\w{0,2}?)(?:起诉|自诉|状告|诉)(?P<rest>\w{2,12})")
_OFFICE = re.compile(
    r"为?(?:新一届|新任|新一任)?(\w{0,9}?(?:主席|总统|总理|首相|总裁|主帅|教练|院士|书记|长))"
)
_SENTENCE_END = re.compile("[。!?;]")
_PASSIVE = re.compile("被|遭")
_DOUBT = re.compile(r"疑似|网传|\?$")
_SPEAKS = re.compile(r"\w{0,12}?(?:指出|表示|介绍|强调|透露|认为|告诉)")


class PersonNamer:
    def __init__(self, person: str, wording: Wording, anchors: Anchors, cutter: Cutter) -> None:
        self._person, self._wording, self._anchors, self._cutter = person, wording, anchors, cutter
        people = (name for name, kind in anchors.types.items() if kind == PERSON)
        self._others = [name for name in people if name not in person and person not in name]

    def names(self, told: list[Told]) -> Names:
        """The empty name stands for none."""
        own = [Told(each.event, list(filter(self._is_own, each.mentions))) for each in told]
        if any(each.mentions for each in own if each.event.kind == "harms"):
            # Of 张三遇害 and 张三投毒案, the second names him as its victim too.
            harmed = max(len(each.mentions) for each in own if each.event.kind == "harms")
            own = [e for e in own if e.event.kind != "wrongs" or len(e.mentions) > 3 * harmed]
        for each, merit in events().leading(own, self._wording, TUNING.least_link):
            yield from scaled(self._of_event(each) if each else self._alone(), merit)

    def _between(self, match: re.Match[str]) -> str | None:
        """What stands between the person and an event, if little does."""
        _, found, between = match.string[: match.start()].rpartition(self._person)
        between = QUOTES.sub("", between)
        is_near = found and len(between) <= _LONGEST_LINK and (between.isalnum() or not between)
        return between if is_near else None

    def _is_own(self, mention: tuple[int, re.Match[str]]) -> bool:
        """Whether it happens to the person or is their doing, and not their mother's, say."""
        at, match = mention
        kind = events().by_word[match[0]].kind
        if kind == "couples":  # a headline that asks has only a rumor
            sentence = _sentence(match)
            return self._person in sentence and not _DOUBT.search(sentence)
        if kind == "searches":  # neither the child nor the trafficker of 某人案
            is_case = self._person + "案" in QUOTES.sub("", match.string)
            return self._person in match.string and not (is_case or self._is_not_a_parent)
        is_headline = at < len(self._wording.headlines) and self._person in match.string
        is_far = is_headline and match[0] in listed("one_sided")  # 受贿千万，某人获刑
        if is_far and not any(each in match.string for each in (*self._others, *listed("kin"))):
            return True
        between = self._between(match)
        if between is None or kind in ("disasters", "unrest") or match[0] in listed("two_sided"):
            return False
        words = [word for word in self._cutter.words[between] if word not in listed("fillers")]
        if kind == "wrongs":
            return not words or _PASSIVE.match(between) is not None or between.startswith("涉")
        if match.string.startswith(tuple(listed("victims")), match.end()):  # 某人案被拐儿童
            return False
        return not any(
            word in listed("kin") or word[0] == "案" or piece(word).tag in ("nr", "m")
            for word in words
        )

    @cached_property
    def _is_not_a_parent(self) -> bool:
        text = QUOTES.sub("", self._wording.text)
        return any(role + self._person in text for role in listed("not_parents"))

    def _of_event(self, told: Told) -> Names:
        for word, merit in told.words():
            if told.event.kind == "wrongs":
                yield from scaled(self._of_wrong(word, told), merit)
            elif told.event.kind == "harms":
                for closer, own in closers(self._wording):
                    yield self._person + word + closer, merit * own
            elif told.event.kind == "appointments":
                for office, own in self._offices(told):
                    yield office and self._person + word + office, merit * own
            elif told.event.kind == "couples":
                for couple, own in self._couples():
                    yield couple + word, merit * own
            elif word not in listed("needs_accident"):
                yield self._person + word, merit
            else:  # of a star, 翻车 is a figure of speech
                yield self._person + word + "事故" if "事故" in self._wording.text else "", merit

    def _of_wrong(self, wrong: str, told: Told) -> Names:
        links = [self._between(match) or "" for _, match in told.mentions]
        suffered = [link for link in links if _PASSIVE.match(link) and not _ACCUSED.search(link)]
        if 3 * len(suffered) >= len(links):
            for closer, merit in closers(self._wording):
                yield self._person + min(suffered)[0] + wrong + closer, merit
            return
        if self._followed_by("deaths") >= TUNING.least_death:  # the dead cannot answer a charge
            yield from self._alone()
            return
        found = max(self._followed_by("findings") - self._followed_by("acquittals"), 0)
        for is_found, merit in whether(found, TUNING.least_finding):
            if is_found:
                for closer, last in closers(self._wording):
                    yield self._person + wrong + closer, merit * last
            else:
                yield from scaled(self._of_accusation(wrong), merit)

    def _of_accusation(self, wrong: str) -> Names:
        person, text = self._person, self._wording.text
        said = [each for each in hedges() if person + each in text or each + wrong in text]
        shares = {each: self._wording.share(person + each, each + wrong) for each in said}
        if not said:
            yield from self._alone()
        for hedge, merit in preferred(said, shares):
            yield person + hedge + wrong + ("案" if hedge in ("涉嫌", "被控") else ""), merit

    def _alone(self) -> Names:
        steps = self._wording.share(self._person + "案") + self._followed_by("proceedings")
        for suit, merit in self._suits():
            for is_at_law, own in whether(1 if suit else steps, TUNING.least_proceedings):
                yield self._person + suit + "案" if is_at_law else "", merit * own

    def _suits(self) -> list[tuple[str, float]]:
        """What follows the plaintiff in `张三诉李四案`, or the empty name for no suit."""
        lines: dict[str, set[int]] = defaultdict(set)
        for at, line in self._wording.lines:
            suit = _SUIT.match(QUOTES.sub("", line.partition(self._person)[2]))
            if suit and (not suit["kin"] or suit["kin"] in listed("kin")):
                words = self._cutter.words[suit["rest"]]
                sued = words[0] + "者" * suit["rest"].startswith("者", len(words[0]))
                if sued in self._anchors.types or sued.endswith("者"):
                    lines[f"{suit['kin']}诉{sued}"].add(at)
        shares = {suit: self._wording.share_of(each) for suit, each in lines.items()}
        return contenders(shares | {"": TUNING.least_suit})

    def _followed_by(self, key: str) -> float:
        """The share of reports in which a listed word follows the person in a sentence."""
        rumors = [word for word in listed("rumors") if word in self._wording.text]
        lines = (each for each in self._wording.lines if not any(map(each[1].__contains__, rumors)))
        rests = ((at, line.partition(self._person)[2]) for at, line in lines)
        words = [word for word in listed(key) if word in self._wording.text]
        sentences = ((at, _SENTENCE_END.split(rest, 1)[0]) for at, rest in rests if rest)
        said = ((at, rest) for at, rest in sentences if any(map(rest.__contains__, words)))
        own = {at for at, rest in said if key != "proceedings" or self._goes_on(rest)}
        return self._wording.share_of(own)

    def _goes_on(self, rest: str) -> bool:
        """Whether it is of the person, and not of their mother, their painting or their speech."""
        if _SPEAKS.match(rest):
            return False
        word = self._cutter.words[rest[:4]][0]
        is_legal = word[0] == "案" or word in listed("unprintable") or word in events().by_word
        return is_legal or piece(word).tag != "n"

    def _offices(self, told: Told) -> list[tuple[str, float]]:
        found = (_OFFICE.match(match.string, match.end()) for _, match in told.mentions)
        return contenders(Counter(each[1] for each in found if each)) or [("", 1.0)]

    def _couples(self) -> Names:
        person, share = self._person, self._wording.share
        scores = {name: share(name) for name in self._others}
        for partner, merit in contenders(scores | {"": TUNING.least_partner * share(person)}):
            joint = "与" if partner and "·" in person + partner else ""
            yield joint.join(sorted((person, partner))), merit


def _sentence(match: re.Match[str]) -> str:
    """The one that it is in, with its closing mark."""
    before = _SENTENCE_END.split(match.string[: match.start()])[-1]
    end = _SENTENCE_END.search(match.string, match.end())
    return before + match.string[match.start() : end.end() if end else None]
