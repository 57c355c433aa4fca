"""What a fit keeps of its clusters, so that `predict` places a text as it would an arrival."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from casetrace_models.cases.groups import Groups, Weighted
from casetrace_models.cases.index import CaseIndex, Placing
from casetrace_models.cases.score import Score
from casetrace_models.core.arrays import ALONE, Ints, compact
from casetrace_models.core.storage import State
from casetrace_models.features.signature import Signature, SignatureTable
from casetrace_models.features.text import Text
from casetrace_models.features.weights import TermWeights


@dataclass(frozen=True)
class ClusterPlacer:
    """It holds hashes and numbers, and no word of any document."""

    weights: TermWeights
    clusters: Groups
    labels: Ints  # of those
    score: Score
    placing: Placing

    @classmethod
    def of(cls, table: SignatureTable, labels: Ints, score: Score) -> Self:
        rows = np.flatnonzero(labels != ALONE)
        rows = rows[np.argsort(labels[rows], kind="stable")]
        table, labels = table.take(rows), labels[rows]
        weights = TermWeights.of_table(table, labels)
        clusters = Weighted.by(table, weights).groups(compact(labels))
        return cls(weights, clusters, np.unique(labels), score, Placing())

    def place(self, texts: Sequence[Text]) -> Ints:
        """Each text's cluster, or `ALONE` if it is of none."""
        found = self._index.place_all(Signature.of_texts(texts))
        return np.array([ALONE if each.case is None else each.case for each in found], np.int64)

    def save(self, state: State) -> None:
        self.clusters.save(state)
        state.arrays["groups.labels"] = self.labels
        state.arrays["weights"] = np.frombuffer(self.weights.to_bytes(), np.uint8)
        state.values |= {"score": asdict(self.score), "placing": asdict(self.placing)}

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(
            TermWeights.from_bytes(state.arrays["weights"].tobytes()),
            Groups.load(state),
            state.arrays["groups.labels"],
            Score(**state.values["score"]),
            Placing(**state.values["placing"]),
        )

    @cached_property
    def _index(self) -> CaseIndex:
        index = CaseIndex(self.weights, score=self.score, placing=self.placing)
        for row, label in enumerate(self.labels.tolist()):
            index._put_episodes(label, self.clusters.take(np.array([row])))
        return index
