"""What capital letters tell of an English text: its names, and the words inside its hashtags."""

import re
from collections.abc import Iterator

from casetrace_models.documents import Element
from casetrace_models.text.cleaning import without_accents
from casetrace_models.text.lists import word_list

_WORD = "[A-ZÀ-Þ][a-zß-ÿ]+"
_CAPITALIZED_RUN = re.compile(rf"[A-ZÀ-Þ](?<!\w.)[a-zß-ÿ]+(?: {_WORD}){{0,4}}\b")
_BEFORE_A_PLACE = (" in ", " near ", " across ")
_ORDINARY_WORD = re.compile(r" [a-z]{4}")
_HEADLINE_WORD = re.compile(r" [A-Z][a-z]")
_CAMEL_TAG = re.compile(r"#([A-Za-z0-9]+)\b(?!#)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_TITLES = frozenset({
    "captain", "chief", "dr", "governor", "judge", "mayor", "minister", "miss", "mr", "mrs", "ms",
    "officer", "president", "prime", "professor", "senator",
})  # fmt: skip
_CALENDAR = frozenset({
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december", "jan", "feb", "aug", "sept", "oct", "nov", "dec",
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
})  # fmt: skip
_STORMS = frozenset({"cyclone", "hurricane", "storm", "typhoon"})
_PLACE_OPENINGS = frozenset({
    "cape", "central", "costa", "east", "eastern", "el", "fort", "la", "lac", "lake", "las", "los",
    "mount", "new", "north", "northern", "port", "porto", "rio", "san", "santa", "sao", "south",
    "southern", "west", "western",
})  # fmt: skip
_PLACE_ENDINGS = frozenset({
    "airport", "bay", "beach", "bridge", "canyon", "city", "coast", "county", "harbor", "harbour",
    "island", "islands", "lake", "mountains", "park", "plaza", "province", "river", "road",
    "springs", "square", "station", "street", "valley",
})  # fmt: skip
_ORGANIZATION_ENDINGS = frozenset({
    "agency", "airlines", "bank", "college", "company", "corp", "council", "court", "department",
    "group", "hospital", "inc", "ltd", "ministry", "police", "school", "times",
    "university",
})  # fmt: skip
_EVENT_ENDINGS = frozenset({
    "attack", "bombing", "collapse", "crash", "derailment", "earthquake", "explosion", "fire",
    "flood", "flooding", "floods", "marathon", "news", "shooting", "storm", "trial", "typhoon",
    "warning", "wildfire", "wildfires",
})  # fmt: skip


def english_names(text: str) -> Iterator[Element]:
    """The people, places and organizations of a text whose letter case is intact."""
    if _is_title_case(text):
        return
    for match in _CAPITALIZED_RUN.finditer(text):
        words = without_accents(match[0].lower()).split()
        is_where = text.endswith(_BEFORE_A_PLACE, 0, match.start())
        if element := _name(words, is_where=is_where):
            yield element


def spell_out_tags(text: str) -> str:
    """Follow `#FerryFire` with `Ferry Fire`, so that it matches texts that write it apart."""

    def spelled(match: re.Match[str]) -> str:
        apart = _HUMP.sub(" ", match[1])
        return match[0] if apart == match[1] else f"{match[0]} {apart}"

    return _CAMEL_TAG.sub(spelled, text) if "#" in text else text


def _is_title_case(text: str) -> bool:
    """When Every Word Has A Capital, capitals do not mark names."""
    if not text.isascii() or _ORDINARY_WORD.search(text):
        return False
    return len(_HEADLINE_WORD.findall(text)) > 3


def _name(words: list[str], *, is_where: bool) -> Element | None:
    stop_words = word_list("stop_words_en")
    if words[0] in stop_words:  # it has its capital from opening the sentence
        words = words[1:]
    if not words or not stop_words.isdisjoint(words) or words[-1] in _EVENT_ENDINGS:
        return None
    if _CALENDAR.issuperset(words):
        return None
    name, is_phrase = " ".join(words), len(words) > 1
    if is_phrase and words[-1] in _ORGANIZATION_ENDINGS:
        return Element(name, "organization")
    if is_where or (is_phrase and (words[0] in _PLACE_OPENINGS or words[-1] in _PLACE_ENDINGS)):
        return Element(name, "place")
    if len(words) == 2 and words[0] in _STORMS:
        return Element(name, "topic")
    untitled = [word for word in words if word not in _TITLES]
    is_person = len(untitled) == 2 or (len(untitled) == 1 and words[0] in _TITLES)
    if is_person and untitled[0] not in word_list("stop_words_other"):
        return Element(" ".join(untitled), "person")
    return None
