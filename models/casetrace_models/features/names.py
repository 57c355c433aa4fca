"""Learns a corpus's names: their extent, their type and their short forms.

One text gives a span a chance of being a name. A case repeats it in dozens of contexts, which show
where it really ends and what kind of thing it is.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import rjieba

from casetrace_models.features.extractor import Features
from casetrace_models.text.elements import LEAD_LENGTH
from casetrace_models.text.gazetteer import gazetteer
from casetrace_models.text.mentions import LIKELY, ORGANIZATION, PERSON, PLACE, Role, cues
from casetrace_models.text.people import has_form_of_a_name, is_likely_given, may_be_given
from casetrace_models.text.phrases import Phrases
from casetrace_models.text.tokenizer import built_in_stop_words, is_han, is_masked
from casetrace_models.text.word_lists import word_list

NO_NAME = ""
"""The type of a span that some text took for a name, and that the corpus shows to be none."""

_BLOCK = 2000  # texts searched at once
_MOST_CONTEXTS = 30
_CONTEXT_LENGTH = 12
_FEWEST_CONTEXTS = 3
_ALWAYS = 0.8  # of a span's contexts have the same character beside it, so that it is a fragment
_DOMINANT = 0.7  # of the full names that end or start with a short one, for it to mean that name
_LONGEST_ORGANIZATION = 6  # a longer one is rightly read wherever it stands
_BRAND = re.compile("(.{2,4}?)(?:股份|有限|责任|控股|集团)*(?:公司|集团|幼儿园)")
_DYNASTY = re.compile("[一二三四五六]世$")


class Name(NamedTuple):
    type: str
    short: tuple[int, int] = (0, 0)  # the slice of it that is its short form, if it has one


@dataclass(slots=True)
class _Evidence:
    beliefs: Counter[str] = field(default_factory=Counter)  # summed confidences, by type
    count: int = 0  # of its occurrences, whether or not they were taken for a name
    contexts: dict[str, tuple[str, str]] = field(default_factory=dict)  # by the closest characters
    capitals: int = 0  # the contexts in which it has one


def learn_names(documents: Sequence[Features]) -> dict[str, Name]:
    """The documents are distinct, and in an order that does not depend on their arrival."""
    evidence = _proposals(documents)
    full_names = {
        name: shorts
        for name, about in evidence.items()
        if (shorts := list(_short_forms(name, about)))
    }
    recurring = {
        name: about
        for name, about in evidence.items()
        if name in full_names or (about.count > 1 and not _is_long_organization(name, about))
    }
    for shorts in full_names.values():
        recurring |= {short: evidence.get(short) or _Evidence() for short in shorts}
    _gather_contexts(documents, recurring)

    types: dict[str, str] = {}
    for name, about in list(recurring.items()):
        if len(about.contexts) < _FEWEST_CONTEXTS or not about.beliefs:
            continue
        if whole := _whole_of(name, about):
            name, about = whole
            if name in recurring or not has_form_of_a_name(name):
                continue
        if (kind := _type_of(name, about)) is not None:
            types[name] = kind
    for name in [name for name in types if _is_overrun(name, types, recurring)]:
        del types[name]
    names = {name: Name(kind) for name, kind in types.items()}
    return names | _link_short_forms(full_names, types, recurring)


def _proposals(documents: Sequence[Features]) -> dict[str, _Evidence]:
    evidence: dict[str, _Evidence] = defaultdict(_Evidence)
    listed = gazetteer().places
    for features in documents:
        for _, _, name, kind, confidence, role in features.mentions:
            if name not in listed and kind in (PERSON, PLACE, ORGANIZATION) and role != Role.FIXED:
                about = evidence[name]
                about.beliefs[kind] += confidence
                about.count += 1
    return {name: each for name, each in evidence.items() if len(name) > 1 and not is_masked(name)}


def _is_long_organization(name: str, about: _Evidence) -> bool:
    return len(name) > _LONGEST_ORGANIZATION and ORGANIZATION in about.beliefs


def _gather_contexts(documents: Sequence[Features], evidence: dict[str, _Evidence]) -> None:
    names, abouts = list(evidence), list(evidence.values())
    phrases, counts = Phrases.of(names), np.zeros(len(names), np.int64)
    for at in range(0, len(documents), _BLOCK):
        written = [
            f"{each.title}\n{each.body[:LEAD_LENGTH]}" for each in documents[at : at + _BLOCK]
        ]
        texts = [text.lower() for text in written]
        hits = phrases.find(texts)
        counts += np.bincount(hits.numbers, minlength=len(names))
        for row, start, end, number in zip(*(each.tolist() for each in hits), strict=True):
            about = abouts[number]
            if len(about.contexts) < _MOST_CONTEXTS:
                text = texts[row]
                before = text[max(start - _CONTEXT_LENGTH, 0) : start]
                after = text[end : end + _CONTEXT_LENGTH]
                if text[start] < "\u3400" and is_inside_a_word(text, start, end):
                    counts[number] -= 1
                elif (key := f"{before[-2:]} {after[:2]}") not in about.contexts:
                    about.contexts[key] = before, after
                    about.capitals += written[row][start].isupper()
    for about, count in zip(abouts, counts.tolist(), strict=True):
        about.count = max(about.count, count)


def is_inside_a_word(text: str, start: int, end: int) -> bool:
    """Of a spaced script, as `musk` is in `musket`."""
    beside = (text[start - 1 : start], text[end : end + 1])
    return any(each.isalnum() and not is_han(each) for each in beside)


def _whole_of(name: str, about: _Evidence) -> tuple[str, _Evidence] | None:
    """许国利 for 许国, if nearly every context goes on that way."""
    if not is_han(name):
        return None
    contexts = list(about.contexts.values())
    after, count = Counter(after[:1] for _, after in contexts).most_common(1)[0]
    if count >= _ALWAYS * len(contexts) and after and may_be_given(after):
        longer = [(before, rest[1:]) for before, rest in contexts if rest.startswith(after)]
        # Not if it opens a word, as 夫 of 夫妇 does.
        if 2 * sum(rjieba.has_word(after + rest[:1]) for _, rest in longer if rest) < count:
            return name + after, _moved(about, longer)
    before, count = Counter(before[-1:] for before, _ in contexts).most_common(1)[0]
    if count >= _ALWAYS * len(contexts) and is_han(before) and before not in built_in_stop_words():
        longer = [(rest[:-1], after) for rest, after in contexts if rest.endswith(before)]
        if 2 * sum(rjieba.has_word(rest[-1:] + before) for rest, _ in longer if rest) < count:
            return before + name, _moved(about, longer)
    return None


def _moved(about: _Evidence, contexts: list[tuple[str, str]]) -> _Evidence:
    beliefs = Counter({PERSON: about.beliefs.total()})
    return _Evidence(beliefs, about.count, dict(zip(map(str, contexts), contexts, strict=True)))


def _type_of(name: str, about: _Evidence) -> str | None:
    """None if the corpus knows no better than each text."""
    kind, total = max(about.beliefs.items(), key=lambda item: item[1])
    belief, n = min(max(total / about.count, 0.01), 0.99), len(about.contexts)
    if name in word_list("organizations.known"):
        return None
    if not is_han(name):
        return _english_type(kind, belief, about)
    shares = _cue_shares(about)
    is_word = bool(rjieba.has_word(name))
    if kind == ORGANIZATION:
        return None
    if shares[ORGANIZATION] > max(0.2, 2 * shares[PERSON], shares[PLACE]) and n >= 5:
        return ORGANIZATION if not is_word or belief >= 0.3 else NO_NAME
    if kind == PERSON and shares[PLACE] > max(0.4, 3 * shares[PERSON]) and n >= 5:
        return PLACE if not is_word or belief >= 0.3 else NO_NAME
    if kind == PLACE and shares[PERSON] > max(0.3, 2 * shares[PLACE]):
        kind = PERSON
    odds = math.log(belief / (1 - belief)) + 5 * (shares[kind] - 0.15)
    if not is_word:  # what no dictionary has, and yet stands free again and again, is a name
        odds += 0.6 * math.log(n)
    if odds > 0.5:
        return kind
    return NO_NAME if odds < -1 and n >= 5 and belief > 0.05 else None


def _english_type(kind: str, belief: float, about: _Evidence) -> str | None:
    if about.capitals < _ALWAYS * len(about.contexts):
        return NO_NAME if " " not in kind and belief > 0.05 else None
    before = [(before.split() or [""])[-1] for before, _ in about.contexts.values()]
    if kind == PERSON and sum(word in ("the", "a") for word in before) >= 0.2 * len(before):
        return NO_NAME
    if 3 * about.beliefs[PLACE] >= about.beliefs.total() and about.beliefs[PLACE] > 1:
        return PLACE
    return kind if belief >= 0.4 else None


def _cue_shares(about: _Evidence) -> dict[str, float]:
    title, person = cues("before_a_person").precede, cues("after_a_person").follow
    where, place = cues("before_a_place").precede, cues("after_a_place").follow
    body = cues("after_an_organization").follow
    counts = dict.fromkeys((PERSON, PLACE, ORGANIZATION), 0)
    for before, after in about.contexts.values():
        counts[PERSON] += title(before, len(before)) or person(after, 0)
        counts[PLACE] += where(before, len(before)) or place(after, 0)
        counts[ORGANIZATION] += body(after, 0)
    return {kind: count / len(about.contexts) for kind, count in counts.items()}


def _is_overrun(name: str, types: dict[str, str], evidence: dict[str, _Evidence]) -> bool:
    """李玟因 beside a far commoner 李玟, unless it is surely a name of its own."""
    about = evidence.get(name)
    for part in (name[:-1], name[1:]):
        if about and types.get(part) and part in evidence and is_han(name):
            is_sure = about.beliefs[PERSON] >= 0.85 * about.count and is_likely_given(name[-1])
            if evidence[part].count >= 3 * about.count and not is_sure:
                return True
    return False


def _short_forms(name: str, about: _Evidence) -> Iterator[str]:
    kind, total = max(about.beliefs.items(), key=lambda item: item[1])
    if total < LIKELY * about.count:
        return
    forms = []
    if kind == PERSON and not is_han(name):
        forms = [name.rpartition(" ")[2]]
    elif kind == PERSON:
        surnames = word_list("people.japanese_surnames")
        forms = [re.split("[·•・‧]", name)[-1], _DYNASTY.sub("", name)]
        forms += [name[:length] for length in (2, 3) if name[:length] in surnames]
    elif kind == ORGANIZATION and is_han(name):
        brand = _BRAND.fullmatch(name)
        forms = [brand[1]] if brand else []
    for form in dict.fromkeys(forms):
        if form != name and len(form) > 1 and form not in gazetteer().places:
            if not rjieba.has_word(form) or rjieba.tag(form)[0][1].startswith(("nr", "nz", "ns")):
                yield form


def _link_short_forms(
    full_names: dict[str, list[str]], types: dict[str, str], evidence: dict[str, _Evidence]
) -> dict[str, Name]:
    """A short form that also stands alone means the full name that nearly always holds it."""
    holders: dict[str, list[str]] = defaultdict(list)
    for full, shorts in full_names.items():
        if types.get(full) != NO_NAME:
            for short in shorts:
                holders[short].append(full)
    linked: dict[str, Name] = {}
    for short, fulls in sorted(holders.items(), key=lambda item: evidence[item[0]].count):
        full, about = max(fulls, key=lambda each: evidence[each].count), evidence[short]
        in_full = sum(evidence[each].count for each in fulls if full not in each or each == full)
        kind = types.get(full) or evidence[full].beliefs.most_common(1)[0][0]
        is_proper = is_han(short) or about.capitals >= _ALWAYS * len(about.contexts)
        is_proper &= types.get(short) in (None, kind) or kind == PERSON
        if is_proper and about.count > in_full and evidence[full].count >= _DOMINANT * in_full:
            start = full.rindex(short)
            linked[full] = Name(kind, (start, start + len(short)))
            linked.setdefault(short, Name(kind))
    return linked
