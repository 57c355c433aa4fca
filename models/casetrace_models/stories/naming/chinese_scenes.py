"""Names what happened at a place or to an organization: 盘锦 + 化工厂 + 爆炸."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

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
    merged,
    preferred,
    scaled,
    whether,
)
from casetrace_models.stories.naming.events import Told
from casetrace_models.stories.naming.wording import Wording
from casetrace_models.text.gazetteer import gazetteer
from casetrace_models.text.mentions import ORGANIZATION, PERSON, PLACE
from casetrace_models.text.tokenizer import is_han
from casetrace_models.text.word_lists import characters

_CODE = re.compile(r"[a-z]{1,2}\d{2,4}")  # MH370, K435
# What a setting is read past: 10岁, 6.1级, "3·21", 2年.
_FIGURE = re.compile(
    r"\d{1,4}(?:[.·・•]\d{1,2})?(?:岁|级|年|月|日|小时|时|天|分钟|分|号楼)?(?![\d死伤人名])"
)
_STORM_NAME = re.compile(r"[\"“「](\w{1,4})[\"”」]")
_NAME_TAGS = ("nr", "nz", "x")
_CLAUSE = re.compile(r"[\w·]*")
_PASSIVE = ("被", "遭")
_IS_PASSIVE = re.compile("被|遭")
_GENDERS = ("女", "男")
_REACH = 20  # characters before an event in which its setting may stand
_SETTING_WORDS = 4
_LONGEST_SETTING = 8


class SceneNamer:
    """A setting is what reports put before an event: where it was, or whom it befell."""

    def __init__(
        self, wording: Wording, anchors: Anchors, cutter: Cutter, keywords: Sequence[str]
    ) -> None:
        self._wording, self._anchors, self._cutter = wording, anchors, cutter
        self._keywords = keywords

    def names(self, anchor: str, told: Told) -> Names:
        if told.event.kind != "disasters":
            for code, merit in self._codes:
                yield from scaled(self._of_incident(anchor, code, told), merit)
            return
        for storm, merit in _storms(told, self._keywords):
            if storm:
                yield storm, merit
                continue
            for place, own in self._anchors.in_full(anchor) if anchor else ():
                for word, last in told.words():
                    yield place + word, merit * own * last

    def _of_incident(self, anchor: str, code: str, told: Told) -> Names:
        is_thing = bool(code) or self._anchors.types.get(anchor) == ORGANIZATION
        settings = self._vehicles(code) if code else self._settings(anchor, told, is_thing)
        places = [(anchor, 1.0)] if code and is_thing else self._anchors.in_full(anchor)
        # A hotel may be attacked, unless reports speak of a guest.
        is_bare = is_thing or self._wording.share(*listed("victims")) < TUNING.least_victim
        for word, merit in told.words():
            needs_one = told.event.kind == "harms" and not (is_bare and word in listed("of_things"))
            for setting, own in [("", 1.0)] if word in listed("complete") else settings:
                needs_more = word in listed("needs_a_thing") or told.event.kind == "harms"
                is_telling = setting and (anchor or setting not in listed("victims"))
                if not (is_telling or is_thing or (anchor and not needs_more)):
                    continue
                for ending, its in self._endings(told, word, setting):
                    for what, fit in self._with_victim(setting, ending, needs_one, is_thing):
                        for place, last in places:
                            yield place + code + what, merit * own * its * fit * last

    def _with_victim(self, setting: str, ending: str, needs_one: bool, is_thing: bool) -> Names:
        """高铁被掌掴 as 高铁女子被掌掴."""
        passive = _IS_PASSIVE.search(setting + ending[:1])
        at = passive.start() if passive else len(setting)
        whom, what = setting[:at], setting[at:] + ending
        has_one = whom[-1:] in characters("short_names_zh.people")
        if has_one or not (needs_one or (passive and not is_thing)):
            yield whom + what, 1.0
            return
        for victim, merit in self._victims:
            yield whom + victim + what, merit

    @cached_property
    def _victims(self) -> list[tuple[str, float]]:
        return contenders({word: self._wording.share(word) for word in listed("victims")})

    @cached_property
    def _codes(self) -> list[tuple[str, float]]:
        shares = {
            code: self._wording.share(code) for code in filter(_CODE.fullmatch, self._keywords)
        }
        return contenders(shares | {"": TUNING.least_code})

    def _vehicles(self, code: str) -> list[tuple[str, float]]:
        share = self._wording.share
        shares = {each: share(code + each, f"{code}次{each}") for each in listed("vehicles")}
        return contenders(shares | {"": TUNING.least_setting * share(code)})

    def _endings(self, told: Told, word: str, setting: str) -> Names:
        """The word, with what a name needs before and after it."""
        kind = told.event.kind
        if kind not in ("harms", "wrongs"):
            is_accident = "事故" in self._wording.text
            is_bare = word in listed("needs_accident") or (word == "爆炸" and not setting)
            if is_accident or word != "失控":
                yield word + ("事故" if is_bare and is_accident else ""), 1.0
            return
        is_active = kind == "wrongs" and not any(each in setting for each in _PASSIVE)
        for hedge, merit in self._hedges(told) if is_active else [("", 1.0)]:
            for closer, own in [("", 1.0)] if word.endswith("案") else self._closers:
                yield hedge + word + closer, merit * own

    @cached_property
    def _closers(self) -> list[tuple[str, float]]:
        return closers(self._wording)

    def _hedges(self, told: Told) -> Names:
        """Where many reports doubt a wrong and few report a sentence, the name doubts it too."""
        said: Counter[str] = Counter()
        doubted = 0
        for _, match in told.mentions:
            before = QUOTES.sub("", match.string[: match.start()])
            said.update(each for each in hedges() if before.endswith(each))
            doubted += any(each in match.string for each in listed("doubts"))
        least = max(TUNING.least_doubt, self._wording.share(*listed("findings")) if said else 1)
        for is_doubted, merit in whether(doubted / len(told.mentions) if said else 0, least):
            for hedge, own in preferred(hedges(), said) if is_doubted else [("", 1.0)]:
                yield hedge, merit * own

    def _settings(self, anchor: str, told: Told, is_thing: bool) -> list[tuple[str, float]]:
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        total = 0.0
        for at, match in told.mentions[: TUNING.mentions]:
            total += self._wording.weight(at)
            words = self._words_before(match, anchor)
            for start in range(max(len(words) - _SETTING_WORDS, 0), len(words)):
                if _may_open(words, start):
                    votes[tuple(words[start:])] += self._wording.weight(at)
        is_harm = told.event.kind == "harms"
        scores = {"": 0 if is_harm and not is_thing else TUNING.least_setting * total}
        scenes = listed("scenes").intersection(self._keywords)
        for word in () if is_thing else dict(self._victims) if is_harm else scenes:
            if word not in anchor:
                share = self._wording.share(word)
                scores[_usual().get(word, word)] = TUNING.loose_setting * total * share
        things = {word for setting in (*votes, scores) for word in setting if word in _usual()}
        for setting, count in votes.items():
            if len(text := "".join(setting)) <= _LONGEST_SETTING:
                # Where many tell of it, one report's turn of phrase earns nothing by its length.
                gain = min(TUNING.longer_setting, max(count, 1 + 1 / total**2))
                scores[text] = max(scores.get(text, 0), count * gain ** (len(setting) - 1))
        return list(merged(self._reworded(contenders(scores), sorted(things))).items())

    def _reworded(self, settings: list[tuple[str, float]], things: list[str]) -> Names:
        """Each with the words that reports mostly use for its things."""
        for setting, merit in settings:
            usual = next((word for word in things if word in setting), "")
            words = [word for word, each in _usual().items() if each == usual]
            shares = {word: self._wording.share(word) for word in words}
            for word, own in preferred(words, shares) or [(usual, 1.0)]:
                yield setting.replace(usual, word), merit * own

    def _words_before(self, match: re.Match[str], anchor: str) -> list[str]:
        """Back to the clause's start or to a word that is no thing, less places and fillers."""
        before = match.string[max(match.start() - _REACH, 0) : match.start()]
        before = _FIGURE.sub("", _CODE.sub("", QUOTES.sub("", before)))
        clause = _CLAUSE.findall(before[::-1])[0][::-1]
        kept: list[str] = []
        for word in reversed(self._cutter.words[clause]):
            if word in listed("fillers") or self._is_place(word) or word in anchor:
                continue
            if anchor and anchor in word:
                break
            is_voice = word in _PASSIVE and _is_wrong(match[0])
            if not (is_voice or word in _GENDERS or self._is_thing(word, anchor)):
                break
            kept.insert(0, _usual().get(word, word))
        return kept

    def _is_place(self, word: str) -> bool:
        is_division = word[-1] in "区镇乡村" and not word.endswith(("景区", "小区"))
        is_named = self._anchors.types.get(word) == PLACE and (is_division or len(word) < 3)
        return is_named or word in gazetteer().places or word in ("省", "市", "县", "区", "州")

    def _is_thing(self, word: str, anchor: str) -> bool:
        types = self._anchors.types
        if word in listed("unprintable") or word in listed("vague") or not is_han(word):
            return False
        if word in types:
            is_rival = types[word] == types.get(anchor) == ORGANIZATION
            return not (types[word] == PERSON or is_rival or self._anchors.is_authority(word))
        if word in events().by_word:
            return _is_wrong(word)
        if word in listed("settings") or word in listed("scenes") or word in listed("victims"):
            return True
        found = piece(word)
        if not found.is_known:  # jieba's guess, which only the whole case can bear out
            is_stray = word[0] == anchor[:1] or not listed("loose_ends").isdisjoint(word)
            return word in self._keywords and not is_stray
        return found.tag in ("n", "nz", "ng", "j") and bool(found.word)


