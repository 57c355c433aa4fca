"""From a network's logits to probabilities and a threshold, and how good those are."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import rankdata

from casetrace_models.core.arrays import Floats, Ints

_LEAST_WEIGHT = 0.01  # a few unlucky dev pairs must not turn the scores upside down


class Calibration(NamedTuple):
    """Platt scaling, with a weight for each of the network's opinions."""

    weights: list[float]
    bias: float

    @classmethod
    def fit(
        cls,
        opinions: Floats,
        labels: Ints,
        usual_weights: Floats | None = None,
        counts: Floats | float = 1,
        firmness: float = 1,
    ) -> Self:
        """The weights are drawn to the usual ones, by default a mean's, with this `firmness`."""
        inputs = np.column_stack([opinions, np.ones(len(labels))]).astype(np.float64)
        n_matches, n_opinions = labels.sum(), opinions.shape[1]
        # Platt's targets stop short of 0 and 1, or a faultless dev split would give only those.
        targets = np.where(labels, 1 - 1 / (n_matches + 2), 1 / (len(labels) - n_matches + 2))
        if usual_weights is None:
            usual_weights = np.full(n_opinions, 1 / n_opinions)
        start, pulls = np.append(usual_weights, 0), np.append(np.full(n_opinions, firmness), 1)

        def loss(values: Floats) -> tuple[float, Floats]:
            logits, moved = inputs @ values, values - start
            total = (counts * (np.logaddexp(0, logits) - targets * logits)).sum()
            slopes = inputs.T @ (counts * (expit(logits) - targets))
            return total + pulls * moved @ moved / 2, slopes + pulls * moved

        bounds = [(_LEAST_WEIGHT, None)] * n_opinions + [(None, None)]
        *weights, bias = minimize(loss, start, jac=True, bounds=bounds).x.tolist()
        return cls(weights, bias)

    def logits(self, opinions: Floats) -> Floats:
        return np.asarray(opinions @ np.array(self.weights) + self.bias)


def best_threshold(scores: Floats, labels: Ints) -> tuple[float, float]:
    """The threshold with the highest F1, halfway between the scores on its sides, and that F1."""
    values, places = np.unique(-scores, return_inverse=True)  # highest first
    found, called = np.bincount(places, labels).cumsum(), np.bincount(places).cumsum()
    f1 = 2 * found / (called + labels.sum())
    best = int(f1.argmax())
    return float(-np.append(values, 0)[best : best + 2].mean()), float(f1[best])


def pair_metrics(scores: Floats, labels: Ints, threshold: float) -> dict[str, float | None]:
    """A figure is None where it would divide by zero, as recall does without any match."""
    called, matches = scores >= threshold, labels == 1
    found, n_matches = int((called & matches).sum()), int(matches.sum())
    wins = float(rankdata(scores)[matches].sum()) - n_matches * (n_matches + 1) / 2
    fractions = {
        "accuracy": (int((called == matches).sum()), len(labels)),
        "precision": (found, int(called.sum())),
        "recall": (found, n_matches),
        "f1": (2 * found, int(called.sum()) + n_matches),
        "auc": (wins, n_matches * (len(labels) - n_matches)),
    }
    return {name: part / whole if whole else None for name, (part, whole) in fractions.items()}
