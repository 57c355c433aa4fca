"""The elements that have a form of their own: #topics# and charges."""

import re
from collections.abc import Iterator

from casetrace_models.text.cleaning import HAN, without_accents
from casetrace_models.text.mentions import CHARGE, TOPIC, Mention

_TOPIC = re.compile(rf"#([^#\s][^#]{{0,38}}[^#\s])#(?![A-Za-z])|#([^\W\d{HAN}][^\W{HAN}]+)")
_CHARGE = re.compile(rf"(?:涉嫌|被控|构成|犯|(?=以)|(?<=罪)[、和及与])([{HAN}]{{2,20}}?(?<!犯)罪)")
# 以被告人某某犯抢劫罪: the charge begins after the last word that can introduce one.
_BEFORE_A_CHARGE = re.compile("^.*(?:涉嫌|被控|构成|认定为|因|以(?!危险)|(?<!侵)犯有?)|^有")
_NOT_IN_A_CHARGE = re.compile(
    "^[罪后上下前及来为]|[其被无有认定判该此等数犯宗项之大受谢]罪|[的了是]|^.?罪"
)


def topics(text: str) -> Iterator[Mention]:
    if "#" in text:
        for match in _TOPIC.finditer(text):
            yield Mention(*match.span(), without_accents((match[1] or match[2]).lower()), TOPIC)


def charges(text: str) -> Iterator[Mention]:
    if "罪" in text:
        for match in _CHARGE.finditer(text, max(text.index("罪") - 25, 0), text.rindex("罪") + 1):
            if is_charge(charge := _BEFORE_A_CHARGE.sub("", match[1])):
                yield Mention(match.end() - len(charge), match.end(), charge, CHARGE)


def is_charge(word: str) -> bool:
    return word.endswith("罪") and not _NOT_IN_A_CHARGE.search(word)
