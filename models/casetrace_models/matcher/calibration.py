"""From a network's logits to probabilities and a threshold, and how good those are."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from casetrace_models.core.arrays import Floats, Ints

_LEAST_WEIGHT = 0.01  # a few unlucky dev pairs must not turn the scores upside down
_METRICS = ("accuracy", "precision", "recall", "f1", "auc")


class Calibration(NamedTuple):
    """Platt scaling, with a weight for each of the network's logits."""

    weights: list[float]
    bias: float

    @classmethod
    def fit(
        cls,
        head_logits: Floats,
        labels: Ints,
        usual_weights: Floats | None = None,
        counts: Floats | float = 1,
        firmness: float = 1,
    ) -> Self:
        """The weights are drawn to the usual ones, by default a mean's, with this `firmness`."""
        inputs = np.column_stack([head_logits, np.ones(len(labels))]).astype(np.float64)
        n_matches, n_logits = labels.sum(), head_logits.shape[1]
        # Platt's targets stop short of 0 and 1, or a faultless dev split would give only those.
        targets = np.where(labels, 1 - 1 / (n_matches + 2), 1 / (len(labels) - n_matches + 2))
        if usual_weights is None:
            usual_weights = np.full(n_logits, 1 / n_logits)
        start, pulls = np.append(usual_weights, 0), np.append(np.full(n_logits, firmness), 1)

        def loss(values: Floats) -> tuple[float, Floats]:
            logits, moved = inputs @ values, values - start
            total = (counts * (np.logaddexp(0, logits) - targets * logits)).sum()
            slopes = inputs.T @ (counts * (expit(logits) - targets))
            return total + pulls * moved @ moved / 2, slopes + pulls * moved

        bounds = [(_LEAST_WEIGHT, None)] * n_logits + [(None, None)]
        *weights, bias = minimize(loss, start, jac=True, bounds=bounds).x.tolist()
        return cls(weights, bias)

    def logits(self, head_logits: Floats) -> Floats:
        return np.asarray(head_logits @ np.array(self.weights) + self.bias)


def best_threshold(scores: Floats, labels: Ints) -> tuple[float, float]:
    """The threshold with the highest F1, halfway between the scores on its sides, and that F1."""
    from sklearn.metrics import precision_recall_curve  # slow to import, and scoring needs none

    precision, recall, lowest = precision_recall_curve(labels, scores)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    f1 = f1[:-1].round(12)  # so that equal fractions tie
    best = np.flatnonzero(f1 == f1.max())[-1]
    return float(np.append(0, lowest)[best : best + 2].mean()), float(f1[best])


def pair_metrics(scores: Floats, labels: Ints, threshold: float) -> dict[str, float | None]:
    """A figure is None where it would divide by zero, as recall does without any match."""
    from sklearn import metrics

    if not len(labels):
        return dict.fromkeys(_METRICS)
    called = scores >= threshold
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, called, average="binary", zero_division=np.nan
    )
    auc = metrics.roc_auc_score(labels, scores) if 0 < labels.sum() < len(labels) else np.nan
    figures = zip(
        _METRICS, (metrics.accuracy_score(labels, called), precision, recall, f1, auc), strict=True
    )
    return {name: None if np.isnan(figure) else float(figure) for name, figure in figures}
