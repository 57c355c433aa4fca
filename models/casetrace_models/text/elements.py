"""Finds case elements in one cleaned text, from patterns and jieba's part-of-speech tags."""

import re
from collections.abc import Iterator

import rjieba

from casetrace_models.documents import Element
from casetrace_models.text.cleaning import HAN, without_accents
from casetrace_models.text.english import english_names
from casetrace_models.text.lists import word_list

_TOPIC = re.compile(rf"#([^#\s][^#]{{0,38}}[^#\s])#(?![A-Za-z])|#([^\W\d{HAN}][^\W{HAN}]+)")
_CHARGE = re.compile(rf"(?:涉嫌|被控|构成|犯|(?=以)|(?<=罪)[、和及与])([{HAN}]{{2,20}}?(?<!犯)罪)")
# 以被告人某某犯抢劫罪: the charge begins after the last word that can introduce one.
_BEFORE_A_CHARGE = re.compile("^.*(?:涉嫌|被控|构成|认定为|因|以(?!危险)|(?<!侵)犯有?)|^有")
_NOT_IN_A_CHARGE = re.compile(
    "^[罪后上下前及来为]|[其被无有认定判该此等数犯宗项之大受谢]罪|[的了是]|^.?罪"
)
# Kinds of organization. One is an element only with a name in front of it.
_ORGANIZATION_KINDS = frozenset({
    "公司", "有限公司", "集团", "银行", "医院", "大学", "学院", "中学", "小学", "学校", "幼儿园",
    "亲子园", "法院", "人民法院", "中级法院", "中级人民法院", "高级人民法院", "检察院",
    "人民检察院", "人民政府", "公安局", "税务局", "民政局", "卫生局", "分局", "派出所", "煤矿",
    "酒店", "协会", "基金会", "航空",
})  # fmt: skip
_ORGANIZATION_LAST_CHARACTERS = (
    "局部院会社校学行司团委厅队府署所处站台报网党军国协联盟馆厂心央讯信空视"
)
_PLACE_ENDINGS = ("省", "市", "县", "区", "镇", "乡", "村")
_OPTIONAL_PLACE_ENDINGS = ("省", "市", "县")
_PROPER_TAGS = ("nr", "ns", "nz", "nt")


def word_type(word: str, tag: str, *, in_dictionary: bool) -> str | None:
    """The type of element that one jieba word is, if it is one."""
    if len(word) < 2 or word in _ORGANIZATION_KINDS or word in word_list("not_names"):
        return None
    if word.endswith("罪") and not _NOT_IN_A_CHARGE.search(word):
        return "charge"
    if tag == "nt":
        return "organization" if word[-1] in _ORGANIZATION_LAST_CHARACTERS else None
    if tag == "ns" or (len(word) > 2 and word.endswith(_PLACE_ENDINGS) and not in_dictionary):
        return "place"
    if not tag.startswith("nr"):
        return None
    if rjieba.has_word(word + "市"):  # 唐山 and 岳阳 begin with a surname
        return "place"
    if tag == "nrt" and len(word) > 2:
        return "person"
    # jieba's dictionary tags many ordinary words (高峰, 文明) as names; a surname weeds them out.
    if len(word) <= 3:
        if word[0] in word_list("surnames"):
            return "person"
        if word[0] in word_list("ambiguous_surnames") and not in_dictionary:
            return "person"
    return None


def short_place(place: str) -> str:
    """杭州市 as 杭州: reports use both."""
    return place[:-1] if len(place) > 2 and place.endswith(_OPTIONAL_PLACE_ENDINGS) else place


def is_proper(word: str, tag: str, *, in_dictionary: bool) -> bool:
    """Whether a word can be the name in front of 公司 or 幼儿园."""
    if len(word) < 2 or word in word_list("not_names") or word in _ORGANIZATION_KINDS:
        return False
    return tag.startswith(_PROPER_TAGS) or (tag.startswith("n") and not in_dictionary)


def is_organization_ending(word: str) -> bool:
    return word in _ORGANIZATION_KINDS


def pattern_elements(text: str) -> Iterator[Element]:
    """The #topics#, charges and English names of a text whose letter case is intact."""
    if "#" in text:
        for closed, open_ended in _TOPIC.findall(text):
            yield Element(without_accents((closed or open_ended).lower()), "topic")
    if "罪" in text:
        for phrase in _CHARGE.findall(text):
            charge = _BEFORE_A_CHARGE.sub("", phrase)
            if not _NOT_IN_A_CHARGE.search(charge):
                yield Element(charge, "charge")
    yield from english_names(text)
