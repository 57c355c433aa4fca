"""Finds case elements in one cleaned text, from patterns and jieba's part-of-speech tags."""

import re
from collections.abc import Iterator

from casetrace_models.documents import Element
from casetrace_models.text.cleaning import HAN
from casetrace_models.text.lists import word_list

_TOPIC = re.compile(rf"#([^#\s][^#]{{0,38}}[^#\s])#(?![A-Za-z])|#([^\W\d{HAN}][^\W{HAN}]+)")
_CHARGE = re.compile(rf"(?:涉嫌犯?|被控犯?|构成|[犯以]|(?<=罪)[、和及与])([{HAN}]{{2,14}}?罪)")
_NOT_IN_A_CHARGE = re.compile("^[罪后上下前及来的了为]|[的了其被是无有认定判该此等数]罪|[的了是]|^.?犯罪")
_ORGANIZATION_ENDINGS = (
    "公司", "集团", "银行", "医院", "大学", "学院", "中学", "小学", "学校", "幼儿园", "亲子园",
    "法院", "检察院", "公安局", "分局", "派出所", "煤矿", "酒店", "协会", "基金会", "航空",
)  # fmt: skip
_PLACE_ENDINGS = ("省", "市", "县", "区", "镇", "乡", "村")
_PROPER_TAGS = ("nr", "ns", "nz", "nt")
_CAPITALIZED_RUN = re.compile(r"\b(?:(in|near|across) )?([A-Z][a-z]+(?: [A-Z][a-z]+){0,4})\b")
_ENGLISH_ENDINGS = {
    **dict.fromkeys(
        "airlines bank company corp council court department group hospital inc ltd ministry "
        "police school university".split(),  # noqa: SIM905
        "organization",
    ),
    **dict.fromkeys(
        "bay bridge city county harbor harbour island lake park river road street valley".split(),  # noqa: SIM905
        "place",
    ),
}


def surnames() -> frozenset[str]:
    return word_list("surnames") | word_list("ambiguous_surnames")


def word_type(word: str, tag: str, *, in_dictionary: bool) -> str | None:
    """The type of element that one jieba word is, if it is one."""
    if len(word) < 2:
        return None
    if word.endswith("罪") and len(word) > 2 and not _NOT_IN_A_CHARGE.search(word):
        return "charge"
    if word in _ORGANIZATION_ENDINGS:
        return None
    if tag == "nt":
        return "organization"
    if tag == "ns" or (len(word) > 2 and word.endswith(_PLACE_ENDINGS) and not in_dictionary):
        return "place"
    if tag == "nrt" and len(word) > 2:
        return "person"
    # jieba's dictionary tags many ordinary words (高峰, 文明) as names; a surname weeds them out.
    if tag.startswith("nr") and len(word) <= 3:
        if word[0] in word_list("surnames"):
            return "person"
        if word[0] in word_list("ambiguous_surnames") and not in_dictionary:
            return "person"
    return None


def is_proper(tag: str, *, in_dictionary: bool) -> bool:
    """Whether a word can be the name in front of 公司 or 幼儿园."""
    return tag.startswith(_PROPER_TAGS) or (tag.startswith("n") and not in_dictionary)


def is_organization_ending(word: str) -> bool:
    return word in _ORGANIZATION_ENDINGS or word in ("有限公司", "人民法院", "人民检察院")


def pattern_elements(text: str) -> Iterator[Element]:
    """The #topics#, charges and English names of a text whose letter case is intact."""
    if "#" in text:
        for closed, open_ended in _TOPIC.findall(text):
            yield Element((closed or open_ended).lower(), "topic")
    if "罪" in text:
        for charge in _CHARGE.findall(text):
            if not _NOT_IN_A_CHARGE.search(charge):
                yield Element(charge, "charge")
    yield from _english_names(text)


def _english_names(text: str) -> Iterator[Element]:
    stop_words = word_list("stop_words_en")
    for preposition, run in _CAPITALIZED_RUN.findall(text):
        words = run.lower().split()
        if words[0] in stop_words:
            words = words[1:]
        if not words or not stop_words.isdisjoint(words):
            continue
        if len(words) > 1 and words[-1] in _ENGLISH_ENDINGS:
            yield Element(" ".join(words), _ENGLISH_ENDINGS[words[-1]])
        elif preposition:
            yield Element(" ".join(words), "place")
        elif len(words) == 2:
            yield Element(" ".join(words), "person")
