"""Joins groups of texts in rounds, the likeliest first, while the score says they are one case."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casetrace_models.cases.evidence import Context
from casetrace_models.cases.groups import Weighted
from casetrace_models.cases.score import Score
from casetrace_models.core.arrays import Floats, Ints, best_of_each, compact, row_numbers
from casetrace_models.grouping.neighbors import search_rows


@dataclass(frozen=True)
class Joining:
    """Levels are the log-odds that a round asks for, above those at which joining stops."""

    least: float = -0.25  # at which it stops; on the drawn corpora, a little better than even odds
    # Two reports on one template are closer in words than either is to the rest of its case.
    # So at first, groups whose names all differ wait until each has found its own.
    first_levels: tuple[float, ...] = (3, 2, 2, 1)
    later_levels: tuple[float, ...] = (2, 1, 0.5)
    pair_margin: float = 0.75  # more for two lone texts, whose mistake would be a whole false case
    review_level: float = 1.5  # below which joining waits until misplaced texts have moved
    candidates: int = 6  # that a new group is scored with: the closest in words
    granularity_range: float = 6  # of the log-odds at which joining stops
    sizeable: float = 0.1  # of the mean size of a case, where their number is given
    size_cost: float = 1.5  # by log size, in joins that only reach that number; or one takes all
    agreeing: float = 0.75  # the share of a text's neighbours, for it to go where DEC proposes
    folds: int = 4  # in which texts are taken out of their clusters to be judged
    move_margin: float = 0.5  # by which another cluster must outscore a text's own
    stray_margin: float = 2  # by which a text must fall short to be set apart


JOINING = Joining()


class _Pairs(NamedTuple):
    left: Ints
    right: Ints
    logits: Floats
    shares_no_name: NDArray[np.bool_]


class Joiner:
    """Starts from `labels`, which number the groups from 0 with no gaps.

    A pair's score is kept until one of its groups changes.
    """

    def __init__(self, texts: Weighted, context: Context, score: Score, labels: Ints) -> None:
        self._texts, self._context, self._score = texts, context, score
        self.labels = labels
        self.riskiest = np.full(len(labels), np.inf)
        """For each text, the lowest log-odds at which a group that held it joined a larger one."""
        none = np.empty(0, np.int64)
        self._pairs = _Pairs(none, none, np.empty(0), np.empty(0, bool))
        self._rescore(np.ones(labels.max() + 1, bool))

    def join_surest(self, least: float, fewest: int = 1) -> None:
        for level in JOINING.first_levels:
            waiting = np.where(self._pairs.shares_no_name, -np.inf, self._pairs.logits)
            self._round(waiting, least + level, len(self._sizes) - fewest)

    def join(self, least: float, fewest: int = 1) -> None:
        for level in JOINING.later_levels:
            self._round(self._pairs.logits, least + level, len(self._sizes) - fewest)
        while self._round(self._pairs.logits, least, len(self._sizes) - fewest):
            pass

    def join_down(self, n_clusters: int) -> None:
        """Join, however low the score, until no more than `n_clusters` are sizeable."""
        smallest = JOINING.sizeable * len(self.labels) / n_clusters
        while (surplus := int((self._sizes >= smallest).sum()) - n_clusters) > 0:
            larger = np.maximum(self._sizes[self._pairs.left], self._sizes[self._pairs.right])
            logits = self._pairs.logits - JOINING.size_cost * np.log(larger)
            if not len(logits) or not self._round(logits, logits.max() - 0.5, surplus):
                break

    def _round(self, logits: Floats, level: float, most: int) -> bool:
        """Up to `most` groups each join their best partner, if that is larger and stays."""
        is_likely, sizes = logits > level, self._sizes
        left, right = self._pairs.left[is_likely], self._pairs.right[is_likely]
        owners, others, scores = (
            np.r_[left, right],
            np.r_[right, left],
            np.tile(logits[is_likely], 2),
        )
        best = best_of_each(owners, scores, others)
        movers, targets, scores = owners[best], others[best], scores[best]
        is_smaller = (sizes[movers] < sizes[targets]) | (
            (sizes[movers] == sizes[targets]) & (movers > targets)
        )
        moves = np.flatnonzero(is_smaller & ~np.isin(targets, movers[is_smaller]))
        moves = moves[np.argsort(-scores[moves], kind="stable")[: max(most, 0)]]
        if not len(moves):
            return False
        joins, risks = np.arange(len(sizes)), np.full(len(sizes), np.inf)
        joins[movers[moves]], risks[movers[moves]] = targets[moves], scores[moves]
        numbers = compact(joins)
        self.riskiest = np.minimum(self.riskiest, risks[self.labels])
        self.labels = numbers[self.labels]
        pairs = self._pairs
        self._pairs = pairs._replace(left=numbers[pairs.left], right=numbers[pairs.right])
        self._rescore(np.bincount(numbers) > 1)
        return True

    def _rescore(self, is_new: NDArray[np.bool_]) -> None:
        """A new group is scored with its parts' partners, and with the closest groups in words."""
        groups, new = self._texts.groups(self.labels), np.flatnonzero(is_new)
        vectors = self._texts.flat_vectors(groups)
        near = search_rows(vectors[new], vectors, JOINING.candidates + 1)  # one is itself
        is_stale = is_new[self._pairs.left] | is_new[self._pairs.right]
        left = np.r_[self._pairs.left[is_stale], new[row_numbers(near)]]
        right = np.r_[self._pairs.right[is_stale], near.indices]
        codes = np.minimum(left, right) * len(groups) + np.maximum(left, right)
        left, right = np.divmod(np.unique(codes[left != right]), len(groups))
        scored = self._score.of_pairs(groups, left, right, self._context)
        margins = JOINING.pair_margin * (groups.sizes[left] + groups.sizes[right] == 2)
        fresh = _Pairs(left, right, scored.logits - margins, scored.shares_no_name)
        both = zip(self._pairs, fresh, strict=True)
        self._pairs = _Pairs(*(np.r_[old[~is_stale], new] for old, new in both))
        self._sizes = groups.sizes
