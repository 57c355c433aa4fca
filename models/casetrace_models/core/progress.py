"""Keeps time and reports progress while a method is fitted."""

import math
import time
from collections.abc import Callable, Mapping

from casetrace_models.core.errors import ClusteringError

ProgressCallback = Callable[[str, float], None]
"""Receives the stage's name and the share of the whole fit that is done."""


class Progress:
    """`shares` names the stages in order, with their rough shares of the time."""

    def __init__(self, shares: Mapping[str, float], callback: ProgressCallback | None) -> None:
        self.seconds: dict[str, float] = {}
        self.losses: dict[str, list[float]] = {}
        total = sum(shares.values())
        self._shares = {stage: share / total for stage, share in shares.items()}
        self._callback = callback
        self._stage = ""
        self._started = 0.0
        self._fraction = 0.0

    def begin(self, stage: str) -> None:
        self._stop_clock()
        self._stage = stage
        self.report(0)

    def report(self, fraction_of_stage: float) -> None:
        stages = list(self._shares)
        before = sum(self._shares[stage] for stage in stages[: stages.index(self._stage)])
        fraction = before + self._shares[self._stage] * fraction_of_stage
        self._fraction = min(max(self._fraction, fraction), 1.0)
        if self._callback:
            self._callback(self._stage, self._fraction)

    def record_loss(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise ClusteringError(
                f"The loss of stage {self._stage!r} is not finite. Lower the learning rate.",
                code="loss_not_finite",
                stage=self._stage,
            )
        self.losses.setdefault(self._stage, []).append(loss)

    def finish(self) -> None:
        self._stop_clock()
        self._fraction = 1.0
        self.report(1)

    def _stop_clock(self) -> None:
        now = time.perf_counter()
        if self._stage:
            self.seconds[self._stage] = self.seconds.get(self._stage, 0) + now - self._started
        self._started = now
