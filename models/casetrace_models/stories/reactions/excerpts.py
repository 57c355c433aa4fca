"""Cuts from a post the words that can be printed, exactly as they stand."""

import re
from collections.abc import Iterator, Sequence

from casetrace_models.core.documents import Document
from casetrace_models.stories.reactions.voices import NOT_SAID, own_parts
from casetrace_models.text.boilerplate import without_boilerplate
from casetrace_models.text.cleaning import HAN, fold, normalize, strip_markup

LONGEST = 140

_NOT_WORDS = re.compile(
    "|".join(
        [
            NOT_SAID.pattern,
            r"<[/!a-zA-Z][^<>]*+>?|&#?\w{2,8};",
            r"(?i:https?://|www\.|t\.cn/|pic\.twitter\.com/)[!-~]*+|\d{7,}+",
            r"(?:回复|回覆|\bvia ?)?[@＠](?:[\w\-·]{1,15}+(?![\w\-])|[A-Za-z0-9_\-]{0,30}+)[:：]?",
            "转发微博|轉發微博|O?网页链接",
            rf"(?<![A-Za-z])[LO](?=[{HAN}]{{4}})[^\s，。]*+",  # a link's icon, and its title
            "[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\u2600-\u27bf\u2b00-\u2bff"
            "\ud800-\uf8ff\ufe0f\ufeff\ufffc-\uffff\U0001f000-\U0001faff【】]",
        ]
    )
)
_CLAUSE = re.compile(rf"(?s).+?(?:[，。！？；…!?;]++[”’」）)]?|[,.]++\s|(?<=[{HAN}])[,\s]|$)")
_ENDS_A_SENTENCE = re.compile(r"[。！？.!?…][”’」）)]?\s?$")
_LOOSE_START, _LOOSE_END = " \u3000，。！？、；：,.!?;:-—|/~～）)”", " \u3000，、；：,;:-—|/（(“"


def excerpt(post: Document, keywords: Sequence[str]) -> str:
    """The passage of its own with the most keywords, and then the longest. It may be empty."""

    def worth(passage: str) -> tuple[int, int]:
        folded = fold(passage)
        return sum(word in folded for word in keywords), len(passage)

    passages = (
        passage.lstrip(_LOOSE_START).rstrip(_LOOSE_END)
        for part in own_parts(post)
        for stretch in _NOT_WORDS.split(part)
        for passage in _passages(stretch)
    )
    return max((each for each in passages if any(map(str.isalpha, each))), key=worth, default="")


def _passages(stretch: str) -> Iterator[str]:
    """Runs of whole clauses that a site did not add. A long one is cut after a sentence."""
    run: list[str] = []
    for clause in _CLAUSE.findall(stretch):
        if _is_stamped(clause):
            yield "".join(run)
            run = []
            continue
        while run and sum(map(len, run)) + len(clause) > LONGEST:
            ends = [at + 1 for at, each in enumerate(run) if _ENDS_A_SENTENCE.search(each)]
            end = max(ends, default=len(run))
            yield "".join(run[:end])
            run = run[end:]
        if len(clause) > LONGEST:
            yield clause[:LONGEST].rsplit(" ", 1)[0]
        else:
            run.append(clause)
    yield "".join(run)


def _is_stamped(clause: str) -> bool:
    plain = normalize(clause).strip()
    return strip_markup(clause) != clause or without_boilerplate(plain) != plain
