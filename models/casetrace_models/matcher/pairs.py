"""Labelled pairs: their checks, their distinct texts, and a dev split for those without one."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from casetrace_models.core.arrays import Ints
from casetrace_models.core.errors import DataError

FEWEST_OF_A_LABEL = 5
DEV_OF_A_LABEL = 200  # what a steady threshold needs
DEV_SHARES = (0.1, 0.25)


class Pair(NamedTuple):
    """Two texts. The label is 1 if they match and 0 if not."""

    text_a: str
    text_b: str
    label: int


class PairTable(NamedTuple):
    """Pairs as positions in a list of their distinct texts."""

    texts: list[str]
    sides: Ints  # (pairs, 2)

    @classmethod
    def of(cls, pairs: Iterable[tuple[Any, ...]]) -> Self:
        positions: dict[str, int] = {}
        sides = [positions.setdefault(text, len(positions)) for pair in pairs for text in pair[:2]]
        return cls(list(positions), np.array(sides, np.int64).reshape(-1, 2))

    def blocks(self, size: int) -> Iterator[Self]:
        """Tables of so many pairs, each with only its own texts."""
        for start in range(0, len(self.sides), size):
            used, places = np.unique(self.sides[start : start + size], return_inverse=True)
            yield type(self)([self.texts[at] for at in used.tolist()], places.reshape(-1, 2))

    def groups(self, labels: Ints) -> Ints:
        """A number for each text, shared by the texts that a chain of matches joins."""
        matches = self.sides[labels == 1]
        links = coo_array((np.ones(len(matches)), matches.T), shape=(len(self.texts),) * 2)
        return np.asarray(connected_components(links, directed=False)[1])


def labels_of(pairs: Iterable[Pair]) -> Ints:
    return np.array([pair.label for pair in pairs], np.int64)


def checked_texts(name: str, pairs: Iterable[Any]) -> list[tuple[Any, ...]]:
    """The pairs as tuples, each starting with two texts that are not empty."""
    checked = []
    for position, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
            raise DataError(f"{name}[{position}] is {pair!r:.60}, not a pair of texts.")
        for field, text in zip(Pair._fields, pair[:2], strict=False):
            if not isinstance(text, str) or not text.strip():
                raise DataError(f"{name}[{position}]: {field} is {text!r:.60}. Give it a text.")
        checked.append(tuple(pair))
    return checked


def checked_pairs(name: str, pairs: Iterable[Any]) -> list[Pair]:
    """Sorted, so that the order in which they arrive changes nothing."""
    checked = checked_texts(name, pairs)
    for position, pair in enumerate(checked):
        if pair[2:] not in ((0,), (1,)):
            label = pair[2] if pair[2:] else None
            raise DataError(f"{name}[{position}]: label must be 0 or 1, not {label!r:.60}.")
    return sorted(Pair(text_a, text_b, int(label)) for text_a, text_b, label in checked)


def count_labels(pairs: list[Pair]) -> tuple[int, int]:
    matches = sum(pair.label for pair in pairs)
    return len(pairs) - matches, matches


def check_counts(train: tuple[int, int], dev: tuple[int, int] = (0, 0)) -> None:
    for split, counts in (("train", train), ("dev", dev)):
        if sum(counts) and not all(counts):
            raise DataError(
                f"The {split} split has only one class: all its pairs have label "
                f"{int(counts[1] > 0)}. Add pairs with label {counts.index(0)}.",
                code="pairs_of_one_label",
                split=split,
                label=int(counts[1] > 0),
            )
    if min(train) < FEWEST_OF_A_LABEL:
        raise DataError(
            f"The train split has too few pairs: {train[0]} with label 0 and {train[1]} with "
            f"label 1. Give at least {FEWEST_OF_A_LABEL} of each.",
            code="too_few_pairs",
            label_0=train[0],
            label_1=train[1],
            least=FEWEST_OF_A_LABEL,
        )


def carve_dev(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Train and dev, with each label in proportion.

    Matches leave in whole groups: with a ~ b and b ~ c in train, a ~ c would flatter on dev.
    """
    table, labels = PairTable.of(pairs), labels_of(pairs)
    groups = table.groups(labels)
    turns = np.random.default_rng(seed).permutation(groups.max() + 1)[groups[table.sides[:, 0]]]
    in_dev = np.zeros(len(pairs), bool)
    share = np.clip(DEV_OF_A_LABEL / min(count_labels(pairs)), *DEV_SHARES)
    for label in (0, 1):
        rows = np.flatnonzero(labels == label)
        in_dev[rows[np.argsort(turns[rows], kind="stable")[: round(len(rows) * share)]]] = True
    return [pairs[at] for at in np.flatnonzero(~in_dev)], [pairs[at] for at in in_dev.nonzero()[0]]