@cache
def _usual() -> dict[str, str]:
    """The words for one thing vote together, as the first of them."""
    entries = [entry.split("/") for entry in sorted(listed("same_things"))]
    return {word: words[0] for words in entries for word in words}


def _is_wrong(word: str) -> bool:
    return word in events().by_word and events().by_word[word].kind == "wrongs"


def _may_open(words: list[str], start: int) -> bool:
    """Not in the middle of 女/大学生, nor of 男童/被/生母."""
    word, before = words[start], words[start - 1] if start else ""
    if len(word) == 1 and (word not in _GENDERS or start + 1 == len(words)):
        return False
    return before not in (*_PASSIVE, *_GENDERS)


def _storms(told: Told, keywords: Sequence[str]) -> list[tuple[str, float]]:
    """台风杜苏芮, or the empty name for none."""
    named: Counter[str] = Counter()
    nouns = [word for word in keywords if piece(word).tag.startswith(_NAME_TAGS)]
    for _, match in told.mentions if told.event.words[0] in listed("storms") else ():
        quoted = _STORM_NAME.match(match.string, match.end())
        bare = [word for word in nouns if match.string.startswith(word, match.end())]
        named.update(match[0] + name for name in ([quoted[1]] if quoted else bare))
    return contenders({**named, "": TUNING.least_setting * len(told.mentions)})
