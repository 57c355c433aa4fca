"""The labelled pair sets, and pairs of headlines about cases that training has not seen.

A non-match is of the most similar case in `headlines-SET`, and of the same type in `same-type`.
"""

import json
import lzma
from collections import defaultdict
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import LabelledSet, read_set
from benchmarks.draws import Stories, stories, story_types
from benchmarks.folders import BenchmarkError, data_folder
from benchmarks.generated import half_of_cases
from casetrace_models import Document, Pair

SPLITS = ("train", "dev", "test")
HEADLINE_PAIRS = 4000
SAME_TYPE = "same-type"


class PairSet(NamedTuple):
    train: list[Pair]
    dev: list[Pair]
    test_parts: dict[str, list[Pair]]  # by the name of the set that each came from
    documents: list[Document] | None = None  # to mine; then train and dev are for baselines only

    @property
    def test(self) -> list[Pair]:
        return [pair for part in self.test_parts.values() for pair in part]


def load_pair_set(name: str) -> PairSet:
    """`a+b` pools two sets."""
    if name.startswith("headlines-"):
        return _unseen_cases(name)
    if name == SAME_TYPE:
        return _unseen_types()
    parts = name.split("+")
    train, dev = ([pair for part in parts for pair in read_split(part, s)] for s in SPLITS[:2])
    return PairSet(train, dev, {part: read_split(part, "test") for part in parts})


def read_split(name: str, split: str) -> list[Pair]:
    path = data_folder() / "pairs" / f"{name}.{split}.jsonl.xz"
    if not path.is_file():
        if split == "dev":
            return []
        raise BenchmarkError(f"There is no pair set {name!r}: {path} is missing.")
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [Pair(row["text_a"], row["text_b"], row["label"]) for row in map(json.loads, lines)]


def _unseen_cases(name: str) -> PairSet:
    whole = read_set(name.removeprefix("headlines-"))
    seen = half_of_cases(whole)
    seen_cases = set(seen.labels)
    rest = [at for at, label in enumerate(whole.labels) if label not in seen_cases]
    unseen = LabelledSet([whole.documents[at] for at in rest], [whole.labels[at] for at in rest])
    pairs = headline_pairs(seen)
    return PairSet(pairs, pairs, {name: headline_pairs(unseen)}, seen.documents)


def _unseen_types() -> PairSet:
    """The stories that the same-case score was not fitted on are those that are tested."""
    seen, unseen = stories(("twin-pool",), "fit"), stories(("twin-pool",), "report")
    pairs, test = (same_type_pairs(each, story_types()) for each in (seen, unseen))
    documents = [document for case in seen.values() for document in case]
    return PairSet(pairs, pairs, {SAME_TYPE: test}, documents)


def same_type_pairs(cases: Stories, types: Mapping[str, str]) -> list[Pair]:
    """As many of each case. Every other pair is with a headline of another case of its type."""
    titles = {label: sorted({each.title for each in case} - {""}) for label, case in cases.items()}
    usable = sorted(label for label in titles if len(titles[label]) > 1)
    twins = {a: [b for b in usable if b != a and types[b] == types[a]] for a in usable}
    if not (labels := [label for label in usable if twins[label]]):
        raise BenchmarkError("Same-type pairs need two cases of one type, with two titles each.")
    random, pairs = Random(0), []
    for turn in range(HEADLINE_PAIRS // 2):
        label = labels[turn % len(labels)]
        first, second = random.sample(titles[label], 2)
        stranger = random.choice(titles[random.choice(twins[label])])
        pairs += [Pair(first, second, 1), Pair(first, stranger, 0)]
    return pairs


def headline_pairs(data: LabelledSet) -> list[Pair]:
    """As many of each case. Every other pair is with a headline of the most similar case."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    titles: dict[str, set[str]] = defaultdict(set)
    for document, label in zip(*data, strict=True):
        if document.title and label:
            titles[label].add(document.title)
    cases = [sorted(titles[label]) for label in sorted(titles) if len(titles[label]) > 1]
    if len(cases) < 2:
        raise BenchmarkError("Headline pairs need two cases with titles in each half of the set.")
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
    vectors = vectorizer.fit_transform(map(" ".join, cases))
    nearest = ((vectors @ vectors.T).toarray() - 2 * np.eye(len(cases))).argmax(axis=1)
    random, pairs = Random(0), []
    for turn in range(HEADLINE_PAIRS // 2):
        case = turn % len(cases)
        first, second = random.sample(cases[case], 2)
        pairs += [Pair(first, second, 1), Pair(first, random.choice(cases[nearest[case]]), 0)]
    return pairs
