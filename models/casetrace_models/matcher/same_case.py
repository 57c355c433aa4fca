"""How a mined matcher weighs its network's logits against the evidence of names and places."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from casetrace_models.cases.pairs import PairEvidence
from casetrace_models.cases.score import fitted_score, weighted_sum
from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.storage import State
from casetrace_models.matcher.calibration import Calibration
from casetrace_models.matcher.params import MatcherParams


@dataclass(frozen=True)
class SameCase:
    """A logistic regression on those logits, the same-case score, and the marks' agreement.

    No weight is negative: a shared name never lowers a score, and a conflict never raises it.
    """

    coefficients: Mapping[str, float]  # of the same-case score, as they were in training
    surest_opinion: float  # or no conflict would outweigh a network that knows the type
    calibration: Calibration

    @classmethod
    def fit(
        cls,
        head_logits: Floats,
        evidence: PairEvidence,
        labels: Ints,
        counts: Floats,
        params: MatcherParams,
    ) -> Self:
        """Each pair counts as so many as `counts` says."""
        coefficients = dict(fitted_score().same_case)
        inputs = _inputs(head_logits, evidence, coefficients, params.surest_opinion)
        # Usually the logits are averaged, and each kind of mark adds or takes away up to 1. Many
        # pairs of few cases say less about that than their number suggests.
        n_logits, usual = head_logits.shape[1] + 1, np.ones(inputs.shape[1])
        usual[:n_logits] /= n_logits
        calibration = Calibration.fit(inputs, labels, usual, counts, params.firmness)
        return cls(coefficients, params.surest_opinion, calibration)

    def logits(self, head_logits: Floats, evidence: PairEvidence) -> Floats:
        inputs = _inputs(head_logits, evidence, self.coefficients, self.surest_opinion)
        return self.calibration.logits(inputs)

    def save(self, state: State) -> None:
        state.values["matcher.same_case"] = {
            "coefficients": dict(self.coefficients),
            "surest_opinion": self.surest_opinion,
            "calibration": self.calibration._asdict(),
        }

    @classmethod
    def load(cls, state: State) -> Self | None:
        """None for a matcher that goes by its network alone."""
        if (saved := state.values.get("matcher.same_case")) is None:
            return None
        calibration = Calibration(**saved["calibration"])
        return cls(saved["coefficients"], saved["surest_opinion"], calibration)


def _inputs(
    head_logits: Floats, evidence: PairEvidence, coefficients: Mapping[str, float], surest: float
) -> Floats:
    same_case = weighted_sum(evidence.inputs(), coefficients)
    return np.column_stack([surest * np.tanh(head_logits / surest), same_case, evidence.agreement])
