"""Makes labelled pairs out of clustered documents: do these two report the same case?"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from casetrace_models.core.arrays import ALONE, Ints, membership, row_numbers, unit_rows
from casetrace_models.core.documents import Document
from casetrace_models.core.errors import DataError
from casetrace_models.grouping.neighbors import nearest_neighbors
from casetrace_models.matcher.overlap import Rarity, analyzed, compact_columns, find_terms
from casetrace_models.matcher.pairs import Pair, PairTable, labels_of
from casetrace_models.matcher.params import MatcherParams
from casetrace_models.matcher.reading import read
from casetrace_models.text.cleaning import clean
from casetrace_models.text.mentions import PERSON, PLACE

SMALLEST_CASE = 2
MOST_TEXTS = 50_000
TRAIN_PAIRS = (1_000, 40_000)  # six for each text, but within these
DEV_PAIRS = (200, 4_000)
DEV_SHARE = 0.15
FEWEST_TO_HOLD_OUT = 12  # with fewer cases, training needs every one
HELD_OUT_SHARE = 0.2
LARGEST_SPARE = 0.08  # of all reports
SIMILAR_CASES = 3
HARD_SHARE = 0.6
OPENING_SHARE = 0.25
OPENING_CHARACTERS = 300

# A headline and the opening of its body, each standing in for the other.
_Report = tuple[str, str]
_Case = list[_Report]


def check_cases(sizes: Iterable[int]) -> None:
    n_usable = sum(size >= SMALLEST_CASE for size in sizes)
    if n_usable < 2:
        raise DataError(
            f"Mining pairs needs 2 cases of at least {SMALLEST_CASE} different reports each, "
            f"but there are {n_usable}. Add documents, or train on labelled pairs.",
            code="too_few_to_mine",
            smallest=SMALLEST_CASE,
            cases=int(n_usable),
        )


def mine_pairs(
    documents: Sequence[Document], clusters: Sequence[int], seed: int
) -> tuple[list[Pair], list[Pair]]:
    """Train and dev pairs, half of them matches.

    Dev asks what users will: about new reports of known cases, and about wholly new cases.
    """
    random = np.random.default_rng(seed)
    cases = _gather(documents, clusters, random)
    check_cases(map(len, cases))
    new, known = _hold_out(cases)
    cuts = [max(len(case) - max(round(len(case) * DEV_SHARE), 1), SMALLEST_CASE) for case in known]
    seen = [case[:cut] for case, cut in zip(known, cuts, strict=True)]
    later = [case[cut:] for case, cut in zip(known, cuts, strict=True)]
    if not any(later):  # every case is down to its smallest, so there is nothing to spare
        later = seen

    n_texts = sum(map(len, cases))
    n_train, n_dev = int(np.clip(6 * n_texts, *TRAIN_PAIRS)), int(np.clip(n_texts, *DEV_PAIRS))
    train = _draw(seen, seen, n_train, random)
    dev = _draw(later, known, n_dev // 2 if new else n_dev, random)
    if new:
        dev += _draw(new, new, n_dev, random, hard_share=1)
    return sorted(set(train)), sorted(set(dev))


def retold_pairs(pairs: Sequence[Pair], params: MatcherParams, seed: int) -> list[Pair]:
    """Non-matches made of the matches: one side gets the people and places of other cases.

    A corpus seldom holds two incidents that are told alike, and a run may have taken them for one.
    """
    random, table, labels = np.random.default_rng(seed), PairTable.of(pairs), labels_of(pairs)
    readings, groups = [read(text, params) for text in table.texts], table.groups(labels).tolist()
    names = [
        {name: kind for name, kind in text.elements if kind in (PERSON, PLACE)}
        for text in analyzed(readings)
    ]
    users: dict[tuple[str, str], set[int]] = defaultdict(set)
    for own, group in zip(names, groups, strict=True):
        for element in own.items():
            users[element].add(group)

    @cache
    def strangers(kind: str, group: int) -> list[str]:
        return [name for (name, its), used in users.items() if its == kind and group not in used]

    retold = []
    for a, b in table.sides[labels == 1].tolist():
        b = a if random.random() < 0.5 else b  # then nothing but the names differs
        swaps = {
            name.lower(): others[random.integers(len(others))]
            for name, kind in names[b].items()
            if (others := strangers(kind, groups[b]))
        }
        if names[a] and (text := _swapped(readings[b].text, swaps)) != readings[b].text:
            retold.append(Pair(table.texts[a], text, 0))
    return retold


def _swapped(text: str, swaps: dict[str, str]) -> str:
    if not swaps:
        return text
    pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(pattern, lambda found: swaps.get(found[0].lower(), found[0]), text, flags=re.I)


def _gather(
    documents: Sequence[Document], clusters: Sequence[int], random: np.random.Generator
) -> list[_Case]:
    """Each cluster's distinct reports. Both are shuffled, whatever order they came in."""
    found: dict[int, set[_Report]] = defaultdict(set)
    for document, cluster in zip(documents, clusters, strict=True):
        if cluster != ALONE:
            title, body = (
                clean(text)[:OPENING_CHARACTERS] for text in (document.title, document.text)
            )
            if title or body:
                found[cluster].add((title or body, body or title))
    cases = sorted(sorted(case) for case in found.values() if len(case) >= SMALLEST_CASE)
    share = MOST_TEXTS / max(sum(map(len, cases)), MOST_TEXTS)
    shuffled = []
    for case in (cases[at] for at in random.permutation(len(cases))):
        size = max(round(len(case) * share), SMALLEST_CASE)
        shuffled.append([case[at] for at in random.permutation(len(case))[:size]])
    return shuffled


