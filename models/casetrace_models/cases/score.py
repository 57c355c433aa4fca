"""The one answer to "same case?": log-odds from the evidence, by logistic regression.

`benchmarks/fit_score.py` fits the coefficients, and writes them to `score.toml`.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casetrace_models.cases.evidence import Context, Evidence
from casetrace_models.cases.groups import Groups
from casetrace_models.core.arrays import Floats, Ints

_PAIRS_AT_ONCE = 5000


class Scored(NamedTuple):
    logits: Floats
    shares_no_name: NDArray[np.bool_]
    has_conflict: NDArray[np.bool_]


@dataclass(frozen=True)
class Score:
    same_case: Mapping[str, float]  # by the names of `Evidence.inputs`
    confidence: Mapping[str, float]  # by those of a run's confidence

    def logits(self, evidence: Evidence) -> Floats:
        return weighted_sum(evidence.inputs(), self.same_case)

    def of_pairs(self, groups: Groups, left: Ints, right: Ints, context: Context) -> Scored:
        scored = Scored(np.zeros(len(left)), *np.zeros((2, len(left)), bool))
        for start in range(0, len(left), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            evidence = Evidence(groups, left[some], right[some], context)
            scored.logits[some] = self.logits(evidence)
            scored.shares_no_name[some] = evidence.shares_no_name
            scored.has_conflict[some] = np.any(list(evidence.conflicts.values()), axis=0)
        return scored


def weighted_sum(inputs: Mapping[str, Floats], coefficients: Mapping[str, float]) -> Floats:
    """An input without a coefficient counts for nothing: a saved model may be older than it."""
    weights = np.array([coefficients.get(name, 0.0) for name in inputs])
    return np.asarray(np.einsum("i,ij->j", weights, np.array(list(inputs.values()))))


@cache
def fitted_score() -> Score:
    return Score(**tomllib.loads(files(__package__).joinpath("score.toml").read_text("utf-8")))
