"""Every choice that is made on dev: the weights, the calibration and the threshold."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
from scipy.special import expit

from casetrace_models.matcher.calibration import Calibration, best_threshold
from casetrace_models.matcher.model import Encoding, PairModel
from casetrace_models.matcher.pairs import Pair, PairTable, labels_of
from casetrace_models.matcher.reading import Sequences, read


class DevEvaluator:
    """Calibrates the model on dev as it now is, and remembers it at its highest F1."""

    def __init__(self, model: PairModel, dev: list[Pair]) -> None:
        self.model = self.best = model
        self._table, self._labels = PairTable.of(dev), labels_of(dev)
        readings = [read(text, model.params) for text in self._table.texts]
        self._sequences = Sequences.of(readings, model.vocabulary)
        self._terms = model.terms(readings)
        self._best_marks = (-1.0, 0.0)

    def is_best_yet(self) -> bool:
        model = self.model
        encoding = Encoding(model.features(self._sequences), self._terms)
        head_logits = model.head_logits(encoding, self._table.sides)
        model.calibration = Calibration.fit(head_logits, self._labels)
        scores = expit(model.calibration.logits(head_logits))
        model.threshold, f1 = best_threshold(scores, self._labels)
        marks = (f1, -float(np.square(scores - self._labels).mean()))  # a small dev split ties
        if marks <= self._best_marks:
            return False
        self._best_marks, self.best = marks, replace(model, network=deepcopy(model.network))
        return True