def _hold_out(cases: list[_Case]) -> tuple[list[_Case], list[_Case]]:
    """Some cases, each with its most similar one, and the rest. The largest always stay."""
    sizes = np.array([len(case) for case in cases])
    is_spare = sizes <= sizes.sum() * LARGEST_SPARE
    held: set[int] = set()
    for case, similar in enumerate(
        _similar_cases(cases) if len(cases) >= FEWEST_TO_HOLD_OUT else []
    ):
        twins = [twin for twin in similar.tolist() if is_spare[twin]]
        if is_spare[case] and twins and len(held) < len(cases) * HELD_OUT_SHARE:
            held |= {case, twins[0]}
    rest = [case for at, case in enumerate(cases) if at not in held]
    return [cases[at] for at in sorted(held)], rest


def _draw(
    anchors: list[_Case],
    partners: list[_Case],
    n_pairs: int,
    random: np.random.Generator,
    hard_share: float = HARD_SHARE,
) -> list[Pair]:
    """Each drawn anchor gets a match and a non-match. `anchors[i]` is of the case `partners[i]`."""
    similar = _similar_cases(partners)
    sizes = np.array([len(case) for case in partners])
    # By the root of its size, so that one huge case does not become the whole lesson.
    chances = np.sqrt([len(case) for case in anchors])
    ends, pairs = np.sqrt(sizes).cumsum(), []
    for own in random.choice(len(anchors), n_pairs // 2, p=chances / chances.sum()).tolist():
        anchor = match = anchors[own][random.integers(len(anchors[own]))]
        while match is anchor:
            match = partners[own][random.integers(sizes[own])]
        other = own
        if len(similar[own]) and random.random() < hard_share:
            other = similar[own][min(random.geometric(0.5), len(similar[own])) - 1]
        while other == own:
            other = np.searchsorted(ends, random.random() * ends[-1])
        stranger = partners[other][random.integers(sizes[other])]
        forms = (random.random(2) < OPENING_SHARE).tolist()
        pairs.append(Pair(anchor[forms[0]], match[forms[1]], 1))
        pairs.append(Pair(anchor[forms[0]], stranger[forms[1]], 0))
    return pairs


def _similar_cases(cases: list[_Case]) -> list[Ints]:
    samples = [case[:50] for case in cases]
    groups = np.repeat(np.arange(len(cases)), [len(sample) for sample in samples])
    params = MatcherParams()
    present = find_terms([read(report[0], params) for sample in samples for report in sample])
    _, vectors = compact_columns(Rarity.learn(present, groups).weigh(present).directions)
    nearest = nearest_neighbors(unit_rows(membership(groups) @ vectors), SIMILAR_CASES)
    order = np.lexsort((-nearest.data, row_numbers(nearest)))
    return np.split(nearest.indices[order], nearest.indptr[1:-1])
